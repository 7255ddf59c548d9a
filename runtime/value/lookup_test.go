package value

import "testing"

func TestLookupGivesWhatMemberGives(t *testing.T) {
	const record = `{"6":"tcp","-1":[1],"1.5":null,"a\"b":{"c":2},"":0,"true":1,"null":2}`
	lookup := NewLookup(record)
	keys := []Value{Null(), String("6"), String(`a"b`), String(""), String("other"), Int(6), Int(7), Bool(true)}
	for _, json := range []string{`6`, `6.0`, `6e0`, `-1`, `1.5`, `"a\u0022b"`, `null`, `[6]`, `18446744073709551615`} {
		keys = append(keys, JSON(json))
	}
	var c Context
	for _, key := range keys {
		got, want := lookup.Member(&c, key), c.Member(JSON(record), key)
		if got != want {
			t.Errorf("key %s: got %v, want %v", key.AppendJSON(nil), got, want)
		}
	}
}
