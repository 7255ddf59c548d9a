package csv_test

import (
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/csv"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestAQuietFileOfOneColumnStopsWaitingForAWiderHeader(t *testing.T) {
	for text, wantHeader := range map[string]string{
		"ip\n192.0.2.1\n":      "ip\n",
		"ip\n":                 "",
		"Assets\nMarch\na,b\n": "", // a title and a header, whose rows are still to come
	} {
		w := &event.Workspace{Table: scan.NewTable(nil), Context: value.Context{Limits: value.Limits{EventSize: 1 << 20}}}
		framer, canWait := csv.Format{}.NewFramer(w).(format.Holding)
		if !canWait {
			t.Fatal("the framer has no timeout")
		}
		for _, now := range []time.Time{time.Now(), time.Now().Add(time.Second)} {
			framer.Expire(now)
			n, _ := framer.Cut(text, format.Paused)
			if n > 0 {
				t.Errorf("%q: %d bytes were taken before the timeout", text, n)
			}
		}
		framer.Expire(time.Now().Add(time.Minute))
		n, _ := framer.Cut(text, format.Paused)
		if text[:n] != wantHeader || !framer.Due().IsZero() {
			t.Errorf("%q: the header is %q, and the framer waits until %v", text, text[:n], framer.Due())
		}
	}
}
