package flow

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
)

// SourceDriver is where bytes come from.
type SourceDriver interface {
	// Open runs before any event flows. Component.OnExit sees the last acknowledgements.
	Open(c *Component) error
	// Run reads until the source finishes or ctx ends, for which it returns nil. An error stops the program.
	Run(ctx context.Context, in *Intake) error
}

// Source describes a source and the first stage of its pipeline, which runs on the cores that decode.
type Source struct {
	Name   string
	Driver SourceDriver
	Format format.Format
	// FormatIsDefault says that the spec states none, so that a Message's own may apply.
	FormatIsDefault bool
	// Meta has the driver's fields that the spec reads.
	Meta []string
	// Spooled is for a source that reads the program's own disk. A sink that is down at shutdown need
	// not take its events.
	Spooled bool
	// Readers is how many streams may be read at a time, where the driver has several; 1 keeps their order.
	Readers int
	Routing Routing
	// Pipeline names the component of the Steps, if they are one's.
	Pipeline string
	Steps    Steps
}

// job is a Stream that is ready for its next chunk, or a Parcel.
type job interface{ work(d *decoding) }

// Intake is how a driver hands its bytes to the core.
type Intake struct {
	source    Source
	component *Component
	routes    *routes
	jobs      chan job
}

// Source adds a source.
func (g *Graph) Source(source Source) {
	source.Readers = workerCount(source.Readers)
	if source.Pipeline != "" {
		g.Component(source.Pipeline) // components are listed from the sinks back
	}
	c := g.Component(source.Name)
	in := &Intake{source: source, component: c, routes: newRoutes(source.Routing, c), jobs: make(chan job, source.Readers)}
	c.routes = in.routes
	// Sources open first, so that a missing input leaves no empty output behind.
	g.starters = append([]func() error{func() error { return c.explain(source.Driver.Open(c)) }}, g.starters...)
	for range max(source.Readers, orderedWorkers()) {
		d := newDecoding(g.newWorker(c, g.deadLetters), in)
		g.spawn(func() {
			defer d.worker.close()
			for job := range in.jobs {
				job.work(d)
			}
		})
	}
	g.spawn(func() {
		defer close(in.jobs)
		if err := source.Driver.Run(g.reading, in); err != nil {
			c.Fail(err)
		}
	})
}

// Readers is how many Readers the driver should use at a time, if it has that many streams.
func (in *Intake) Readers() int { return in.source.Readers }

// ReadEach shares some inputs out among the Readers, and returns when all are read or ctx has ended.
func ReadEach[T any](ctx context.Context, in *Intake, inputs []T, read func(*Reader, T)) {
	var taken atomic.Int64
	var readers sync.WaitGroup
	for range min(in.Readers(), len(inputs)) {
		reader := in.NewReader()
		readers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(inputs)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
				read(reader, inputs[i])
			}
		})
	}
	readers.Wait()
}

// Reader reads streams in turn, for one of a driver's goroutines. Events keep the order of its calls.
type Reader struct {
	intake    *Intake
	workspace event.Workspace
	line      *turnstile
}

// NewReader returns a Reader.
func (in *Intake) NewReader() *Reader {
	return &Reader{intake: in, workspace: in.component.graph.newWorkspace(), line: newTurnstile()}
}

// Open begins a stream, and fills in the origin's Source. It gives nil if routing discards the stream
// by its name, so that the driver need not fetch it.
func (r *Reader) Open(origin event.Origin) *Stream {
	in := r.intake
	origin.Source = in.source.Name
	route := in.routes.byName(&r.workspace.Context, origin.Meta)
	r.workspace.Release(event.Mark{})
	chosen := in.formatOf(route, nil)
	if chosen == nil {
		in.component.Counter("discarded_inputs").Add(1)
		in.routes.matches[route].Add(1)
		return nil
	}
	_, isText := chosen.(format.Text)
	return &Stream{reader: r, origin: &origin, route: route, isText: isText, framer: chosen.NewFramer(&r.workspace), position: Position{Line: 1}, done: make(chan error, 1)}
}

// formatOf gives the format for an input on a route, or nil if that discards it.
func (in *Intake) formatOf(route int, claimed format.Format) format.Format {
	switch {
	case route != Undecided && in.routes.Routes[route].Discard:
		return nil
	case route != Undecided && in.routes.Routes[route].Format != nil:
		return in.routes.Routes[route].Format
	case claimed != nil && in.source.FormatIsDefault:
		return claimed
	}
	return in.source.Format
}
