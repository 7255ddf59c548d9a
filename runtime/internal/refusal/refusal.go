// Package refusal has the rules by which sinks refuse an event before they send it. They are separate from the drivers
// so that pipec try and pipec test can apply them without linking the drivers. Each function reports false if the event
// has become a dead letter.
package refusal

import (
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/value"
)

// SplunkBody refuses a body that Splunk takes for no event.
func SplunkBody(w *driver.Output, e *event.Event, body value.Value) (ok bool) {
	if isBlank(w.Format(body)) {
		w.Reject(e, "the event is blank, and Splunk would refuse the whole request")
		return false
	}
	return true
}

func isBlank(text string) bool { return format.IsBlank(text) || text == "{}" || text == "[]" }

// SplunkTime reads the value of the time key, whose place in the spec is at.
func SplunkTime(w *driver.Output, e *event.Event, at string, v value.Value) (_ time.Time, ok bool) {
	t, isTime := instant.OfAnyUnit(&w.Context, v)
	if !isTime {
		w.Reject(e, at+": the time is neither RFC 3339 nor seconds, milliseconds, microseconds or nanoseconds since 1970")
		return t, false
	}
	if t.Unix() < 0 {
		w.Reject(e, at+": the time is out of range: it is before 1970")
		return t, false
	}
	return t, true
}

// SecOpsTime reads the value of the time key, whose place in the spec is at.
func SecOpsTime(w *driver.Output, e *event.Event, at string, v value.Value) (_ time.Time, ok bool) {
	t, isTime := instant.Of(&w.Context, v)
	if !isTime {
		w.Reject(e, at+": the time is neither RFC 3339 nor seconds since 1970")
	}
	return t, isTime
}

// KafkaTopic refuses a name that no topic can have, and those of Kafka's own topics.
func KafkaTopic(w *driver.Output, e *event.Event, name string) (ok bool) {
	if !isTopicName(name) {
		w.Reject(e, "the template gives no valid name for a Kafka topic")
		return false
	}
	return true
}

func isTopicName(name string) bool {
	const longest = 249
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return len(name) <= longest && strings.Trim(name, ".") != "" && strings.Trim(name, letters) == "" && !strings.HasPrefix(name, "__")
}
