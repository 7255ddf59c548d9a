package try

import (
	"bufio"
	"encoding/json"
	"io"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/trace"
	"github.com/pipec-dev/pipec/runtime/step/detect"
)

// jsonLine is a line of WriteJSON. It has a Sink, a DeadLetter or a Trace.
type jsonLine struct {
	Sink       string                     `json:"sink,omitempty"`
	Event      json.RawMessage            `json:"event,omitempty"`
	Keys       map[string]json.RawMessage `json:"keys,omitempty"`
	DeadLetter json.RawMessage            `json:"dead_letter,omitempty"`
	Trace      *jsonStep                  `json:"trace,omitempty"`
}

// jsonStep is an event at a step, or a record at the routing.
type jsonStep struct {
	Line       int64  `json:"line,omitempty"`
	At         string `json:"at"`
	In         string `json:"in"`
	Step       string `json:"step"`
	SourceType string `json:"source_type,omitempty"`
	// Event is as it came to the step.
	Event    json.RawMessage            `json:"event,omitempty"`
	Operands map[string]json.RawMessage `json:"operands,omitempty"`
	Locals   map[string]json.RawMessage `json:"locals,omitempty"`
	Rules    []detect.Verdict           `json:"rules,omitempty"`
	Changes  []jsonChange               `json:"changes,omitempty"`
	Branch   string                     `json:"branch,omitempty"`
	Loss     string                     `json:"end,omitempty"`
}

type jsonChange struct {
	Field string          `json:"field"`
	Old   json.RawMessage `json:"old,omitempty"`
	New   json.RawMessage `json:"new,omitempty"`
}

// WriteJSON writes a line for each event that a sink gets, each dead letter and each step of a trace.
func (r *Report) WriteJSON(w io.Writer) error {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, each := range r.records {
		lines := resultLines(each.results)
		if r.isTraced && each.start != nil {
			lines = r.traceLines(each.start, each.line)
		}
		for _, line := range lines {
			err := encoder.Encode(line)
			if err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

func resultLines(came results) (lines []jsonLine) {
	for _, output := range came.outputs {
		lines = append(lines, jsonLine{Sink: output.Sink, Event: output.Event, Keys: output.Keys})
	}
	for _, l := range came.letters {
		lines = append(lines, jsonLine{DeadLetter: json.RawMessage(l.json)})
	}
	return lines
}

func (r *Report) traceLines(visit *trace.Visit, line int64) []jsonLine {
	step := &jsonStep{
		Line: line, At: visit.Where(), In: visit.Owner, Step: visit.Title(), Event: json.RawMessage(visit.Event),
		Operands: jsonValues(visit.Operands), Locals: jsonValues(visit.Locals), Rules: visit.Rules, Branch: visit.Branch, Loss: r.lossAt(visit),
	}
	if visit.Arrival != nil {
		step.In = visit.Arrival.Source
		step.SourceType = visit.Arrival.SourceType
	}
	for _, change := range changesBy(visit) {
		step.Changes = append(step.Changes, jsonChange{change.Field, json.RawMessage(change.Old), json.RawMessage(change.New)})
	}
	lines := append([]jsonLine{{Trace: step}}, resultLines(*r.resultsAt(visit))...)
	for _, next := range visit.Next {
		lines = append(lines, r.traceLines(next, line)...)
	}
	return lines
}

// changesBy gives what a step has done to its event. It gives nil for an unroll or a sigma, which make several events,
// each with its own changes.
func changesBy(visit *trace.Visit) []trace.Change {
	if len(visit.Next) == 0 || model.Multiplies(visit.Step) {
		return nil
	}
	return visit.Next[0].Changes()
}

// jsonValues gives the values that are not absent, by their names.
func jsonValues(values []trace.Value) map[string]json.RawMessage {
	byName := map[string]json.RawMessage{}
	for _, value := range values {
		if value.JSON != "" {
			byName[value.Name] = json.RawMessage(value.JSON)
		}
	}
	return byName
}
