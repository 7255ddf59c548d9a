package hec

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

func FuzzAnEventScannedInItsEnvelopeIsAsIfScannedAlone(f *testing.F) {
	f.Add(`{"event":{"a":{"b":1},"c":"long enough for vectors"},"time":1.5}{"event":{"a":{"b":22},"c":"long enough for vectors"},"time":1.5}`)
	f.Add(`[{"host": "h", "event": {"c": "\u00e9", "a": 1, "a": {"b": []}}}, {"event": "text"}]`)
	f.Add(`{"event":{"a":[[[1]]]}} {"event":{"a":[[1]]}} {"event":{"a":[[[[[[[[1]]]]]]]]}}`)
	f.Add(`{"event":{"c":"an event that is larger than this test's limit of sixty-four bytes"}}{"event":null}`)
	limits, fields := driver.Limits{EventSize: 64, Depth: 3, RequestSize: 1 << 20}, scan.NewTable([]scan.Path{{"a", "b"}, {"c"}})
	f.Fuzz(func(t *testing.T, body string) {
		q := request{Source: &Source{eventSize: limits.EventSize}, scratch: newScratch(envelopeFields(fields), limits)}
		q.server.Intake = readsNothing{}
		answer := q.addEnvelopes(body)
		alone := event.Workspace{Table: fields, Context: value.Context{Limits: value.Limits{Depth: limits.Depth}}}
		for i, m := range q.messages {
			if isRest := answer.InvalidEvent != nil && *answer.InvalidEvent == i; isRest != (m.Fault != "") {
				t.Fatalf("%q: the reply %+v does not fit %+v", body, answer, m)
			} else if isRest || m.Format != nil {
				continue
			}
			var e event.Event
			_, err := alone.Scan(&e, m.Payload)
			isWithinLimits := err == nil && len(m.Payload) <= limits.EventSize
			if !json.Valid([]byte(m.Payload)) || m.Spans != nil && (!isWithinLimits || e.JSON != m.Payload || !slices.Equal(e.Spans, m.Spans)) {
				t.Fatalf("%q: %q has the spans %v, and alone %v (%v)", body, m.Payload, m.Spans, e.Spans, err)
			}
		}
	})
}

// readsNothing is the Intake of a spec that reads none of the driver's fields.
type readsNothing struct{ driver.Intake }

func (readsNothing) ReadsAny() bool { return false }
