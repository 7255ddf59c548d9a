package journald

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// entry is one record of the journal. Its fields last until it is read into again.
type entry struct {
	cursor cursor
	// microseconds is when the journal received it.
	microseconds int64
	fields       []field
	// isCut says that fields were cut, to keep within the limit.
	isCut bool
	// text has the bytes of the fields.
	text []byte
}

type field struct{ name, content string }

// get gives the first field of a name, or "".
func (e *entry) get(name string) string {
	for _, f := range e.fields {
		if f.name == name {
			return f.content
		}
	}
	return ""
}

// exportReader reads the Journal Export Format. A field is a line NAME=TEXT, or else a line NAME, the size of
// the content in 8 bytes, the content and a newline. An empty line ends an entry.
type exportReader struct {
	input *bufio.Reader
	// limit is how many bytes of an entry are kept.
	limit int
}

const (
	// readSize is what a pipe holds.
	readSize = 64 << 10
	// headSize is how much of each field is kept even past the limit: enough for a cursor or a unit's name.
	headSize = 512
)

var errNotExport = errors.New("its output is not in the export format")

func newExportReader(input io.Reader, limit int) *exportReader {
	return &exportReader{input: bufio.NewReaderSize(input, readSize), limit: limit}
}

// next reads an entry. It gives io.EOF at the end, even inside an entry, which the next journalctl will repeat.
func (r *exportReader) next(e *entry) error {
	*e = entry{fields: e.fields[:0], text: e.text[:0]}
	if cap(e.text) > readSize {
		e.text = nil
	}
	for {
		line, err := r.input.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if len(line) == 1 && e.cursor == "" {
			return errNotExport
		}
		if len(line) == 1 {
			return nil
		}
		start := len(e.text)
		nameSize := bytes.IndexByte(line, '=')
		if nameSize >= 0 {
			err = r.readText(e, line)
		} else {
			nameSize = len(line) - 1
			err = r.readBinary(e, line[:nameSize])
		}
		if err != nil {
			return err
		}
		if nameSize >= headSize {
			return errNotExport
		}
		e.add(lex.View(e.text[start:]), nameSize)
	}
}

// room gives how many bytes of the next field can be kept.
func (r *exportReader) room(e *entry) int { return max(r.limit-len(e.text), headSize) }

// readText adds NAME=TEXT to the entry's text, from a line that may be only its start.
func (r *exportReader) readText(e *entry, line []byte) (err error) {
	room := r.room(e)
	for {
		piece, isLast := bytes.CutSuffix(line, []byte("\n"))
		kept := min(len(piece), room)
		e.text = append(e.text, piece[:kept]...)
		e.isCut = e.isCut || kept < len(piece)
		room -= kept
		if isLast {
			return nil
		}
		line, err = r.input.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// readBinary adds NAME=CONTENT to the entry's text.
func (r *exportReader) readBinary(e *entry, name []byte) error {
	room := r.room(e)
	e.text = append(append(e.text, name...), '=')
	prefix, err := r.input.Peek(8)
	if err != nil {
		return err
	}
	size := binary.LittleEndian.Uint64(prefix)
	if size > math.MaxInt32 {
		return errNotExport
	}
	_, _ = r.input.Discard(len(prefix)) // they are buffered
	kept := min(int(size), room)
	e.isCut = e.isCut || kept < int(size)
	e.text = append(e.text, make([]byte, kept)...)
	_, err = io.ReadFull(r.input, e.text[len(e.text)-kept:])
	if err != nil {
		return err
	}
	_, err = r.input.Discard(int(size) - kept + len("\n"))
	return err
}

// add takes NAME=CONTENT. The names with two underscores are the entry's address, and no part of it.
func (e *entry) add(text string, nameSize int) {
	name, content := text[:nameSize], text[nameSize+1:]
	switch {
	case name == "__CURSOR":
		e.cursor = cursor(strings.Clone(content))
	case name == "__REALTIME_TIMESTAMP":
		e.microseconds, _ = strconv.ParseInt(content, 10, 64) // journalctl prints it from a number
	case !strings.HasPrefix(name, "__"):
		e.fields = append(e.fields, field{name, content})
	}
}
