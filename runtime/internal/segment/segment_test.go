package segment

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/frame"
)

func FuzzAFrameThatParsesIsWrittenAlikeAgain(f *testing.F) {
	f.Add([]byte("\x09\x02in\x02{}\x02{}\x01\x07{\"n\":1}\x03raw\x00\x02\x02{}\x00"))
	f.Add([]byte("\x01\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, content []byte) {
		messages, ok := Parse(content)
		if !ok {
			return
		}
		var events []event.Event
		for _, m := range messages {
			events = append(events, event.Event{JSON: m.JSON, Raw: m.Raw, Line: m.Line, Origin: m.Origin})
		}
		written := Frame(nil, events, true, func(*event.Event) string { return "" })
		again, ok := Parse(written[frame.HeaderSize:])
		if size, isHeader := frame.ContentSize(written); !ok || !isHeader || int(size) != len(written)-frame.HeaderSize || !frame.IsIntact(written, written[frame.HeaderSize:]) || len(again) != len(messages) {
			t.Fatalf("%q became %q", content, written)
		}
		for i, got := range again {
			want := messages[i]
			got.Origin.Meta = want.Origin.Meta // nothing carries it
			if got.JSON != want.JSON || got.Raw != want.Raw || got.Line != want.Line || *got.Origin != *want.Origin {
				t.Fatalf("%+v from %+v became %+v from %+v", want, want.Origin, got, got.Origin)
			}
		}
	})
}
