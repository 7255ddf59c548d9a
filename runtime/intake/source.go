// Package intake is the core's side of a source: it admits bytes within the memory budget, decodes them, and
// runs the first steps on the same cores.
package intake

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/routing"
	"github.com/pipec-dev/pipec/runtime/scrub"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Source describes a source and the first stage of its pipeline.
type Source struct {
	Name   string
	Driver driver.Source
	Format format.Format
	// FormatIsDefault says that the spec states no format, so the Format that a driver puts in a Message applies.
	FormatIsDefault bool
	// Encoding is that of text with no byte-order mark. It is nil for UTF-8.
	Encoding charset.Encoding
	// Meta has the driver's fields that the spec reads.
	Meta []string
	// NewAnnotator, if not nil, makes each worker's Annotator.
	NewAnnotator func(driver.Intake) driver.Annotator
	// Spooled is for a source that reads a disk buffer. Its events stay on the disk until they are delivered, so a sink
	// that is down at shutdown need not take them.
	Spooled bool
	// Readers is how many streams may be read at a time, where the driver has several; 1 keeps their order.
	Readers int
	Routing routing.Rules
	// Pipeline is the pipeline whose metrics count Steps. If it is empty, they count as the source's.
	Pipeline string
	Steps    flow.Steps
	// TakesLines says that Steps can work on an event that is still a line of text (see event.Event.IsLine).
	TakesLines bool
	// Scrub says what to remove from the dead letters that Steps make.
	Scrub *scrub.Rules
	// WithholdsUndecoded keeps a record that cannot be decoded, and so not scrubbed, from the dead letters' sink.
	WithholdsUndecoded bool
}

// job is work for one of the source's workers: a stream that is ready for its next chunk, a parcel, or dead letters to
// replay. Its memory is already admitted, so a worker never waits for the budget.
type job interface{ work(d *decoding) }

// intake implements driver.Intake.
type intake struct {
	source    Source
	component *flow.Component
	router    *routing.Router
	account   *budget.Account
	letters   *deadletter.Queue
	chunkSize int
	// sizes has the bytes read for each source type.
	sizes *telemetry.TypeBytes
	jobs  chan job
	// door counts the goroutines that may still send jobs. The last one to leave closes jobs.
	door      flow.Door
	isReading atomic.Bool
	// isUnrepeatable says that the driver implements driver.Unrepeatable.
	isUnrepeatable bool
	// wrapsLines says that the source's format carries another program's lines (see format.Wrapping).
	wrapsLines bool
	// warnings limits how often the log tells of bytes that were replaced by U+FFFD.
	warnings warnings
}

const (
	// descriptorsPerReader covers a file or a few connections to a broker.
	descriptorsPerReader = 4
	// A small limits.memory makes chunks smaller, so that chunksInMemory of them fit. smallestChunk is the lower bound,
	// in bytes.
	chunksInMemory = 32
	smallestChunk  = 256
)

// Add adds a source to a graph.
func Add(g *flow.Graph, source Source) {
	source.Readers = flow.WorkerCount(source.Readers)
	var pipeline *flow.Component
	if source.Pipeline != "" {
		pipeline = g.Component(source.Pipeline) // components are listed from the sinks back
	}
	c := g.Component(source.Name)
	c.Decodes = true
	c.Descriptors.Reserve(descriptorsPerReader * source.Readers)
	in := &intake{
		source:    source,
		component: c,
		router:    routing.NewRouter(source.Routing, c.Component),
		letters:   g.Letters(),
		chunkSize: int(min(max(g.Limits.Memory/chunksInMemory, smallestChunk), batch.ChunkSize)),
		jobs:      make(chan job, source.Readers),
	}
	if source.Spooled {
		in.account = g.Memory.NewModestAccount()
	} else {
		c.IsSource = true
		in.account = g.Memory.NewAccount()
		c.Report(func(status *telemetry.ComponentStatus) { status.Reading = in.isReading.Load() })
	}
	in.sizes = g.SourceTypes.Unreported()
	if !in.readsOwnEvents() {
		in.sizes = g.SourceTypes.ReceivedBy(c.Component)
	}
	wrapping, mayWrap := source.Format.(format.Wrapping)
	in.wrapsLines = mayWrap && wrapping.WrapsLines()
	in.door.Add()
	in.addEntrances(g)
	_, in.isUnrepeatable = source.Driver.(driver.Unrepeatable)
	if in.isUnrepeatable && !in.isOff() {
		g.LeaveTimeForRescue()
		c.OnExit(in.reportLoss)
	}
	if keeper, keepsState := source.Driver.(state.Keeper); keepsState {
		g.State.Claim(c.Name, keeper.Keeps())
	}
	if !in.isOff() {
		c.OnSourceStart(func() error { return source.Driver.Open(c.Host) })
	}
	for range max(source.Readers, flow.OrderedWorkers()) {
		d := newDecoding(in, pipeline)
		g.Go(func() {
			defer d.worker.Close()
			for job := range in.jobs {
				job.work(d)
			}
		})
	}
	g.Go(in.run)
}

