package state

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/runtime/internal/durable"
	"github.com/pipec-dev/pipec/runtime/internal/frame"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Journal is a file of sections, each of which is there whole or not at all. Its owner appends what has changed,
// and rewrites everything once the file has doubled. So the cost follows the changes, however large the state is.
// One goroutine may use it at a time.
type Journal struct {
	Path string
	// version is the file's first line.
	version string
	// size is the file's, or 0 if nothing may be appended to it. wholeSize is what the last rewrite wrote.
	size, wholeSize int64
	buffer          []byte
}

// rewriteSlack keeps a small journal from being rewritten all the time.
const rewriteSlack = 1 << 20

// NewJournal returns the journal at a path, whose sections are in a version of a format, such as "keys" 1.
func NewJournal(path, format string, version int) *Journal {
	return &Journal{Path: path, version: fmt.Sprintf("pipec %s %d\n", format, version)}
}

// Read calls visit with each intact section. visit reports whether it could decode the section. Damaged sections are
// skipped, and counted as a loss of the component. A missing file has no sections.
func (j *Journal) Read(c *telemetry.Component, visit func(section []byte) bool) error {
	damaged, isCut, err := j.read(visit)
	if damaged > 0 {
		c.Lost("state_sections", damaged, "a state file is damaged, and what is readable of it is used", slog.String("file", j.Path))
	} else if isCut {
		c.Log.Warn("a state file ends in an unfinished write, which is left out", "file", j.Path)
	}
	return err
}

// Reread is Read for a journal whose damage has been reported.
func (j *Journal) Reread(visit func(section []byte)) error {
	_, _, err := j.read(func(section []byte) bool {
		visit(section)
		return true
	})
	return err
}

func (j *Journal) read(visit func(section []byte) bool) (damaged int, isCut bool, err error) {
	content, err := os.ReadFile(j.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, false, nil
	} else if err != nil {
		return 0, false, err
	}
	first := string(content[:min(len(content), len(j.version))])
	family := j.version[:strings.LastIndexByte(j.version, ' ')+1]
	switch {
	case first == j.version:
	case strings.HasPrefix(first, family) && !strings.HasPrefix(j.version, first):
		return 0, false, unknownFormat(j.Path)
	default:
		damaged++ // the first line was renamed into place, so no crash explains a fault in it
	}
	broken, isCut := frame.Each(content[len(first):], func(section []byte) {
		makesSense := visit(section)
		if !makesSense {
			damaged++
		}
	})
	return damaged + broken, isCut, nil
}

// NeedsRewrite reports whether the next save must be a Rewrite: at first, after a failure, and when the file has doubled.
func (j *Journal) NeedsRewrite() bool { return j.size == 0 || j.size > 2*j.wholeSize+rewriteSlack }

// Append durably adds a section. A Rewrite must have come first, and again after any failure.
func (j *Journal) Append(section []byte) error {
	file, err := os.OpenFile(j.Path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = file.Write(j.framed(section))
		err = errors.Join(err, file.Sync(), file.Close())
	}
	j.size += int64(frame.HeaderSize + len(section))
	return j.noteFailure(err)
}

// AppendIf appends a section and then runs work. If either fails, it truncates the section off again, which needs no
// free disk.
func (j *Journal) AppendIf(section []byte, work func() error) error {
	before := j.size
	err := j.Append(section)
	if err == nil {
		err = work()
	}
	if err == nil {
		return nil
	}
	j.size = before
	undoErr := os.Truncate(j.Path, before)
	if undoErr != nil {
		// The cause is not wrapped, so that this never counts as a shortage that a retry could cure.
		return j.noteFailure(errors.New(undoErr.Error()))
	}
	return err
}

func (j *Journal) framed(section []byte) []byte {
	if cap(j.buffer) > rewriteSlack {
		j.buffer = nil
	}
	j.buffer = append(frame.Begin(j.buffer), section...)
	return frame.Seal(j.buffer)
}

// noteFailure adds the path to an error that is not nil. The file's end is then unknown, so it also demands a Rewrite.
func (j *Journal) noteFailure(err error) error {
	if err == nil {
		return nil
	}
	j.size = 0
	return fmt.Errorf("cannot save %s: %w", j.Path, err)
}

// Rewrite replaces the file with the sections that fill adds, durably and all at once. It creates the file's folder.
func (j *Journal) Rewrite(fill func(add func(section []byte))) error {
	dir := filepath.Dir(j.Path)
	err := os.MkdirAll(dir, 0o700)
	if err != nil {
		return j.noteFailure(err)
	}
	// A fixed name leaves at most one such file behind, however often the program is killed.
	next := filepath.Join(dir, unfinishedPrefix+filepath.Base(j.Path))
	size, err := j.writeAll(next, fill)
	if err == nil {
		err = os.Rename(next, j.Path)
	}
	if err != nil {
		_ = os.Remove(next) // it may not exist
		return j.noteFailure(err)
	}
	j.size = size
	j.wholeSize = size
	return j.noteFailure(errors.Join(durable.SyncFolder(dir), durable.SyncFolder(filepath.Dir(dir))))
}

// unfinishedPrefix starts the name of the temporary file that Rewrite fills.
const unfinishedPrefix = "."

func (j *Journal) writeAll(path string, fill func(add func(section []byte))) (size int64, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return 0, err
	}
	// The writer keeps its first error for Flush.
	out := bufio.NewWriterSize(file, 64<<10)
	write := func(bytes []byte) {
		_, _ = out.Write(bytes)
		size += int64(len(bytes))
	}
	write([]byte(j.version))
	fill(func(section []byte) { write(j.framed(section)) })
	return size, errors.Join(out.Flush(), file.Sync(), file.Close())
}

// Remove deletes the file, which needs no free disk.
func (j *Journal) Remove() error {
	j.size = 0
	err := os.Remove(j.Path)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
