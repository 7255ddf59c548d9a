// Package parquet is the sink that writes Parquet files into a folder. It stages the events of each in the state
// folder, where they count as delivered.
package parquet

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/column"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
	"github.com/pipec-dev/pipec/runtime/parquetfile"
	"github.com/pipec-dev/pipec/runtime/sink/internal/localpath"
	"github.com/pipec-dev/pipec/runtime/sink/internal/stage"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/template"
)

const (
	// maxFolder leaves room for a file's name, within the 1024 bytes of a path on macOS.
	maxFolder = 950
	writers   = 2
	// descriptorsPerWriter covers the staged file, the Parquet file and its folder.
	descriptorsPerWriter = 3
)

// Config is the sink's keys.
type Config struct {
	Path    template.Template
	MaxSize int64
	MaxWait time.Duration
	Event   column.Column
}

// Sink implements driver.Sink.
type Sink struct {
	config Config
	// folder is the Path with a final slash, and root is the deepest folder that holds all files.
	folder template.Template
	root   string
	stage  *stage.Stage
	// newFolders are the folders that were made ahead of their files. They are synced before a file counts as written.
	newFolders durable.Pending
}

// New returns the sink.
func New(config Config) *Sink {
	folder := slices.Concat(config.Path, template.Text("/"))
	return &Sink{config: config, folder: folder, root: localpath.FixedFolder(folder)}
}

// Open implements driver.Sink.
func (s *Sink) Open(h *driver.Host) error {
	path, isConstant := s.config.Path.Constant()
	if isConstant && path == "" {
		return errors.New("the path is empty")
	}
	err := s.newFolders.MakeFolder(s.root)
	if err != nil {
		return err
	}
	s.stage, err = stage.Open(h, stage.Config{
		MaxSize: s.config.MaxSize, MaxWait: s.config.MaxWait, FileEnding: state.RowsEnding, KeyEnding: stage.ParquetEnding,
	})
	if err != nil {
		return err
	}
	h.Descriptors.Reserve(writers * descriptorsPerWriter)
	s.stage.StartSenders(writers, s.send)
	return nil
}

// Connect implements driver.Sink.
func (s *Sink) Connect(out *driver.Output) driver.Writer {
	return s.stage.Connect(out, stage.Layout{Prefix: s.folder, Objection: objection, Prepare: s.prepare})
}

func objection(folder string) string {
	if len(folder) > maxFolder {
		return "the template gives too long a path"
	}
	return ""
}

// prepare makes an event's folder, since a name that the file system refuses must show while the event can still become
// a dead letter. Other errors are the destination's, and show when the file is written.
func (s *Sink) prepare(folder string) (reason string) {
	err := s.newFolders.MakeFolder(filepath.Clean(folder))
	cause, isRefused := localpath.NameRefusal(err)
	if !isRefused {
		return ""
	}
	err = s.newFolders.MakeFolder(s.root)
	if err != nil {
		return ""
	}
	// The whole error would quote the event's values, in the path.
	return "the file system refuses the path: " + cause.Error()
}

// send keeps the path across tries and restarts, so that a repeat replaces the file with itself.
func (s *Sink) send(o *stage.Object, try stage.Try) error {
	if o.Size() == 0 {
		return nil
	}
	attempt := func() error { return stage.Read(o.Path(), s.writeFile) }
	// Unless the disk is full, only this folder may be at fault.
	return try(attempt, func(err error) bool { return !budget.IsShortage(err) })
}

// writeFile makes a file appear whole and durable. Until then it has a name that query engines pass over, and that is
// the same after a crash, so nothing is left behind.
func (s *Sink) writeFile(path string, lines io.Reader) error {
	folder := filepath.Dir(path)
	var created durable.Pending
	err := created.MakeFolder(folder)
	if err != nil {
		return err
	}
	unfinished := filepath.Join(folder, "."+strings.TrimSuffix(filepath.Base(path), stage.ParquetEnding)+".tmp")
	err = s.encode(unfinished, lines)
	if err == nil {
		err = os.Rename(unfinished, path)
	}
	if err != nil {
		_ = os.Remove(unfinished) // the first error says more
		return err
	}
	created.Created(path)
	return errors.Join(created.Sync(), s.newFolders.Sync())
}

func (s *Sink) encode(path string, lines io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o640)
	if err != nil {
		return err
	}
	err = parquetfile.Write(file, lines, s.config.Event, "")
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// Sync implements driver.Sink.
func (s *Sink) Sync() error { return s.stage.Sync() }

// Close implements driver.Sink.
func (s *Sink) Close() error { return s.stage.Close() }

// Keeps implements state.Keeper.
func (*Sink) Keeps() state.Kind { return state.Rows }
