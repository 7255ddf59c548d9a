package syslog

import (
	"slices"
	"testing"
)

const testLimit = 40

// messagesIn gives what is neither cut short nor too large, when a stream comes in parts of this size.
func messagesIn(stream string, size int) (messages []string) {
	f := framer{limit: testLimit, emit: func(text, fault string) {
		if fault == "" && len(text) <= testLimit {
			messages = append(messages, text)
		}
	}}
	rest := ""
	for part := range slices.Chunk([]byte(stream), size) {
		rest += string(part)
		rest = rest[f.cut(rest):]
	}
	f.finish(rest, true)
	return messages
}

func FuzzFramingDoesNotDependOnHowAStreamIsSplit(f *testing.F) {
	f.Add("<1>a\n8 <2>b\nc d<3>e\x00\r\n<4>f", uint8(0))
	f.Add("50 <1>an announced message that is over the limit, by far\n<2>next\n9 <3>cut", uint8(6))
	f.Fuzz(func(t *testing.T, stream string, size uint8) {
		if whole, parts := messagesIn(stream, len(stream)+1), messagesIn(stream, int(size)+1); !slices.Equal(whole, parts) {
			t.Fatalf("%q\nat once:  %q\nin parts: %q", stream, whole, parts)
		}
	})
}
