package vector

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/internal/protofield"
)

func FuzzALogIsMalformedOrAnObject(f *testing.F) {
	f.Add([]byte("\x0a\x08\x0a\x01a\x12\x03\x0a\x01x"))
	f.Add([]byte("\x12\x11\x42\x0f\x0a\x02\x20\x07\x0a\x09\x29\x00\x00\x00\x00\x00\x00\xe0\x3f"))
	f.Add([]byte("\x12\x0f\x3a\x0d\x0a\x0b\x0a\x01t\x12\x06\x12\x04\x08\x01\x10\x02"))
	f.Fuzz(func(t *testing.T, log []byte) {
		const depth = 4
		d := decoder{levelsLeft: depth}
		text := d.appendLog(nil, string(log))
		if d.levelsLeft != depth || !d.IsMalformed && (!json.Valid(text) || !utf8.Valid(text) || text[0] != '{') {
			t.Fatalf("%q became %q, with %d levels left", log, text, d.levelsLeft)
		}
	})
}

func TestFieldNumberZeroIsMalformed(t *testing.T) {
	d := decoder{levelsLeft: 4}
	text := d.appendLog(nil, "\x02\x00")
	if !d.IsMalformed {
		t.Errorf("it became %q", text)
	}
}

func TestAnEntryReadsAlikeWhateverItsLengthAndOrder(t *testing.T) {
	field := protofield.AppendText[string]
	for length := range 200 {
		text := strings.Repeat("x", length)
		key := string(field(nil, entryKey, "k"+text))
		shortKey := string(field(nil, entryKey, "k"))
		member := string(field(nil, entryValue, string(field(nil, valueText, text))))
		overridden := string(field(nil, entryValue, string(field(nil, valueText, "old"))))
		for entry, want := range map[string]string{
			key + member:                   `{"k` + text + `":"` + text + `"}`,
			member + key:                   `{"k` + text + `":"` + text + `"}`,
			shortKey + member:              `{"k":"` + text + `"}`,
			shortKey + overridden + member: `{"k":"` + text + `"}`,
			shortKey:                       `{"k":null}`,
		} {
			d := decoder{levelsLeft: 4}
			got := d.appendLog(nil, string(field(nil, mapEntries, entry)))
			if string(got) != want || d.IsMalformed {
				t.Fatalf("%q became %s, want %s", entry, got, want)
			}
		}
	}
}
