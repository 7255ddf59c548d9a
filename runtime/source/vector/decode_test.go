package vector

import (
	"encoding/json"
	"testing"
	"unicode/utf8"
)

func FuzzALogIsMalformedOrAnObject(f *testing.F) {
	f.Add([]byte("\x0a\x08\x0a\x01a\x12\x03\x0a\x01x"))
	f.Add([]byte("\x12\x11\x42\x0f\x0a\x02\x20\x07\x0a\x09\x29\x00\x00\x00\x00\x00\x00\xe0\x3f"))
	f.Add([]byte("\x12\x0f\x3a\x0d\x0a\x0b\x0a\x01t\x12\x06\x12\x04\x08\x01\x10\x02"))
	f.Fuzz(func(t *testing.T, log []byte) {
		const depth = 4
		d := decoder{room: depth}
		d.log(string(log))
		if d.room != depth || !d.IsMalformed && (!json.Valid(d.json) || !utf8.Valid(d.json) || d.json[0] != '{') {
			t.Fatalf("%q became %q, with room for %d levels", log, d.json, d.room)
		}
	})
}

func TestFieldNumberZeroIsMalformed(t *testing.T) {
	d := decoder{room: 4}
	d.log("\x02\x00")
	if !d.IsMalformed {
		t.Errorf("it became %q", d.json)
	}
}
