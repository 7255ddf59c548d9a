package refusal

import (
	"math"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/value"
)

// LokiTime reads the value of the time key, whose place in the spec is at. Loki counts nanoseconds in 64 bits.
func LokiTime(w *driver.Output, e *event.Event, at string, v value.Value) (_ time.Time, ok bool) {
	t, ok := SplunkTime(w, e, at, v)
	if ok && t.After(time.Unix(0, math.MaxInt64)) {
		w.Reject(e, at+": the time is out of range: it is too far in the future for Loki")
		return t, false
	}
	return t, ok
}

// LokiLabel refuses a label's text if it is over Loki's default max_label_value_length.
func LokiLabel(w *driver.Output, e *event.Event, name, text string) (ok bool) {
	const longest = 2048
	if len(text) > longest {
		w.Reject(e, "the label "+name+" is longer than 2048 bytes")
		return false
	}
	return true
}

// LokiLabelCount refuses an event that has no label with a value.
func LokiLabelCount(w *driver.Output, e *event.Event, count int) (ok bool) {
	if count == 0 {
		w.Reject(e, "every label is null or empty, and Loki needs one")
	}
	return count > 0
}

// LokiTenant refuses a name that no tenant can have.
func LokiTenant(w *driver.Output, e *event.Event, name string) (ok bool) {
	problem := setting.TenantProblem(name)
	if problem != "" {
		w.Reject(e, "the name that the template gives the tenant "+problem)
	}
	return problem == ""
}
