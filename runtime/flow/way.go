package flow

import (
	"cmp"

	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scrub"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/value"
)

// summarizeKey is a key in the Origin.Place of a summary. It names the summarize step, if the pipeline has several.
const summarizeKey = "summarize"

// Reads marks the worker as a source's. describe tells how the current input arrived, for its dead letters.
func (w *Worker) Reads(describe func() deadletter.Way) {
	w.source = w.Component
	w.describeInput = describe
}

// wayOf describes how the current event entered the worker's component, so that a replay can send it there again.
func (w *Worker) wayOf(e *event.Event, record *scrub.Record) deadletter.Way {
	way := w.placeOf(e)
	if record.IsDecoded {
		// The record already has the fields from its header, and the header may show what scrubbing has removed.
		way.Header = ""
	}
	way.Entry = w.entry.ID
	way.Lacks = record.Lacks
	way.HadMatches = record.HadMatches
	way.IsCounted = w.entry.IsCounted || w.entry.IsExempt
	formatRestoresRaw := way.At == deadletter.AtSource && !record.IsDecoded
	switch {
	case e.Raw == "" || formatRestoresRaw:
		// There is no $raw to store.
	case e.Raw == record.Text:
		way.PayloadIsRecord = true
	case w.Component.Graph.KeepsRaw(w.Component.Name):
		way.Payload = record.Payload(&w.Workspace, e.Raw)
	default:
		way.LacksPayload = true
	}
	return way
}

// placeOf gives the part of a Way that says where the current event entered.
func (w *Worker) placeOf(e *event.Event) deadletter.Way {
	c := w.Component
	runsSteps := w.entries > 0 // the workers of sinks and feeds never call Enter
	hasSummarize := len(c.summarizers) > 0
	switch {
	case c == w.source:
		return w.describeInput()
	case !runsSteps && hasSummarize:
		return deadletter.Way{At: deadletter.AtOldSummary}
	case !runsSteps:
		return deadletter.Way{At: deadletter.AtSink}
	case hasSummarize && e.Origin.Source == c.Name:
		return deadletter.Way{At: deadletter.AtSummary, Step: w.summarizerOf(e.Origin)}
	}
	return deadletter.Way{At: deadletter.AtPipeline}
}

// placeOfSummaries gives the Origin.Place for the summaries of a step.
func (c *Component) placeOfSummaries(step state.StepID) string {
	if len(c.summarizers) < 2 {
		return ""
	}
	return event.Object(summarizeKey, step.Name())
}

// summarizerOf names the step that made a summary. It undoes placeOfSummaries.
func (w *Worker) summarizerOf(origin *event.Origin) string {
	if origin.Place == "" {
		return w.Component.summarizers[0].Name()
	}
	return w.Format(value.JSON(lex.Member(origin.Place, summarizeKey)))
}

// failAgain handles the new letter of a replayed record. If the record has failed where it entered, the letter goes
// only to the state folder's file, since the dead letters' sink has had it before. If the record has got further,
// failAgain reports false, and the caller treats the letter like any other.
func (w *Worker) failAgain(returned *Returned, letter *deadletter.Letter) (isHandled bool) {
	letter.Way.Arrived = returned.Way.Arrived
	letter.Way.MetaFields = returned.Way.MetaFields
	letter.Way.IsFinite = returned.Way.IsFinite
	letter.Way.LacksPayload = letter.Way.LacksPayload || returned.Way.LacksPayload
	isNews := returned.noteFailure(letter)
	if !returned.isAt(letter) {
		return false
	}
	letter.IsDecoded = letter.IsDecoded || returned.IsDecoded
	letter.Way.Lacks = cmp.Or(returned.Way.Lacks, letter.Way.Lacks)
	letter.Way.HadMatches = letter.Way.HadMatches || returned.Way.HadMatches
	if returned.IsDecoded {
		letter.Way.Payload = returned.Way.Payload
	}
	toFile := w.withheld
	if toFile == nil {
		toFile = w.letters
	}
	if isNews {
		toFile.Add(*letter)
	} else {
		toFile.Count(*letter)
	}
	if toFile.IsFull() {
		w.flush()
	}
	return true
}
