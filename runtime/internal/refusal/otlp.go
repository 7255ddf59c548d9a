package refusal

import (
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/otlpwire"
	"github.com/pipec-dev/pipec/runtime/value"
)

// OTLPTime reads the value of the time key, whose place in the spec is at.
func OTLPTime(w *driver.Output, e *event.Event, at string, v value.Value) (_ time.Time, ok bool) {
	t, ok := SplunkTime(w, e, at, v)
	if ok && !otlpwire.HasTime(t) {
		w.Reject(e, at+": OTLP has only the times after the start of 1970 and before 2262")
		return t, false
	}
	return t, ok
}
