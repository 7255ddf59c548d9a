// Package formattest reads text through a format as the core does, and checks what every format promises.
package formattest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

var fields = scan.NewTable([]scan.Path{{"a"}, {"a", "b"}, {"b"}, {"_path"}, {"message"}, {"bytes"}})

func newWorkspace() *event.Workspace {
	return &event.Workspace{Table: fields, Context: value.Context{Limits: value.Limits{EventSize: 1 << 20, Depth: 32}}}
}

type output struct {
	t         *testing.T
	workspace *event.Workspace
	event     event.Event
	records   []string
}

func (o *output) Workspace() *event.Workspace { return o.workspace }

func (o *output) Event() *event.Event { return &o.event }

func (o *output) Accept(_ string, line int64) {
	o.workspace.WriteLine(&o.event)
	var fresh event.Event
	_, err := o.workspace.Scan(&fresh, o.event.JSON)
	if err != nil || fresh.JSON != o.event.JSON || !slices.Equal(fresh.Spans, o.event.Spans) {
		o.t.Fatalf("%q is not in an event's form: spans %v, fresh %v (%v)", o.event.JSON, o.event.Spans, fresh.Spans, err)
	}
	o.records = append(o.records, fmt.Sprintf("%d %s", line, o.event.JSON))
	o.workspace.Release(event.Mark{})
}

func (o *output) Reject(_ string, line int64, _ string) {
	o.records = append(o.records, fmt.Sprintf("%d rejected", line))
	o.workspace.Release(event.Mark{})
}

// Read gives "LINE JSON" or "LINE rejected" for each record. It requires the same whether the text comes
// at once or in random parts, with restarts between them.
func Read(t *testing.T, f format.Format, text string) []string {
	t.Helper()
	whole := ReadAtOnce(t, f, text)
	random := rand.New(rand.NewPCG(uint64(len(text)), 0))
	parts := read(t, f, text, func() int { return 1 + random.IntN(20) })
	if !slices.Equal(parts, whole) {
		t.Fatalf("%q\nat once:  %q\nin parts: %q", text, whole, parts)
	}
	return whole
}

// ReadAtOnce is Read for text that comes whole. It requires each event to be valid, with the right spans.
func ReadAtOnce(t *testing.T, f format.Format, text string) []string {
	return read(t, f, text, func() int { return len(text) })
}

func read(t *testing.T, f format.Format, text string, size func() int) []string {
	out := &output{t: t, workspace: newWorkspace()}
	framer, line := f.NewFramer(newWorkspace()), int64(1)
	for start, end, supply := 0, 0, format.Flowing; supply != format.Ended; {
		end = min(end+size(), len(text))
		if end == len(text) {
			supply = format.Ended
		}
		for n := -1; n != 0; start += n {
			var decoder format.Decoder
			n, decoder = framer.Cut(text[start:end], supply)
			if decoder != nil {
				decoder.Decode(text[start:start+n], line, out)
			}
			line += int64(strings.Count(text[start:start+n], "\n"))
		}
		if preamble, resumable := framer.Preamble(); resumable && end%3 == 0 {
			framer = format.Resume(f.NewFramer(newWorkspace()), preamble)
		}
	}
	return out.records
}

// Expect requires these records of a text.
func Expect(t *testing.T, f format.Format, text string, want ...string) {
	t.Helper()
	if got := Read(t, f, text); !slices.Equal(got, want) {
		t.Errorf("%q\n got %q\nwant %q", text, got, want)
	}
}
