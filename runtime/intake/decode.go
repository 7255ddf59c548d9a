package intake

import (
	"cmp"
	"strings"
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/routing"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/value"
)

// decoding is one worker of a source. As a format.Output it routes each record, and runs its steps.
type decoding struct {
	worker *flow.Worker
	intake *intake
	router *routing.Router
	// pipeline is nil if the steps count as the source's.
	pipeline *flow.Component
	// steps has, for each route, all that happens to an event: the tag, the parser and the pipeline.
	steps     []flow.Step
	entrances []entrance
	pieces    []piece
	// pods is nil unless the source ReadsPods.
	pods *podLogs

	// These describe the input in hand. isText says that its events only wrap its lines.
	origin     *event.Origin
	route      int
	isText     bool
	label, raw string
	// claimed is the format that its transport says it has, and header the preamble of its rows.
	claimed format.Format
	header  string
	replay  replaying
	// chunk is where a stream's bytes start in memory, or 0 for a message, which has its own shift.
	chunk uintptr
	shift uint32
	// locator takes the place of chunk where the stream is decoded. It is nil otherwise.
	locator *locator
	// isSuspect says that the text in hand may have NULs or invalid bytes.
	isSuspect bool
	// replaced counts the input's bytes that have become U+FFFD, and decodedBytes the memory of a parcel's decoded text.
	replaced, decodedBytes int

	event, sniffed event.Event
	// lastLabel and lastTag spare most look-ups of a label.
	lastLabel string
	lastTag   value.Value
	// mark is where the Workspace goes back to after each record.
	mark event.Mark
	// tally and bytes are the source's, passed those of its pipeline, and matches those of its routes.
	tally, passed telemetry.Tally
	bytes         int64
	matches       []int64
	// sizes has the bytes of each route's records, and labelCosts those of the records that keep their label.
	sizes      []int64
	labelCosts telemetry.CostTally
	// size is that of the record in hand.
	size int
}

func newDecoding(in *intake, pipeline *flow.Component) *decoding {
	router := in.router
	d := &decoding{
		worker:     in.component.NewWorker(),
		intake:     in,
		router:     router,
		pipeline:   pipeline,
		entrances:  in.entrances(),
		lastTag:    router.TagForLabel(""),
		matches:    make([]int64, len(router.Routes)),
		sizes:      make([]int64, len(router.Routes)),
		labelCosts: telemetry.CostTally{Total: router.Costs},
	}
	if in.source.ReadsPods {
		d.pods = &podLogs{byStream: map[string]*event.Origin{}, readsStream: in.Reads("stream")}
	}
	d.worker.Reads(d.describeInput)
	afterParser := d.writingLines(d.pipelineStep(), in.source.TakesLines)
	d.prepareReplay(afterParser)
	byType := map[string]flow.Step{"": afterParser}
	for _, route := range router.Routes {
		if byType[route.SourceType] == nil {
			byType[route.SourceType] = d.routeStep(route, afterParser)
		}
		d.steps = append(d.steps, byType[route.SourceType])
	}
	if router.Routes[router.Fallback].KeepsLabel {
		d.steps[router.Fallback] = d.labelled(d.tagged(&d.lastTag, afterParser))
	}
	for route, steps := range d.steps {
		d.steps[route] = in.traced(route, steps)
	}
	return d
}

func (d *decoding) routeStep(route routing.Route, next flow.Step) flow.Step {
	tag := routing.TagOf(route.SourceType)
	step := d.tagged(&tag, next)
	if route.Parser == nil {
		return step
	}
	if route.MovesTag {
		step = next
	}
	if route.MovesSomeTags {
		step = d.unlessOCSF(step, next)
	}
	// The parser can read the tag, and cannot lose it.
	return d.tagged(&tag, d.writingLines(route.Parser(d.worker, d.afterParser(step)), route.TakesLines))
}

// unlessOCSF lets the events that an ocsf step has made go around the step that tags, since OCSF has no source_type.
func (d *decoding) unlessOCSF(tagged, next flow.Step) flow.Step {
	w := d.worker
	return func(e *event.Event) {
		isOCSF := !e.IsLine() && !e.Get(d.router.Tag).Exists() &&
			w.Field(e, "class_uid").Exists() && w.Field(e, "unmapped").Field("source_type").Exists()
		if isOCSF {
			next(e)
		} else {
			tagged(e)
		}
	}
}

