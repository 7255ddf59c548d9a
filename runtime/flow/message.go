package flow

import (
	"context"
	"slices"
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// Message is a payload that a driver has whole: a record of a broker, or a request or a part of one.
type Message struct {
	Payload string
	// Spans, if not nil, says that the payload is already an event within the limits, and has Component.Fields there.
	Spans  []scan.Span
	Origin *event.Origin
	// Format, if not nil, is what the transport says the payload is. A format that the spec states comes first.
	Format format.Format
	// Label is the source type that the sender claims. If it is Bound to its credential, no rule applies.
	Label string
	Bound bool
	// Raw, if not empty, is $raw in place of the payload.
	Raw string
	// Line, if not 0, is the line of its origin that the payload starts on.
	Line int64
	// Fault, if not empty, makes the message a dead letter, for this reason.
	Fault string
}

// Parcel is messages that are acknowledged together.
type Parcel struct {
	Messages []Message
	// Ack is settled once they are all delivered.
	Ack *Ack
	// Body, if not nil, holds the payloads, and is freed with them. Otherwise they must never change.
	Body *Body

	ticket ticket
}

// ParcelSize is how many bytes of payload suit one Parcel.
const ParcelSize = chunkSize

// NewOrigin gives an Origin of this source.
func (in *Intake) NewOrigin() event.Origin { return event.Origin{Source: in.source.Name} }

// Reads reports whether the spec reads one of the driver's fields. If not, Origin.Meta can do without it.
func (in *Intake) Reads(field string) bool {
	return slices.Contains(in.source.Meta, field)
}

// ReadsAny reports whether the spec reads any of the driver's fields.
func (in *Intake) ReadsAny() bool { return len(in.source.Meta) > 0 }

// AwaitRoom waits until the events in flight are under limits.memory, or ctx ends.
func (in *Intake) AwaitRoom(ctx context.Context) { in.component.graph.budget.wait(ctx) }

// Submit admits a parcel, in no order with others. It blocks while the pipeline is full.
func (in *Intake) Submit(parcel Parcel) {
	in.component.graph.budget.add(parcel.overhead())
	in.jobs <- &parcel
}

func (p *Parcel) overhead() int { return cap(p.Messages) * int(unsafe.Sizeof(Message{})) }

// Submit admits a parcel, after those that the Reader had before.
func (r *Reader) Submit(parcel Parcel) {
	parcel.ticket = r.line.issue()
	r.intake.Submit(parcel)
}

func (p *Parcel) work(d *decoding) {
	root := newBatch(nil, nil)
	root.ack, root.budget, root.body, root.spooled = d.intake.component.backlog.track(p.Ack), d.intake.component.graph.budget, p.Body, d.intake.source.Spooled
	if p.Body == nil {
		for i := range p.Messages {
			root.charged += len(p.Messages[i].Payload)
		}
		root.budget.add(root.charged)
	}
	d.worker.begin(root, p.ticket)
	for i := range p.Messages {
		d.decodeMessage(&p.Messages[i])
	}
	d.intake.component.graph.budget.add(-p.overhead())
	p.Messages = nil
	d.finish()
}

func (d *decoding) decodeMessage(m *Message) {
	d.origin, d.label, d.raw = m.Origin, m.Label, m.Raw
	if m.Fault != "" {
		d.refuse(0, m.Payload, m.Fault)
		return
	}
	if m.Bound {
		d.route = d.intake.routes.forLabel(m.Label)
	} else {
		d.route = d.intake.routes.resolve(d.intake.routes.byName(&d.worker.Context, m.Origin.Meta), m.Label)
		d.worker.Release(d.mark)
	}
	chosen := d.intake.formatOf(d.route, m.Format)
	if chosen == nil {
		d.discard(d.route)
		return
	}
	_, d.isText = chosen.(format.Text)
	if objects, isJSON := chosen.(format.Objects); isJSON && m.Spans != nil && objects.IsPlain() {
		d.worker.Resume(&d.event, m.Payload, m.Spans)
		d.Accept(m.Payload, max(m.Line, 1))
		return
	}
	chosen.Decode(m.Payload, max(m.Line, 1), d)
}
