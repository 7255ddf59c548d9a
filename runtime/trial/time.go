package trial

import (
	"encoding/json"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/refusal"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/template"
)

// evaluateTime gives the instant that the driver would read from its time key, in RFC 3339, or else null.
// It reports false if the event has become a dead letter.
func (s Sink) evaluateTime(w *driver.Output, expr *template.Expr, e *event.Event) (_ json.RawMessage, ok bool) {
	v, ok := w.Evaluate(expr, e)
	if !ok || v.IsNull() {
		return json.RawMessage("null"), ok
	}
	read := refusal.SplunkTime
	switch s.Driver {
	case "google_secops":
		read = refusal.SecOpsTime
	case "loki":
		read = refusal.LokiTime
	case "otlp":
		read = refusal.OTLPTime
	}
	at, ok := read(w, e, expr.At, v)
	if !ok {
		return nil, false
	}
	return lex.AppendQuoted(nil, at.UTC().Format(time.RFC3339Nano)), true
}
