package intake

import (
	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/routing"
)

// setOrigin says where the next records come from. It takes nil too.
func (d *decoding) setOrigin(origin *event.Origin) {
	d.origin = origin
	if d.annotator != nil {
		d.worker.Annex = d.annotator.Begin(origin)
	}
}

func (d *decoding) setInput(origin *event.Origin, route int, isText bool) {
	d.setOrigin(origin)
	d.route = route
	d.isText = isText
	d.label = ""
	d.raw = ""
	d.claimed = nil
	d.header = ""
}

// decodePieces decodes d.pieces, whose bytes chunk owns. encoding is nil for UTF-8.
func (d *decoding) decodePieces(chunk *batch.Batch, ticket batch.Ticket, f format.Format, encoding charset.Encoding) {
	d.worker.Begin(chunk, ticket)
	d.chunk = addressOf(lex.View(chunk.Chunk))
	for _, p := range d.pieces {
		d.header = p.header
		reason, isFragment := p.decoder.(format.Rejection)
		if isFragment {
			d.refuseFragment(p, string(reason))
			continue
		}
		if encoding != nil {
			d.beginDecoded(p, encoding)
		}
		d.isSuspect = !p.isASCII && isSuspect(p.text, f)
		p.decoder.Decode(p.text, p.line, d)
	}
	d.locator = nil
	clear(d.pieces)
	d.pieces = d.pieces[:0]
	d.reportReplaced()
	d.finish()
}

// refuseFragment makes a dead letter of a piece that the framer has rejected. It may be only a part of a record, so
// routing rules do not get to see it.
func (d *decoding) refuseFragment(p piece, reason string) {
	if charset.HasNUL(format.TrimStart(p.text)) && reason != format.HasNUL {
		reason += "; " + format.HasNUL
	}
	d.refuse(p.line, p.text, reason, deadletter.Way{At: deadletter.AtSource, IsCut: true})
}

// beginDecoded prepares for a piece that came in another encoding.
func (d *decoding) beginDecoded(p piece, encoding charset.Encoding) {
	d.replaced += charset.CountReplaced(p.text)
	if d.origin.Input != nil {
		d.chunk = 0
		d.locator = &locator{cursor: charset.NewCursor(encoding), text: p.text, source: p.source, shift: uint32(p.offset - d.origin.Start)}
	}
}

func (d *decoding) decodeMessage(m *driver.Message) {
	d.setOrigin(m.Origin)
	d.label = m.Label
	d.raw = m.Raw
	d.claimed = m.Format
	d.header = ""
	d.chunk = 0
	d.shift = m.Shift
	if m.Fault != "" {
		d.refuseMessage(m)
		return
	}
	if m.Bound {
		d.route = d.router.ForLabel(m.Label)
	} else {
		d.route = d.router.Resolve(d.router.ForName(&d.worker.Context, m.Origin.Meta), m.Label)
		d.worker.Release(d.mark)
	}
	chosen := d.intake.formatOf(d.route, m.Format)
	if chosen == nil {
		d.discard(d.route, m.Payload, m.Line)
		return
	}
	_, d.isText = chosen.(format.Text)
	text := d.textOf(m, chosen)
	objects, isJSON := chosen.(format.Objects)
	if isJSON && m.Spans != nil && objects.IsPlain() {
		d.worker.Resume(&d.event, m.Payload, m.Spans)
		d.Accept(m.Payload, max(m.Line, 1))
		return
	}
	chosen.Decode(text, max(m.Line, 1), d)
}

// refuseMessage makes the dead letter of a message with a Fault. A replay takes it only if the driver can read it again.
func (d *decoding) refuseMessage(m *driver.Message) {
	d.route = routing.Undecided
	way := deadletter.Way{At: deadletter.AtSource, IsCut: true}
	_, canUnwrap := d.intake.source.Driver.(driver.Unwrapping)
	if canUnwrap {
		way = d.describeInput()
		way.Claim = deadletter.ClaimsOwn
	}
	if canUnwrap && m.Bound {
		d.route = d.router.ForLabel(m.Label) // the letter's source type tells a replay that no rule applies
	}
	d.refuse(0, m.Payload, m.Fault, way)
}

// reportCounts adds the counts so far to the metrics. It runs whenever events are sent on, so that no component
// downstream shows more than its source has received, even while that waits in the middle of a large input.
func (d *decoding) reportCounts() {
	source := d.intake.component
	if d.intake.source.Spooled {
		d.tally.Received = 0 // they were counted on their way to the disk
	}
	if d.pipeline != nil {
		d.tally.Sent = d.passed.Received
		d.passed.MoveTo(&d.pipeline.Traffic)
		source.SentBytes.Add(d.bytes)
	}
	d.tally.MoveTo(&source.Traffic)
	for route, count := range d.matches {
		if count > 0 {
			d.router.Count(route, count)
		}
	}
	clear(d.matches)
	d.sizes.MoveTo(d.intake.sizes)
	d.bytes = 0
}

// finish sends the current input's last batches on.
func (d *decoding) finish() {
	// An idle worker must not keep its last input from being garbage-collected.
	d.event = event.Event{}
	d.sniffed = event.Event{}
	d.setInput(nil, routing.Undecided, false)
	d.worker.End()
}
