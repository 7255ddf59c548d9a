package deadletters

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/format"
)

// lineReader reads the lines of the file in bounded memory, and passes over the letters that have been removed.
type lineReader struct {
	in      *bufio.Reader
	offset  int64
	longest int
	text    bytes.Buffer
}

func newLineReader(from io.Reader, longest int) *lineReader {
	return &lineReader{in: bufio.NewReaderSize(from, bufferSize), longest: longest}
}

func (l *lineReader) next() (Line, error) {
	err := l.seekLine()
	if err != nil {
		return Line{}, err
	}
	line := Line{Span: Span{start: l.offset}}
	l.text.Reset()
	err = l.passLine(func(part []byte) error {
		if l.text.Len() <= l.longest {
			l.text.Write(part)
		}
		return nil
	})
	line.Span.end = l.offset
	if l.text.Len() <= l.longest {
		line.Span.hash = xxh3.Hash(l.text.Bytes())
		line.Text = bytes.TrimPrefix(l.text.Bytes(), []byte(format.ByteOrderMark))
	}
	return line, err
}

// seekLine goes to the start of the next line that has something, or gives io.EOF.
func (l *lineReader) seekLine() error {
	followsSpace := false
	for {
		_, err := l.in.Peek(1)
		if err != nil {
			return err
		}
		buffered, _ := l.in.Peek(l.in.Buffered()) // that much is there
		blanks := len(buffered) - len(bytes.TrimLeft(buffered, " \r\n"))
		if blanks > 0 {
			followsSpace = buffered[blanks-1] == ' '
			_, _ = l.in.Discard(blanks) // as above
			l.offset += int64(blanks)
			continue
		}
		if !followsSpace || !l.isAtRemnant() {
			return nil
		}
		followsSpace = false
		err = l.passLine(func([]byte) error { return nil })
		if err != nil {
			return err
		}
	}
}

// isAtRemnant reports whether the text after some spaces is the tail of a delivered letter. A kill can interrupt the
// overwriting with spaces at a page boundary, and leave such a tail.
func (l *lineReader) isAtRemnant() bool {
	const letterStart = `{"time":`
	if l.offset%pageSize != 0 {
		return false
	}
	ahead, _ := l.in.Peek(bufferSize) // less will do
	line, _, isWhole := bytes.Cut(ahead, []byte("\n"))
	endsAsLetter := bytes.HasSuffix(line, []byte("}")) || !isWhole && len(ahead) == bufferSize
	startsAsLetter := bytes.HasPrefix(line, []byte(letterStart)) || bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"component"`))
	return endsAsLetter && !startsAsLetter
}

// passLine hands the rest of a line to take, in parts.
func (l *lineReader) passLine(take func(part []byte) error) error {
	for {
		part, readErr := l.in.ReadSlice('\n')
		l.offset += int64(len(part))
		err := take(part)
		switch {
		case err != nil || errors.Is(readErr, io.EOF):
			return err
		case !errors.Is(readErr, bufio.ErrBufferFull):
			return readErr
		}
	}
}

// copyLines copies the lines that are not removed, and gives their size.
func copyLines(to io.Writer, from io.Reader) (size int64, err error) {
	lines := newLineReader(from, 0)
	for {
		err = lines.seekLine()
		if errors.Is(err, io.EOF) {
			return size, nil
		}
		if err != nil {
			return size, err
		}
		err = lines.passLine(func(part []byte) error {
			written, err := to.Write(part)
			size += int64(written)
			return err
		})
		if err != nil {
			return size, err
		}
	}
}
