// Package s3 is the sink that writes NDJSON objects to S3. It stages each in the state folder, where its
// events count as delivered.
package s3

import (
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/awsclient"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
	"github.com/pipec-dev/pipec/runtime/lex"
)

const (
	maxOpen = 250
	// maxBacklog is how much may wait for its upload, before the sink takes no more.
	maxBacklog = 1 << 30
	// maxPrefix leaves room for the name, within S3's 1024 bytes.
	maxPrefix = 950
	uploaders = 4
)

// Config is the sink's keys.
type Config struct {
	Bucket                    string
	Prefix                    flow.Template
	Region, Endpoint, RoleARN string
	Compression               string
	MaxSize                   int64
	MaxWait                   time.Duration
	Body                      *flow.Expr
}

// Sink implements flow.SinkDriver.
type Sink struct {
	config    Config
	component *flow.Component
	client    *s3.Client
	dir       string
	pending   durable.Pending
	paths     flow.Paths
	uploads   sync.WaitGroup

	mu      sync.Mutex
	changed sync.Cond
	open    map[string]*staged
	// sealed wait for an uploader, and backlog is their size with those that have one.
	sealed  []*staged
	backlog int64
	closing bool
}

// New returns the sink.
func New(config Config) *Sink {
	s := &Sink{config: config, open: map[string]*staged{}}
	s.changed.L = &s.mu
	return s
}

// Open implements flow.SinkDriver.
func (s *Sink) Open(c *flow.Component) error {
	loaded, err := awsclient.Load(s.config.Region, s.config.Endpoint, s.config.RoleARN)
	if err != nil {
		return err
	}
	s.component, s.client = c, awsclient.S3(loaded)
	if s.dir, err = c.StateDir(); err == nil {
		err = s.recoverStaged()
	}
	for range uploaders {
		s.uploads.Go(s.uploadUntilClosed)
	}
	return err
}

// Connect implements flow.SinkDriver.
func (s *Sink) Connect(w *flow.Worker) flow.Writer {
	var prefix []byte
	return func(events []event.Event) error {
		byPrefix := map[string]*[]byte{}
		for i := range events {
			var ok bool
			if prefix, ok = w.Fill(prefix[:0], s.config.Prefix, &events[i], flow.AppendSegment); !ok {
				continue
			} else if len(prefix) > maxPrefix {
				w.Reject(&events[i], "the template gives a longer key than S3 takes")
				continue
			}
			lines := byPrefix[lex.View(prefix)]
			if lines == nil && !s.paths.Admit(w, &events[i], lex.View(prefix)) {
				continue
			} else if lines == nil {
				lines = w.Buffer()
				byPrefix[string(prefix)] = lines
			}
			*lines = w.AppendLine(*lines, s.config.Body, &events[i])
		}
		for prefix, lines := range byPrefix {
			if err := s.append(prefix, *lines); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *Sink) append(prefix string, lines []byte) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.backlog > maxBacklog {
		s.changed.Wait()
	}
	o := s.open[prefix]
	if o == nil {
		if len(s.open) >= maxOpen {
			s.seal(s.largest())
		}
		if o, err = s.stage(prefix); err != nil {
			return err
		}
		s.open[prefix], o.timer = o, time.AfterFunc(s.config.MaxWait, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.seal(o)
		})
	}
	err = o.file.Append(lines)
	if o.size += int64(len(lines)); o.size >= s.config.MaxSize {
		s.seal(o)
	}
	return err
}

func (s *Sink) largest() (largest *staged) {
	for _, o := range s.open {
		if largest == nil || o.size > largest.size {
			largest = o
		}
	}
	return largest
}

// seal hands an open object to the uploaders. The caller holds the lock.
func (s *Sink) seal(o *staged) {
	if s.open[o.prefix] != o {
		return
	}
	delete(s.open, o.prefix)
	o.timer.Stop()
	if err := o.file.Close(); err != nil {
		s.component.Fail(err)
	}
	s.sealed, s.backlog = append(s.sealed, o), s.backlog+o.size
	s.changed.Broadcast()
}

// Sync implements flow.SinkDriver.
func (s *Sink) Sync() error { return s.pending.Sync() }

// Close implements flow.SinkDriver.
func (s *Sink) Close() error {
	s.mu.Lock()
	for _, o := range s.open {
		s.seal(o)
	}
	s.closing = true
	s.changed.Broadcast()
	s.mu.Unlock()
	s.uploads.Wait()
	return s.pending.Sync()
}