// writingLines gives a step only events whose JSON is written, unless it takes lines.
func (d *decoding) writingLines(step flow.Step, takesLines bool) flow.Step {
	if takesLines {
		return step
	}
	w := d.worker
	return func(e *event.Event) {
		if e.IsLine() {
			w.WriteLine(e)
		}
		step(e)
	}
}

// pipelineStep makes the steps after the parsers, which count as another component's.
func (d *decoding) pipelineStep() flow.Step {
	w, source := d.worker, d.intake.component
	if d.pipeline == nil {
		return d.intake.source.Steps(w)
	}
	source.Precede(d.pipeline)
	d.pipeline.Decodes = true
	w.Component = d.pipeline
	step := d.intake.source.Steps(w)
	w.Component = source
	return func(e *event.Event) {
		before := w.Outcomes
		d.passed.Received++
		d.bytes += int64(w.Size(e))
		w.Component = d.pipeline
		step(e)
		w.Component = source
		d.passed.Account(w.Outcomes - before)
		w.Outcomes = before + 1
	}
}

func (d *decoding) tagged(tag *value.Value, next flow.Step) flow.Step {
	w, field := d.worker, d.router.Tag
	const tagSlot event.Slot = 0
	draft := w.NewUnlimitedDraft([]scan.Path{{"source_type"}})
	return func(e *event.Event) {
		switch {
		case e.IsLine():
			w.TagLine(*tag)
		case !e.Get(field).Exists():
			w.AddTag(e, field, *tag)
		case e.Get(field) != *tag:
			draft.Begin(e)
			draft.Put(tagSlot, *tag)
			draft.Write()
		}
		next(e)
	}
}

func (d *decoding) labelled(next flow.Step) flow.Step {
	return func(e *event.Event) {
		if d.label != d.lastLabel {
			d.lastLabel = strings.Clone(d.label)
			d.lastTag = d.router.TagForLabel(d.label)
		}
		tag := d.worker.Encode(d.lastTag)
		d.worker.Entry().Tag = tag
		d.labelCosts.Add(tag, d.size)
		next(e)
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

func (d *decoding) decodePieces(chunk *batch.Batch, ticket batch.Ticket, f format.Format, encoding charset.Encoding) {
	d.worker.Begin(chunk, ticket)
	d.chunk = addressOf(lex.View(chunk.Chunk))
	for _, p := range d.pieces {
		d.header = p.header
		if reason, isFragment := p.decoder.(format.Rejection); isFragment {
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

// refuseFragment makes a dead letter of a piece that no rule may take.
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
		d.route = routing.Undecided
		d.refuse(0, m.Payload, m.Fault, deadletter.Way{At: deadletter.AtSource, IsCut: true})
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
	if objects, isJSON := chosen.(format.Objects); isJSON && m.Spans != nil && objects.IsPlain() {
		d.worker.Resume(&d.event, m.Payload, m.Spans)
		d.Accept(m.Payload, max(m.Line, 1))
		return
	}
	chosen.Decode(text, max(m.Line, 1), d)
}

// finish counts the input in hand, and ends it.
func (d *decoding) finish() {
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
			d.router.CountBytes(route, d.sizes[route])
		}
	}
	clear(d.matches)
	clear(d.sizes)
	d.labelCosts.Flush()
	d.bytes = 0
	// An idle worker must not keep its last input from the collector.
	d.event, d.sniffed = event.Event{}, event.Event{}
	d.setInput(nil, routing.Undecided, false)
	d.worker.End()
}

func (d *decoding) Workspace() *event.Workspace { return &d.worker.Workspace }

func (d *decoding) Event() *event.Event { return &d.event }

func (d *decoding) Accept(raw string, line int64) {
	e := &d.event
	if d.isSuspect && !isScannedAsItCame(e, raw) {
		d.acceptSuspect(raw, line)
		return
	}
	e.SetRaw(cmp.Or(d.raw, raw))
	e.Origin = d.origin
	if d.pods != nil && d.pods.readsStream {
		e.Origin = d.pods.originOf(e)
	}
	e.Line = line
	e.Shift = d.shiftOf(raw)
	if d.route != routing.Undecided {
		d.run(d.route, e, raw)
	} else {
		d.runByContent(e, raw)
	}
	d.worker.Release(d.mark)
}

// shiftOf gives the Shift of a record that is a part of the text in hand.
func (d *decoding) shiftOf(raw string) uint32 {
	if d.chunk != 0 {
		return uint32(addressOf(raw) - d.chunk)
	}
	return d.shiftOutsideChunk(raw)
}

// shiftOutsideChunk is apart so that shiftOf is inlined.
func (d *decoding) shiftOutsideChunk(raw string) uint32 {
	if d.locator != nil {
		return d.locator.shiftOf(raw)
	}
	return d.shift
}

// AcceptCopy implements format.CopyTaker.
func (d *decoding) AcceptCopy(raw, start string, line int64) {
	chunk, locator, shift := d.chunk, d.locator, d.shift
	d.shift = d.shiftOf(start)
	d.chunk = 0
	d.locator = nil
	d.Accept(raw, line)
	d.chunk = chunk
	d.locator = locator
	d.shift = shift
}

func addressOf(text string) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(text))) }

