package scrub_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/scrub"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestSentMetaLosesWhatTheRecordLost(t *testing.T) {
	const meta = `{"host":"db1","fields":{"token":"other","who":"kim","list":["db1"]},"path":"in"}`
	whole := new(value.Selection)
	for name, test := range map[string]struct {
		rules *scrub.Rules
		want  string
	}{
		"no rules": {nil, meta},
		"drop": {
			&scrub.Rules{Without: &value.Selection{Fields: map[string]*value.Selection{"server": whole, "token": whole}}},
			`{"fields":{"who":"kim"},"path":"in"}`,
		},
		"select": {
			&scrub.Rules{Only: &value.Selection{Fields: map[string]*value.Selection{"server": whole}}},
			`{"host":"db1","fields":{"token":"other","list":["db1"]},"path":"in"}`,
		},
	} {
		w := event.Workspace{Table: scan.NewTable(nil)}
		w.Limits = value.Limits{EventSize: 1 << 20, Depth: 16}
		entry := scrub.Entry{JSON: `{"server":"db1","user":"kim"}`, Rules: test.rules}
		record := entry.Record(&w)
		got := record.SentMeta(&w, meta)
		if got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
