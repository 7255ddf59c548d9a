package intake

import (
	"context"
	"sync/atomic"
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
)

// reader implements driver.Reader.
type reader struct {
	intake *intake
	// turnstile makes the workers send their batches in the order in which this reader's inputs came.
	turnstile batch.Turnstile
	// hasLetters says that some of its input has lately become dead letters.
	hasLetters atomic.Bool
	// workspace is for the framers and the routing of the reader's streams. It is made when it is first needed.
	workspace *event.Workspace
}

func (r *reader) lineage() batch.Lineage {
	in := r.intake
	return batch.Lineage{
		Account:    in.account,
		Spooled:    in.source.Spooled,
		IsOnlyCopy: in.isUnrepeatable,
		Order:      in.component.ReadingOrder(),
		HasLetters: &r.hasLetters,
	}
}

// mustYield reports whether the reader must pause, because its input is making dead letters and their queue is full.
// Readers with good input go on.
func (r *reader) mustYield() bool {
	hasLetters := r.hasLetters.Load()
	if hasLetters && r.intake.letters.IsJammed() {
		return true
	}
	r.hasLetters.Store(false)
	return false
}

// admit waits until the reader may bring in more bytes, and counts them.
func (r *reader) admit(ctx context.Context, bytes int) error {
	if r.mustYield() {
		heldUp := &r.intake.component.HeldUp
		start := heldUp.Begin()
		r.intake.letters.AwaitRoom(ctx)
		heldUp.End(start)
	}
	return r.intake.take(ctx, bytes)
}

func (r *reader) Open(origin event.Origin) driver.Stream {
	in := r.intake
	origin.Source = in.source.Name
	route := in.router.ForName(&r.Workspace().Context, origin.Meta)
	r.workspace.Release(event.Mark{})
	chosen := in.formatOf(route, nil)
	if chosen == nil {
		in.component.Counter("discarded_inputs").Add(1)
		in.router.CountFile(route)
		in.traceDiscard(route, &origin, "", 0)
		return nil
	}
	_, isText := chosen.(format.Text)
	s := &stream{
		reader:   r,
		origin:   &origin,
		route:    route,
		format:   chosen,
		isText:   isText,
		framer:   chosen.NewFramer(r.workspace),
		position: driver.Position{Line: 1},
		done:     make(chan error, 1),
	}
	encoding := in.encodingOf(route)
	if encoding != nil {
		s.decoded = charset.NewStream(encoding, true)
	}
	return s
}

// parcel is a driver.Parcel that has been admitted.
type parcel struct {
	messages []driver.Message
	root     *batch.Batch
	ticket   batch.Ticket
}

func (r *reader) Submit(submitted driver.Parcel) {
	in := r.intake
	cost := in.costOf(submitted)
	err := r.admit(in.component.Graph.Abandoning, cost)
	if err != nil {
		// The program has given up, and the parcel stays unacknowledged.
		submitted.Loan.Settle()
		return
	}
	root := batch.New(r.lineage(), in.track(submitted.Ack))
	root.Loan = submitted.Loan
	root.Inherit(cost)
	in.jobs <- &parcel{messages: submitted.Messages, root: root, ticket: r.turnstile.Issue()}
}

// messageCost is what a message takes besides its payload.
const messageCost = int(unsafe.Sizeof(driver.Message{}) + unsafe.Sizeof(event.Origin{}))

func (in *intake) costOf(p driver.Parcel) int {
	cost := messageCost * (len(p.Messages) + 1)
	for i := range p.Messages {
		size := len(p.Messages[i].Payload) + len(p.Messages[i].Raw)
		cost += in.surcharge(size)
		if p.Loan == nil {
			cost += size
		}
	}
	return cost
}

func (p *parcel) work(d *decoding) {
	d.worker.Begin(p.root, p.ticket)
	for i := range p.messages {
		d.decodeMessage(&p.messages[i])
		d.reportReplaced()
	}
	if d.decodedBytes > 0 {
		p.root.Charge(d.decodedBytes)
		d.decodedBytes = 0
	}
	d.finish()
}
