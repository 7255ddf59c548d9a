package unpack

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxWindow bounds a zstd decoder's memory. The zstd command has the same default.
const maxWindow = 128 << 20

// DamageError says that an archive is cut short or corrupt. Its text suits a dead letter.
type DamageError struct {
	Kind  Kind
	Cause error
}

// IsTruncation reports whether the archive only lacks its end, as one that is being written does.
func (e *DamageError) IsTruncation() bool { return errors.Is(e.Cause, io.ErrUnexpectedEOF) }

func (e *DamageError) Error() string {
	switch {
	case e.IsTruncation():
		return fmt.Sprintf("the %v data is truncated", e.Kind)
	case errors.Is(e.Cause, errTooDeep):
		return fmt.Sprintf("the data is compressed more than %d times over", maxDepth)
	case errors.Is(e.Cause, zstd.ErrWindowSizeExceeded), errors.Is(e.Cause, zstd.ErrDecoderSizeExceeded):
		return fmt.Sprintf("the zstd data is corrupt, or needs a window over %d MiB", maxWindow>>20)
	}
	return fmt.Sprintf("the %v data is corrupt: %v", e.Kind, e.Cause)
}

// archive decompresses one input at a time. Archives are pooled, since making a decoder costs more than reading a small
// file.
type archive struct {
	kind    Kind
	input   watchedInput
	buffer  *bufio.Reader
	members gzipMembers
	frames  *zstd.Decoder
	decoder io.Reader
	err     error
}

var archives = sync.Pool{New: func() any { return &archive{buffer: bufio.NewReaderSize(nil, 64<<10)} }}

func openArchive(kind Kind, input io.Reader, live bool, count func(bytes int) error) *archive {
	a := archives.Get().(*archive)
	a.kind = kind
	a.input = watchedInput{Reader: input}
	a.err = nil
	a.buffer.Reset(&a.input)
	if count != nil {
		a.err = count(a.footprint())
	}
	if kind == Gzip {
		a.members.input = a.buffer
		a.members.inMember = false
		a.decoder = &a.members
	} else {
		if a.frames == nil && a.err == nil {
			a.frames, a.err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		}
		a.decoder = a.frames
		if a.err == nil {
			a.err = a.frames.Reset(a.buffer)
		}
	}
	if !live {
		a.decoder = filling{a.decoder}
	}
	return a
}

// footprint gives about how much memory the decoder will take, which for zstd the first frame tells.
func (a *archive) footprint() int {
	const gzipSize, zstdSize = 128 << 10, 512 << 10
	if a.kind == Gzip {
		return gzipSize
	}
	start, _ := a.buffer.Peek(zstd.HeaderMaxSize) // the decoder will meet any error again
	var header zstd.Header
	_ = header.Decode(start)
	window := header.WindowSize
	if header.SingleSegment {
		window = header.FrameContentSize
	}
	return zstdSize + int(min(window, maxWindow))
}

func (a *archive) Read(p []byte) (n int, err error) {
	if a.err != nil {
		return 0, a.err
	}
	n, err = a.decoder.Read(p)
	switch {
	case err == nil:
	case a.input.err != nil && (errors.Is(err, a.input.err) || errors.Is(err, io.ErrUnexpectedEOF)):
		a.err = a.input.err
	case errors.Is(err, io.EOF):
		a.err = io.EOF
	default:
		a.err = &DamageError{a.kind, err}
	}
	return n, a.err
}

func (a *archive) release() {
	a.input = watchedInput{}
	archives.Put(a)
}

// watchedInput keeps the input's own error, so that it is not taken for damage.
type watchedInput struct {
	io.Reader
	err error
}

func (w *watchedInput) Read(p []byte) (int, error) {
	if w.err != nil {
		return 0, w.err
	}
	n, err := w.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

// gzipMembers reads the members of a gzip file one after another. The library's multistream mode refuses zero padding
// between them, and holds back the end of a member until the next one starts.
type gzipMembers struct {
	input    *bufio.Reader
	member   gzip.Reader
	inMember bool
}

func (g *gzipMembers) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if !g.inMember {
			err := g.nextMember()
			if err != nil {
				return 0, err
			}
		}
		n, err = g.member.Read(p)
		if errors.Is(err, io.EOF) {
			g.inMember = false
			err = nil
		}
	}
	return n, err
}

func (g *gzipMembers) nextMember() error {
	for {
		next, err := g.input.Peek(1)
		if err != nil {
			return err
		}
		if next[0] != 0 {
			break
		}
		_, _ = g.input.Discard(1) // it was just peeked
	}
	err := g.member.Reset(g.input)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF // the header has begun
	}
	g.member.Multistream(false)
	g.inMember = true
	return err
}