func (d *decoding) runByContent(e *event.Event, raw string) {
	route := d.byContent(e)
	isDiverted := d.divert(route, raw, e.Line)
	if !isDiverted {
		d.run(route, e, raw)
	}
}

func (d *decoding) run(route int, e *event.Event, raw string) {
	before := d.worker.Outcomes
	d.count(route, raw)
	if d.intake.component.IsTapped() {
		d.offerToTaps(*e)
	}
	d.enter(route, e)
	d.steps[route](e)
	d.tally.Account(d.worker.Outcomes - before)
}

func (d *decoding) count(route int, raw string) {
	d.tally.Received++
	d.matches[route]++
	d.size = len(raw)
	d.sizes[route] += int64(len(raw))
	if d.origin.Receipt != nil {
		d.origin.Receipt.Decoded.Add(1)
	}
}

func (d *decoding) discard(route int, raw string, line int64) {
	d.intake.traceDiscard(route, d.origin, raw, line)
	d.count(route, raw)
	d.tally.Filtered++
}

// refuse makes a dead letter of what is no event.
func (d *decoding) refuse(line int64, raw, reason string, way deadletter.Way) {
	d.tally.Received++
	if d.origin.Receipt != nil {
		d.origin.Receipt.Undecodable.Add(1)
	}
	d.worker.RejectRecord(d.origin, line, d.undecoded(raw), way, reason)
}

// byContent lets the rules look into a line of text too, if that is JSON.
func (d *decoding) byContent(e *event.Event) int {
	if d.isText {
		e = d.sniff(e)
	}
	return d.router.Resolve(d.router.ByContent(&d.worker.Context, e), d.label)
}

// sniff gives the event that a line of text would be as JSON, or an empty one.
func (d *decoding) sniff(line *event.Event) *event.Event {
	d.sniffed = *line
	e := &d.sniffed
	if d.intake.wrapsLines && !line.IsLine() {
		message, hasMessage := d.worker.Text(line.This().Field("message"))
		if hasMessage {
			e.Raw = message
		}
	}
	if strings.HasPrefix(e.Raw, "{") {
		if _, err := d.worker.Scan(e, e.Raw); err == nil {
			return e
		}
	}
	d.worker.AdoptUnlocated(e, "{}")
	return e
}

func (d *decoding) Reject(raw string, line int64, reason string) {
	isRescued := false
	if d.isSuspect && charset.HasNUL(raw) {
		reason = format.HasNUL // no other format could read it either
	} else {
		isRescued = d.rescue(raw, line)
	}
	if !isRescued {
		d.refuse(line, raw, reason, d.describeInput())
	}
	d.worker.Release(d.mark)
}

// divert handles a record whose route discards it, or reads it in another format. It reports whether it did.
func (d *decoding) divert(index int, raw string, line int64) bool {
	route := &d.router.Routes[index]
	switch {
	case route.Discard:
		d.discard(index, raw, line)
	case route.Format != nil:
		outer, header := d.mark, d.header
		d.header = ""
		d.route = index
		d.mark = d.worker.Mark()
		d.dated(route.Format).Decode(raw, line, d)
		d.header = header
		d.route = routing.Undecided
		d.mark = outer
	default:
		return false
	}
	return true
}

// rescue lets the rules see a record that the source's format could not read, since its text may belong
// to another format. The default never discards one: a rule might have taken it, had it been whole.
func (d *decoding) rescue(raw string, line int64) bool {
	if d.route != routing.Undecided || raw == "" || len(raw) > d.worker.Limits.EventSize {
		return false
	}
	e := &d.event
	d.worker.AdoptUnlocated(e, "{}")
	e.Raw = raw
	e.Origin = d.origin
	e.Line = line
	route := d.byContent(e)
	if route == d.router.Fallback && d.router.Routes[route].Discard {
		return false
	}
	return d.divert(route, raw, line)
}
