package deadletters

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/internal/durable"
)

// A letter is removed in two steps. First it is overwritten with spaces, including its line end. That needs no free
// disk, and is safe against a kill. At the end of the replay, the file is copied without the spaces.

// ErrBusy says that a Reading is open.
var ErrBusy = errors.New("a replay is under way")

// errChanged is for a file that somebody has truncated or edited in place.
var errChanged = errors.New("the file of dead letters was changed during the replay")

const (
	bufferSize = 64 << 10
	// A write that a kill interrupts ends at a multiple of pageSize.
	pageSize = 4096
)

// Reading goes through the letters that the file had when it began, and removes some. New letters may be appended
// meanwhile. One goroutine may call Next while another calls the other methods.
type Reading struct {
	sink *Sink
	// handle is nil if there is no file.
	handle *os.File
	lines  *lineReader
}

// Line is a line of the file.
type Line struct {
	// Text is valid until the next call of Next. It is nil if the line is too long.
	Text []byte
	Span Span
}

// Span is the place of a line, with a hash of what it had.
type Span struct {
	start, end int64
	hash       uint64
}

// Read begins a Reading, which must be closed. Lines of over longest bytes are not read.
func (s *Sink) Read(longest int) (*Reading, error) {
	isFirst := s.isBeingRead.CompareAndSwap(false, true)
	if !isFirst {
		return nil, ErrBusy
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	handle, err := os.OpenFile(s.Path(), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return &Reading{sink: s, lines: newLineReader(bytes.NewReader(nil), 0)}, nil
	}
	if err != nil {
		s.isBeingRead.Store(false)
		return nil, err
	}
	size, err := handle.Seek(0, io.SeekEnd)
	if err != nil {
		s.isBeingRead.Store(false)
		return nil, errors.Join(err, handle.Close())
	}
	return &Reading{sink: s, handle: handle, lines: newLineReader(io.NewSectionReader(handle, 0, size), longest)}, nil
}

// Next gives the next line that is not blank, or io.EOF.
func (r *Reading) Next() (Line, error) { return r.lines.next() }

// Remove takes some lines out. They must be in the file's order.
func (r *Reading) Remove(spans []Span) error {
	r.sink.writing.Lock()
	defer r.sink.writing.Unlock()
	for len(spans) > 0 {
		n := 1
		for n < len(spans) && spans[n].start == spans[n-1].end {
			n++
		}
		err := r.blank(spans[:n])
		if err != nil {
			return err
		}
		spans = spans[n:]
	}
	return nil
}

// blank overwrites lines that follow one another, if they are still what they were.
func (r *Reading) blank(run []Span) error {
	start := run[0].start
	text := make([]byte, run[len(run)-1].end-start)
	_, err := r.handle.ReadAt(text, start)
	if errors.Is(err, io.EOF) {
		return errChanged
	} else if err != nil {
		return err
	}
	for _, span := range run {
		if xxh3.Hash(text[span.start-start:span.end-start]) != span.hash {
			return errChanged
		}
	}
	for i := range text {
		text[i] = ' '
	}
	_, err = r.handle.WriteAt(text, start)
	return err
}

// Close takes the spaces out. If that fails, as on a full disk, the file is still right, only no smaller.
func (r *Reading) Close() error {
	defer r.sink.isBeingRead.Store(false)
	if r.handle == nil {
		return nil
	}
	r.sink.writing.Lock()
	defer r.sink.writing.Unlock()
	return errors.Join(r.handle.Sync(), r.compact(), r.handle.Close())
}

func (r *Reading) compact() error {
	path := r.sink.Path()
	opened, err := r.handle.Stat()
	if err != nil {
		return err
	}
	current, _ := os.Stat(path) // if it is gone, it is not the same
	if !os.SameFile(opened, current) {
		return nil
	}
	kept, err := copyLines(io.Discard, io.NewSectionReader(r.handle, 0, opened.Size()))
	switch {
	case err != nil || kept == opened.Size():
		return err
	case kept == 0:
		return r.handle.Truncate(0)
	}
	// A fixed name keeps kills from leaving more than one copy behind.
	draft := path + ".new"
	err = writeCopy(draft, io.NewSectionReader(r.handle, 0, opened.Size()))
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // the first error says more
		return err
	}
	return durable.SyncFolder(filepath.Dir(path))
}

func writeCopy(path string, from io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fileMode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, bufferSize)
	_, err = copyLines(buffered, from)
	return errors.Join(err, buffered.Flush(), file.Sync(), file.Close())
}
