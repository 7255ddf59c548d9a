package intake

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/lines"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/routing"
	"github.com/pipec-dev/pipec/runtime/value"
)

// addEntrances lets dead letters come back to the source, and to the pipeline that runs on its workers.
func (in *intake) addEntrances(g *flow.Graph) {
	g.KeepMeta(in.source.Name, in.source.Meta)
	account := g.Memory.Aside()
	var line batch.Turnstile
	entrance := func(letters []*flow.Returned, delivered *ack.Ack) bool {
		isOpen := in.door.TryAdd()
		if !isOpen {
			return false
		}
		defer in.leave()
		root := batch.New(batch.Lineage{Account: account, Order: event.Loose}, delivered.Retain())
		in.jobs <- &returns{letters: letters, root: root, ticket: line.Issue()}
		return true
	}
	g.AddEntrance(flow.Address{Component: in.source.Name, At: deadletter.AtSource}, entrance)
	if in.source.Pipeline != "" {
		g.AddEntrance(flow.Address{Component: in.source.Pipeline, At: deadletter.AtPipeline, Detail: in.source.Name}, entrance)
		g.AddEntrance(flow.Address{Component: in.source.Pipeline, At: deadletter.AtPipeline}, entrance)
	}
}

// leave is called by a goroutine that will send no more jobs. The last such call ends the workers.
func (in *intake) leave() {
	wasLast := in.door.Leave()
	if wasLast {
		close(in.jobs)
	}
}

// longestLabel keeps a sender from filling letters with its label. A longer one names no source type anyway.
const longestLabel = 256

// describeInput gives what a dead letter must keep of the current input, so that a replay can decode it in the same
// way.
func (d *decoding) describeInput() deadletter.Way {
	way := deadletter.Way{At: deadletter.AtSource, Header: d.header}
	if len(d.label) <= longestLabel {
		way.Label = d.label
	}
	_, isText := d.claimed.(lines.Format)
	if isText {
		way.Claim = deadletter.ClaimsText
	} else if d.claimed != nil {
		way.Claim = deadletter.ClaimsOwn
	}
	return way
}

// formatFor gives the Message's Format that describeInput has stored as a Claim.
func (in *intake) formatFor(claim deadletter.Claim) format.Format {
	claiming, hasOwn := in.source.Driver.(driver.Claiming)
	switch {
	case claim == deadletter.ClaimsText:
		return lines.Format{Whole: true}
	case claim == deadletter.ClaimsOwn && hasOwn:
		return claiming.MessageFormat()
	}
	return nil
}

// NoteHeader implements format.HeaderKeeper.
func (d *decoding) NoteHeader(preamble string) { d.header = preamble }

// dated gives f, or during a replay a format that completes times, such as a missing year, as it would have when the
// record first arrived.
func (d *decoding) dated(f format.Format) format.Format {
	if d.replay.arrived.IsZero() {
		return f
	}
	dating, isDating := f.(format.Dating)
	if isDating {
		return dating.At(d.replay.arrived)
	}
	return f
}

// replaying is what a worker needs for dead letters that come back.
type replaying struct {
	// pipeline runs the steps that follow the parsers. If the source has routing, it first sets source_type to tag.
	pipeline flow.Step
	tag      value.Value
	// arrived is when the current record first came. It is zero outside a replay.
	arrived time.Time
	// framer is kept from the last replayed row, since the next one most often has the same header. framed is its
	// format.
	framer format.Framer
	framed format.Format
}

func (d *decoding) prepareReplay(pipeline flow.Step) {
	d.replay.pipeline = pipeline
	if len(d.intake.source.Routing.Routes) == 0 {
		return
	}
	tagged := d.tagged(&d.replay.tag, pipeline)
	d.replay.pipeline = func(e *event.Event) {
		// The ocsf step has put the source type into unmapped, and it stays there.
		isMoved := d.worker.Field(e, "unmapped").Field("source_type") == d.replay.tag
		if d.replay.tag.Exists() && !isMoved {
			tagged(e)
		} else {
			pipeline(e)
		}
	}
}

// returns is a job that replays dead letters.
type returns struct {
	letters []*flow.Returned
	root    *batch.Batch
	ticket  batch.Ticket
}

func (r *returns) work(d *decoding) {
	d.worker.Begin(r.root, r.ticket)
	d.chunk = 0
	d.shift = 0
	// The counts tell what has become of each letter, so they stay in the decoding until the last one.
	d.worker.BeforeSending = nil
	unwrapping, canUnwrap := d.intake.source.Driver.(driver.Unwrapping)
	for _, letter := range r.letters {
		d.replay.arrived = letter.Way.Arrived
		letter.Pipeline = d.intake.source.Pipeline
		filtered := d.tally.Filtered + d.passed.Filtered
		for line, record := range letter.Records() {
			d.setInput(&letter.Origin, routing.Undecided, false)
			switch {
			case letter.Way.At == deadletter.AtPipeline:
				d.returnToPipeline(letter, line, record)
			case canUnwrap && letter.Way.Claim == deadletter.ClaimsOwn:
				d.returnToDriver(unwrapping, letter, record)
			default:
				d.returnToSource(letter, line, record)
			}
			d.worker.Release(d.mark)
		}
		if d.tally.Filtered+d.passed.Filtered > filtered {
			letter.NoteFiltered()
		}
		d.reportReplaced()
	}
	d.replay.arrived = time.Time{}
	clear(d.sizes[:]) // the records were counted when they first came
	d.worker.BeforeSending = d.reportCounts
	d.finish()
}

