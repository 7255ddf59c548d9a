package trial

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/template"
)

// This file repeats what single drivers refuse before they send. A trial does not link those, so that it builds quickly.

// evaluateTime gives the instant that the driver would read from its time key, in RFC 3339, or else null.
// It reports false if the event has become a dead letter.
func (s Sink) evaluateTime(w *driver.Output, expr *template.Expr, e *event.Event) (_ json.RawMessage, ok bool) {
	v, ok := w.Evaluate(expr, e)
	if !ok || v.IsNull() {
		return json.RawMessage("null"), ok
	}
	at, isTime := instant.Of(&w.Context, v)
	units := "seconds"
	if s.Driver != "google_secops" {
		at, isTime = instant.OfAnyUnit(&w.Context, v)
		isTime = isTime && at.Unix() >= 0
		units = "seconds, milliseconds, microseconds or nanoseconds"
	}
	if !isTime {
		w.Reject(e, expr.At+": the time is neither RFC 3339 nor "+units+" since 1970")
		return nil, false
	}
	return lex.AppendQuoted(nil, at.UTC().Format(time.RFC3339Nano)), true
}

// isBlank reports whether Splunk takes an event for none.
func isBlank(text string) bool { return format.IsBlank(text) || text == "{}" || text == "[]" }

var topicLetters = regexp.MustCompile(`^[A-Za-z0-9._-]+$`)

// isTopicName also refuses the names of Kafka's own topics.
func isTopicName(name string) bool {
	const longest = 249
	return len(name) <= longest && topicLetters.MatchString(name) && strings.Trim(name, ".") != "" && !strings.HasPrefix(name, "__")
}
