package flow

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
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
	// Readers is how many streams may be read at a time, where the driver has several; 1 keeps their order.
	Readers int
	Routing Routing
	Steps   Steps
}

// Routing decides the source type of each record. The zero Routing leaves events untagged.
type Routing struct {
	// Routes has an entry for each rule, and last the default.
	Routes []Route
	// Tag is the field source_type.
	Tag scan.Field
	// ByName picks a route from the driver's fields, or gives Undecided. It may be nil if no rule
	// on them comes first.
	ByName func(c *value.Context, meta value.Value) int
	// ByContent picks a route for a record that ByName left undecided. If the source's format could not
	// read the record, e has its Raw and no fields.
	ByContent func(c *value.Context, e *event.Event) int
}

// Undecided means that a rule on the content comes before any that matches the name.
const Undecided = -1

// Route is what happens to the records that a rule takes.
type Route struct {
	SourceType string
	Discard    bool
	// Format is nil where the source's own applies.
	Format format.Format
	// Parser, if not nil, makes the steps that run before next.
	Parser func(w *Worker, next Step) Step
}

// Intake is how a driver hands its bytes to the core.
type Intake struct {
	source    Source
	component *Component
	// reads has the streams that are ready for their next chunk. A worker reads that itself, so the
	// bytes are decoded on the core whose cache they are in.
	reads     chan *Stream
	discarded *Counter
}

// Source adds a source.
func (g *Graph) Source(source Source) {
	source.Readers = workerCount(source.Readers)
	if len(source.Routing.Routes) == 0 {
		source.Routing.Routes = []Route{{}}
	}
	c := g.Component(source.Name)
	in := &Intake{source: source, component: c, reads: make(chan *Stream, source.Readers), discarded: c.Counter("discarded_records")}
	// Sources open first, so that a missing input leaves no empty output behind.
	g.starters = append([]func() error{func() error { return c.explain(source.Driver.Open(c)) }}, g.starters...)
	for range max(source.Readers, orderedWorkers()) {
		d := newDecoding(g.newWorker(c, g.deadLetters), in)
		g.spawn(func() {
			defer d.worker.close()
			for stream := range in.reads {
				stream.readChunk(d)
			}
		})
	}
	g.spawn(func() {
		defer close(in.reads)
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
	source := &r.intake.source
	origin.Source = source.Name
	s := &Stream{reader: r, origin: &origin, route: len(source.Routing.Routes) - 1, position: Position{Line: 1}, done: make(chan error, 1)}
	if source.Routing.ByName != nil {
		s.route = source.Routing.ByName(&r.workspace.Context, origin.Meta)
		r.workspace.Release(event.Mark{})
	} else if source.Routing.ByContent != nil {
		s.route = Undecided
	}
	chosen := source.Format
	if s.route != Undecided {
		route := source.Routing.Routes[s.route]
		if route.Discard {
			r.intake.component.Counter("discarded_inputs").Add(1)
			return nil
		}
		if route.Format != nil {
			chosen = route.Format
		}
	}
	s.framer = chosen.NewFramer(&r.workspace)
	return s
}
