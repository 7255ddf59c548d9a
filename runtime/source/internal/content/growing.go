package content

import (
	"errors"
	"io"
	"iter"

	"github.com/pipec-dev/pipec/runtime/unpack"
)

// Growing unpacks a file that is still being written, and goes on where it was when the file has grown. A decoder
// cannot be asked again once its input has ended, so it runs in a coroutine, which is suspended at the file's end.
type Growing struct {
	file       io.ReaderAt
	read, size int64
	isFinal    bool
	// Given counts the bytes of text that Read has given.
	Given int64

	next    func() ([]byte, bool)
	stop    func()
	pending []byte
	err     error
}

// NewGrowing returns a decoder that has no input yet. It must be closed.
func NewGrowing() *Growing {
	g := new(Growing)
	g.next, g.stop = iter.Pull(g.decode)
	return g
}

// Supply says where the file is now, and its size. isFinal says that it ends there.
func (g *Growing) Supply(file io.ReaderAt, size int64, isFinal bool) {
	g.file = file
	g.size = size
	g.isFinal = isFinal
}

// decode yields pieces of text, and nil when it needs more input.
func (g *Growing) decode(yield func([]byte) bool) {
	text := unpack.NewLiveReader(suspending{g, yield}).WithoutUTF16Mark()
	defer text.Close()
	buffer := make([]byte, 64<<10)
	for {
		n, err := text.Read(buffer)
		if n > 0 {
			isWanted := yield(buffer[:n])
			if !isWanted {
				return
			}
		}
		if err != nil {
			g.err = err
			return
		}
	}
}

// Read gives io.EOF when the supplied bytes are used up. Its other errors are those of an unpack.Reader.
func (g *Growing) Read(p []byte) (int, error) {
	if len(g.pending) == 0 {
		g.pending, _ = g.next() // the end is told by err
	}
	if len(g.pending) == 0 && g.err != nil {
		return 0, g.err
	} else if len(g.pending) == 0 {
		return 0, io.EOF
	}
	n := copy(p, g.pending)
	g.pending = g.pending[n:]
	g.Given += int64(n)
	return n, nil
}

// Close frees the decoder.
func (g *Growing) Close() { g.stop() }

// suspending is the decoder's input.
type suspending struct {
	*Growing
	yield func([]byte) bool
}

var errClosed = errors.New("the decoder is closed")

func (s suspending) Read(p []byte) (int, error) {
	for s.read >= s.size {
		if s.isFinal {
			return 0, io.EOF
		}
		isWanted := s.yield(nil)
		if !isWanted {
			return 0, errClosed
		}
	}
	n, err := s.file.ReadAt(p[:min(int64(len(p)), s.size-s.read)], s.read)
	s.read += int64(n)
	return n, changedIfShort(err)
}
