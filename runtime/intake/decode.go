package intake

import (
	"cmp"

	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/routing"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/value"
)

// decoding is one worker of a source. It is the format.Output that decoders write to: it routes each record, and runs
// the steps of its route.
type decoding struct {
	worker *flow.Worker
	intake *intake
	router *routing.Router
	// pipeline is nil if the steps count as the source's.
	pipeline *flow.Component
	// steps has, for each route, all that happens to an event: the tag, the parser and the pipeline.
	steps []flow.Step
	// entrances has, for each route, what the dead letters of its events need.
	entrances []entrance
	// pieces has the parts of the current chunk that wait to be decoded.
	pieces []piece
	// annotator is nil for most sources.
	annotator driver.Annotator

	// These describe the current input. route is routing.Undecided if the rules must look at each record. isText says
	// that the format is a format.Text. label and raw are the Message's Label and Raw.
	origin *event.Origin
	route  int
	isText bool
	label  string
	raw    string
	// claimed is the Message's Format. header is the preamble under which the current rows are read.
	claimed format.Format
	header  string
	replay  replaying
	// A record's Shift is its distance from Origin.Start. In a stream, that is its address less chunk, the address of
	// the chunk's first byte. For a message, chunk is 0 and shift is used.
	chunk uintptr
	shift uint32
	// locator finds the Shift in a stream that is not in UTF-8, where addresses do not tell. It is nil otherwise.
	locator *locator
	// isSuspect says that the current text may have NULs or invalid bytes, so that each record must be checked.
	isSuspect bool
	// replaced counts the input's bytes that have become U+FFFD, and decodedBytes the memory of a parcel's decoded text.
	replaced, decodedBytes int

	// event is the one that decoders fill. sniffed is a line of text read as JSON, for the routing rules.
	event, sniffed event.Event
	// lastLabel and lastTag cache the last result of Router.TagForLabel.
	lastLabel string
	lastTag   value.Value
	// labelType is the number of lastTag.
	labelType event.TypeNumber
	// mark is where the Workspace goes back to after each record.
	mark event.Mark
	// These are counted for each input, and added to the metrics by reportCounts. tally counts the source's records, and
	// passed those of its pipeline. bytes is the size of the events that the pipeline got. matches has the number of
	// records for each route.
	tally, passed telemetry.Tally
	bytes         int64
	matches       []int64
	// sizes has the bytes of the records for each source type.
	sizes telemetry.TypeTally
	// stored finds the source types of the events that come back from a disk buffer or a Kafka topic.
	stored storedTypes
}

func newDecoding(in *intake, pipeline *flow.Component) *decoding {
	router := in.router
	d := &decoding{
		worker:    in.component.NewWorker(),
		intake:    in,
		router:    router,
		pipeline:  pipeline,
		entrances: in.entrances(),
		matches:   make([]int64, len(router.Routes)),
		stored:    newStoredTypes(in.component.Graph),
	}
	if in.source.NewAnnotator != nil {
		d.annotator = in.source.NewAnnotator(in)
	}
	d.worker.Reads(d.describeInput)
	d.worker.BeforeSending = d.reportCounts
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
		d.setLabel("")
		d.steps[router.Fallback] = d.labelled(d.tagged(&d.lastTag, afterParser))
	}
	for route, steps := range d.steps {
		d.steps[route] = in.traced(route, steps)
	}
	return d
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
	if d.annotator != nil {
		e.Origin = d.annotator.OriginOf(e)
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

// run counts an event, and gives it to the steps of its route.
func (d *decoding) run(route int, e *event.Event, raw string) {
	before := d.worker.Outcomes
	d.admit(route, e, raw)
	if d.intake.component.IsTapped() {
		d.offerToTaps(route, *e)
	}
	d.enter(route, e)
	d.steps[route](e)
	d.tally.Account(d.worker.Outcomes - before)
}

func (d *decoding) count(route int) {
	d.tally.Received++
	d.matches[route]++
	if d.origin.Receipt != nil {
		d.origin.Receipt.Decoded.Add(1)
	}
}

func (d *decoding) discard(route int, raw string, line int64) {
	d.intake.traceDiscard(route, d.origin, raw, line)
	d.count(route)
	d.sizes[event.DiscardedType] += int64(len(raw))
	d.tally.Filtered++
}

// refuse makes a dead letter of a record that could not be decoded.
func (d *decoding) refuse(line int64, raw, reason string, way deadletter.Way) {
	d.tally.Received++
	d.sizes[d.typeOfUndecodable()] += int64(len(raw))
	if d.origin.Receipt != nil {
		d.origin.Receipt.Undecodable.Add(1)
	}
	d.worker.RejectRecord(d.origin, line, d.undecoded(raw), way, reason)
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

// Filter implements format.Filterer.
func (d *decoding) Filter() {
	d.tally.Received++
	d.tally.Filtered++
	if d.origin.Receipt != nil {
		d.origin.Receipt.Decoded.Add(1)
	}
}
