package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"os"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/refusal"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Output is a line of stdout: what a sink would send for one event.
type Output struct {
	Sink string `json:"sink"`
	// Event is the value of the sink's body, or the event if it has none.
	Event json.RawMessage `json:"event"`
	// Received is the event that the body was made from. A sink without a body leaves it out.
	Received json.RawMessage `json:"received,omitempty"`
	// Keys has the value of each of the sink's Keys, by its name.
	Keys map[string]json.RawMessage `json:"keys,omitempty"`
	// After is the ID of the event's last Note, or 0.
	After int64 `json:"after,omitempty"`
}

// Sink is a driver.Sink that prints an Output for each event. It evaluates what the real one would, so the
// same events become dead letters.
type Sink struct {
	driver.Confirmed
	// Name is the sink's name. Driver names the real driver, whose rules for refusing an event apply.
	Name, Driver string
	Body         *template.Expr
	Keys         []Key
}

// Key is a key of a sink whose value depends on the event, such as "index" or "headers.tenant".
// It has either an Expr or a Template.
type Key struct {
	Name     string
	Expr     *template.Expr
	Template template.Template
}

// Open implements driver.Sink.
func (Sink) Open(*driver.Host) error { return nil }

// Connect implements driver.Sink.
func (s Sink) Connect(w *driver.Output) driver.Writer {
	return func(_ context.Context, events []event.Event) error {
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		for i := range events {
			output, ok := s.output(w, &events[i])
			if !ok {
				continue
			}
			err := encoder.Encode(output)
			if err != nil {
				return driver.Fatal{Cause: err}
			}
		}
		_, err := os.Stdout.Write(text.Bytes())
		return driver.FatalUnlessShortage(err)
	}
}

// output evaluates the sink's body and keys for an event. It reports false if the event has become a dead letter.
func (s Sink) output(w *driver.Output, e *event.Event) (_ Output, ok bool) {
	defer w.Release(w.Mark())
	body, ok := w.Body(s.Body, e)
	if ok && s.Driver == "splunk_hec" {
		ok = refusal.SplunkBody(w, e, body)
	}
	if !ok {
		return Output{}, false
	}
	output := Output{Sink: s.Name, Event: body.AppendJSON(nil), Keys: map[string]json.RawMessage{}, After: e.Origin.Offset}
	if s.Body != nil {
		output.Received = json.RawMessage(e.JSON)
	}
	for _, key := range s.Keys {
		output.Keys[key.Name], ok = s.evaluate(w, key, e)
		if !ok {
			return Output{}, false
		}
	}
	if s.Driver == "loki" {
		return output, refusal.LokiLabelCount(w, e, output.labelCount())
	}
	return output, true
}

func (s Sink) evaluate(w *driver.Output, key Key, e *event.Event) (_ json.RawMessage, ok bool) {
	if key.Name == "time" {
		return s.evaluateTime(w, key.Expr, e)
	}
	if key.Expr != nil {
		v, ok := w.Evaluate(key.Expr, e)
		if ok && !v.IsNull() {
			ok = s.acceptsName(w, key, e, w.Format(v))
		}
		return v.AppendJSON(nil), ok
	}
	escape := template.AppendVerbatim
	if key.Name == "path" || key.Name == "prefix" {
		escape = template.AppendSegment
	}
	text, ok := w.Fill(nil, key.Template, e, escape)
	if ok && s.Driver == "kafka" {
		ok = refusal.KafkaTopic(w, e, string(text))
	}
	if ok {
		ok = s.acceptsName(w, key, e, string(text))
	}
	return lex.AppendQuoted(nil, string(text)), ok
}