// returnToPipeline replays an event that failed in the steps after the parsers.
func (d *decoding) returnToPipeline(letter *flow.Returned, line int64, record string) {
	w, e := d.worker, &d.event
	isRefused := letter.RefuseIfLacking(&w.Workspace, d.intake.source.Scrub)
	if isRefused {
		return
	}
	isEvent := letter.Scan(&w.Workspace, e, line, record)
	if !isEvent {
		return
	}
	tag := ""
	if letter.SourceType != "" {
		tag = tagText(letter.SourceType)
	}
	d.replay.tag = value.JSON(tag)
	e.Type, _ = d.intake.component.Graph.SourceTypes.Known(letter.SourceType)
	before := w.Outcomes
	d.tally.Received++
	entry := w.Enter(e, tag, d.intake.source.Scrub)
	entry.IsExempt = letter.Way.IsCounted
	d.replay.pipeline(e)
	d.tally.Account(w.Outcomes - before)
}

// returnToDriver replays a letter that holds a request in the driver's own protocol.
func (d *decoding) returnToDriver(unwrapping driver.Unwrapping, letter *flow.Returned, request string) {
	messages := unwrapping.Unwrap(d.intake, d.intake.component.Limits, letter.Origin, request)
	if len(messages) == 0 {
		letter.Refuse("it holds no request with a record")
	}
	for _, message := range messages {
		message.Label = letter.Way.Label
		message.Bound = letter.SourceType != ""
		d.decodeMessage(&message)
	}
}

// returnToSource replays a record that could not be decoded, or that failed in a parser.
func (d *decoding) returnToSource(letter *flow.Returned, line int64, record string) {
	d.label = letter.Way.Label
	d.claimed = d.intake.formatFor(letter.Way.Claim)
	d.header = letter.Way.Header
	d.route = d.routeOf(letter)
	chosen := d.intake.formatOf(d.route, d.claimed)
	isRefused := d.route != routing.Undecided && letter.RefuseIfLacking(&d.worker.Workspace, d.entrances[d.route].rules)
	switch {
	case isRefused:
	case chosen == nil:
		d.discard(d.route, record, line)
	case letter.IsDecoded:
		d.returnDecoded(letter, line, record)
	default:
		before := d.tally.Received
		d.decodeAgain(chosen, line, record)
		if d.tally.Received == before {
			letter.Refuse("the source's format finds no record in it")
		}
	}
}

// routeOf gives the route of the source type that a letter had. The rules run again only if the letter has no source
// type that the spec still names, since scrubbing may have removed the fields that they look at.
func (d *decoding) routeOf(letter *flow.Returned) int {
	named := slices.IndexFunc(d.router.Routes, func(route routing.Route) bool { return route.SourceType == letter.SourceType })
	if letter.SourceType != "" && named >= 0 {
		return named
	}
	return d.router.Resolve(d.router.ForName(&d.worker.Context, letter.Origin.Meta), d.label)
}

// returnDecoded replays a letter that holds the decoded event in place of the record's text, as a scrubbed one does.
func (d *decoding) returnDecoded(letter *flow.Returned, line int64, record string) {
	w, e := d.worker, &d.event
	isEvent := letter.Scan(&w.Workspace, e, line, record)
	if !isEvent {
		return
	}
	route := d.route
	if route == routing.Undecided {
		route = d.byContent(e)
	}
	if d.router.Routes[route].Discard {
		d.discard(route, record, line)
		return
	}
	before := w.Outcomes
	d.admit(route, e, record)
	d.enter(route, e)
	w.Entry().AtSource = false // there is no raw record, so a new dead letter must hold the event too
	d.steps[route](e)
	d.tally.Account(w.Outcomes - before)
}

// decodeAgain reads a record under the header that it had.
func (d *decoding) decodeAgain(chosen format.Format, line int64, record string) {
	// A letter holds UTF-8, unless the spec lacked the input's encoding when the letter was made. Text with NULs is
	// likely UTF-16, whose lines were then split inside characters, so decoding it now would give nonsense.
	if !utf8.ValidString(record) && !charset.HasNUL(record) {
		record, _ = charset.Decode(d.intake.encodingOf(d.route), record)
	}
	_, d.isText = chosen.(format.Text)
	_, isJSON := chosen.(format.Objects)
	d.isSuspect = isSuspect(record, chosen)
	if d.header == "" || d.isText || isJSON {
		d.dated(chosen).Decode(record, line, d)
		return
	}
	framer := d.framerUnder(chosen, d.header)
	format.DecodeWith(framer, strings.TrimSuffix(record, "\n")+"\n", line, d)
}

// framerUnder gives a framer that has read a header.
func (d *decoding) framerUnder(f format.Format, header string) format.Framer {
	r := &d.replay
	if r.framed == f {
		known, isBetweenRecords := r.framer.Preamble()
		if known == header && isBetweenRecords {
			return r.framer
		}
	}
	r.framed = f
	r.framer = format.Resume(f.NewFramer(&d.worker.Workspace), header)
	return r.framer
}
