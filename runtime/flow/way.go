package flow

import (
	"cmp"
	"strings"

	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scrub"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/value"
)

// summarizeKey is in the Place of a summary whose pipeline has several such steps, and tells which made it.
const summarizeKey = "summarize"

// Reads makes the worker a source's. describe gives the way in which the input in hand came.
func (w *Worker) Reads(describe func() deadletter.Way) {
	w.source = w.Component
	w.describeInput = describe
}

// wayOf gives the way in which the event in hand entered the worker's component.
func (w *Worker) wayOf(e *event.Event, record *scrub.Record) deadletter.Way {
	var way deadletter.Way
	switch c := w.Component; {
	case c == w.source:
		way = w.describeInput()
		// A scrubbed event has all that its header gave, and the header may show what scrubbing has taken.
		if way.Header != "" && w.entry.AtSource && strings.HasPrefix(w.entry.Raw, "{") && record.Text != w.entry.Raw {
			way.Header = ""
			record.IsDecoded = true
		}
	case w.entries == 0 && len(c.summarizers) > 0:
		way.At = deadletter.AtOldSummary
	case w.entries == 0:
		way.At = deadletter.AtSink
	case e.Origin.Source == c.Name && len(c.summarizers) > 0:
		way.At = deadletter.AtSummary
		way.Step = w.summarizerOf(e.Origin)
	default:
		way.At = deadletter.AtPipeline
	}
	way.Entry = w.entry.ID
	way.Lacks = record.Lacks
	way.HadMatches = record.HadMatches
	way.IsCounted = w.entry.IsCounted || w.entry.IsExempt
	switch {
	case e.Raw == "" || way.At == deadletter.AtSource && !record.IsDecoded:
	case e.Raw == record.Text:
		way.PayloadIsRecord = true
	case w.Component.Graph.KeepsRaw(w.Component.Name):
		way.Payload = record.Payload(&w.Workspace, e.Raw)
	default:
		way.LacksPayload = true
	}
	return way
}

func (c *Component) placeOfSummaries(step state.StepID) string {
	if len(c.summarizers) < 2 {
		return ""
	}
	return event.Object(summarizeKey, step.Name())
}

func (w *Worker) summarizerOf(origin *event.Origin) string {
	if origin.Place == "" {
		return w.Component.summarizers[0].Name()
	}
	return w.Format(value.JSON(lex.Member(origin.Place, summarizeKey)))
}

// failAgain takes the letter of a record that a replay has sent. It reports false if that is to be an ordinary
// letter, since the record has got further this time.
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