// isOff reports whether the driver must not run, because the program was started only to replay its dead letters. A
// disk buffer is read even then.
func (in *intake) isOff() bool {
	return in.component.Graph.InsteadOfSources != nil && !in.source.Spooled
}

func (in *intake) run() {
	defer in.leave()
	if in.isOff() {
		<-in.component.Graph.InsteadOfSources
		return
	}
	in.isReading.Store(true)
	defer in.isReading.Store(false)
	err := in.source.Driver.Run(in.component.Stopping, in)
	if err != nil {
		in.component.Fail(err)
	}
}

// reportLoss runs at exit for an unrepeatable source. It counts the batches that were neither delivered nor saved as
// dead letters.
func (in *intake) reportLoss() error {
	if batches := in.component.Backlog.Len(); batches > 0 {
		in.component.Lost("batches", batches, "the program ends with events that are not delivered everywhere, and their senders cannot repeat them")
	}
	return nil
}

func (in *intake) Readers() int { return in.source.Readers }

func (in *intake) SetOrder(order event.Order) { in.component.SetReadingOrder(order) }

func (in *intake) NewReader() driver.Reader { return &reader{intake: in} }

func (in *intake) NewOrigin() event.Origin { return event.Origin{Source: in.source.Name} }

func (in *intake) Reads(field string) bool { return slices.Contains(in.source.Meta, field) }

func (in *intake) ReadsAny() bool { return len(in.source.Meta) > 0 }

func (in *intake) NewClaim(patience time.Duration, cutOff func()) *budget.Claim {
	return in.account.NewClaim(patience, cutOff)
}

func (in *intake) AwaitRoom(ctx context.Context, size int) {
	cost := size + in.surcharge(size)
	err := in.take(ctx, cost)
	if err == nil {
		in.account.Add(-cost)
	}
}

// take waits until bytes may enter, and counts them.
func (in *intake) take(ctx context.Context, bytes int) error {
	isTaken := in.account.TryTake(bytes)
	if isTaken {
		return nil
	}
	defer in.component.HeldUp.End(in.component.HeldUp.Begin())
	return in.account.Take(ctx, bytes)
}

// surcharge gives the extra memory that is counted for an input of this size. A record that is too large for the usual
// batch buffers is copied by steps and sinks, and they cannot wait for memory themselves.
func (in *intake) surcharge(size int) int {
	const copies = 2
	if size <= batch.MaxSize {
		return 0
	}
	return copies * min(size, in.component.Limits.EventSize)
}

// track wraps a driver's Ack in one that also keeps the input in the source's backlog until it is delivered. The
// backlog gives the age of the oldest undelivered input.
func (in *intake) track(delivered *ack.Ack) *ack.Ack {
	entry := in.component.Backlog.Add()
	return ack.New(func() {
		in.component.Backlog.Remove(entry)
		delivered.Settle()
	})
}

// formatOf gives the format for an input on a route, or nil if the route discards it. claimed is the format that the
// driver has put in the Message, or nil.
func (in *intake) formatOf(route int, claimed format.Format) format.Format {
	switch {
	case route != routing.Undecided && in.router.Routes[route].Discard:
		return nil
	case route != routing.Undecided && in.router.Routes[route].Format != nil:
		return in.router.Routes[route].Format
	case claimed != nil && in.source.FormatIsDefault:
		return claimed
	}
	return in.source.Format
}
