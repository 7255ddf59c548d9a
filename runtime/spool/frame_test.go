package spool

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
)

func FuzzAFrameThatParsesIsWrittenAlikeAgain(f *testing.F) {
	f.Add([]byte("\x09\x02in\x02{}\x02{}\x01\x07{\"n\":1}\x03raw\x00\x02\x02{}\x00"))
	f.Add([]byte("\x01\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, content []byte) {
		messages, ok := parseContent(content)
		if !ok {
			return
		}
		var events []event.Event
		for _, m := range messages {
			events = append(events, event.Event{JSON: m.Payload, Raw: m.Raw, Line: m.Line, Origin: m.Origin})
		}
		frame := appendFrame(nil, events, &driver.Carry{Raw: true}, new(event.Workspace))
		again, ok := parseContent(frame[headerSize:])
		if size, isHeader := contentSize(frame); !ok || !isHeader || int(size) != len(frame)-headerSize || !isIntact(frame, frame[headerSize:]) || len(again) != len(messages) {
			t.Fatalf("%q became %q", content, frame)
		}
		for i, got := range again {
			want := messages[i]
			got.Origin.Meta = want.Origin.Meta // nothing carries it
			if got.Payload != want.Payload || got.Raw != want.Raw || got.Line != want.Line || *got.Origin != *want.Origin {
				t.Fatalf("%+v from %+v became %+v from %+v", want, want.Origin, got, got.Origin)
			}
		}
	})
}
