// Package file is the sink that appends one line per event to a file, or to the files that a template names.
package file

import (
	"context"
	"errors"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/appendfile"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
	"github.com/pipec-dev/pipec/runtime/internal/packing"
	"github.com/pipec-dev/pipec/runtime/sink/internal/localpath"
	"github.com/pipec-dev/pipec/runtime/template"
)

// maxOpen is the most files that a templated path keeps open. The budget of descriptors may allow fewer.
const maxOpen = 252

// Config is the sink's keys.
type Config struct {
	Path template.Template
	// Compression is "none", "gzip" or "zstd". If it is empty, the path's ending decides.
	Compression string
	Body        *template.Expr
}

// Sink implements driver.Sink.
type Sink struct {
	config Config
	// codec is nil for plain text.
	codec   *packing.Codec
	mend    appendfile.Mender
	pending durable.Pending
	paths   template.Paths
	// openLimit gives how many files may be open.
	openLimit func() int

	mu   sync.Mutex
	open *simplelru.LRU[string, *appendfile.File]
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config, mend: appendfile.EndLine} }

// Open implements driver.Sink.
func (s *Sink) Open(c *driver.Host) (err error) {
	path, isConstant := s.config.Path.Constant()
	if isConstant && path == "" {
		return errors.New("the path is empty")
	}
	s.codec = packing.Choose(s.config.Compression, s.config.Path[len(s.config.Path)-1].Text)
	if s.codec != nil {
		s.mend = s.codec.Mender(c.Log)
	}
	s.open, err = simplelru.NewLRU[string, *appendfile.File](maxOpen+1, nil)
	if err != nil {
		return err
	}
	if isConstant {
		s.openLimit = func() int { return 1 }
		return s.file(path).Prepare()
	}
	share := c.Descriptors.NewShare()
	s.openLimit = func() int { return min(share.Limit(), maxOpen) }
	s.paths.Limit = c.Limits.Paths
	return s.pending.MakeFolder(localpath.FixedFolder(s.config.Path))
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	c := &connection{sink: s, worker: w}
	if s.codec != nil {
		c.packer = s.codec.NewPacker()
	}
	path, isConstant := s.config.Path.Constant()
	if !isConstant {
		return (&splitter{connection: c, index: map[string]int{}}).write
	}
	return func(_ context.Context, events []event.Event) error {
		for i := range events {
			c.add(&events[i])
		}
		return driver.FatalUnlessShortage(c.flush(path))
	}
}

// Sync implements driver.Sink.
func (s *Sink) Sync() error { return s.pending.Sync() }

// Close implements driver.Sink.
func (s *Sink) Close() error {
	// The core syncs only after a written batch. A failed one, or a file that was only created, is still pending.
	err := s.pending.Sync()
	for _, f := range s.open.Values() {
		err = errors.Join(err, f.Close())
	}
	return err
}

func (s *Sink) file(path string) *appendfile.File {
	f, ok := s.open.Get(path)
	if !ok {
		f = &appendfile.File{Path: path, Mode: 0o640, Mend: s.mend, Pending: &s.pending}
		s.open.Add(path, f)
	}
	return f
}

func (s *Sink) append(path string, records []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.file(path)
	if s.open.Len() > s.openLimit() {
		_, oldest, _ := s.open.RemoveOldest()
		err := oldest.Close()
		if err != nil {
			return err
		}
	}
	return f.Append(records)
}

// connection gathers the lines for one write.
type connection struct {
	sink   *Sink
	worker *driver.Output
	packer *packing.Packer
	lines  []byte
}

// add appends an event's line. It reports false if the event has become a dead letter instead.
func (c *connection) add(e *event.Event) bool {
	before := len(c.lines)
	c.lines = c.worker.AppendLine(c.lines, c.sink.config.Body, e)
	return len(c.lines) > before
}

func (c *connection) flush(path string) (err error) {
	records := c.lines
	c.lines = driver.Reuse(c.lines)
	if len(records) == 0 {
		return nil
	}
	if c.packer != nil {
		records, err = c.packer.Pack(records)
		if err != nil {
			return err
		}
	}
	return c.sink.append(path, records)
}
