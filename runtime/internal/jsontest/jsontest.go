// Package jsontest makes awkward JSON for property tests.
package jsontest

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
)

var (
	keys = []string{`"a"`, `"b"`, `"c"`, `"é"`, `""`, `"\u0061"`, `"q\"q"`, `"a_rather_long_key_that_fills_a_whole_vector"`,
		`"exactly_as_long_as_a_vector_"`}
	scalars = []string{"0", "7", "-12", "3.25", "1.50E+3", "18446744073709551615", "true", "false", "null",
		`""`, `"x"`, `"日本"`, `"a\\"`, `"\"},{"`, `"\ud83d\ude00\ud800"`, `"a string that is longer than one vector of bytes"`}
	splinters = []string{"", " ", "\n", `"`, `\`, ",", ":", "{", "}", "[", "]", "0", "1", "-", ".", "e", "\x00", "\x1f", "\x7f", "\xff", "\xc3", "é", `\u`, "null"}
)

func pick(random *rand.Rand, from []string) string { return from[random.IntN(len(from))] }

// Object gives a valid, compact object. Its keys may repeat.
func Object(random *rand.Rand) string { return object(random, 3) }

// Value gives any valid, compact value.
func Value(random *rand.Rand) string { return value(random, 2) }

func object(random *rand.Rand, depth int) string {
	members := make([]string, random.IntN(4))
	for i := range members {
		members[i] = pick(random, keys) + ":" + value(random, depth-1)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func value(random *rand.Rand, depth int) string {
	kind := random.IntN(5)
	switch {
	case depth > 0 && kind < 2:
		return object(random, depth)
	case depth > 0 && kind == 2:
		elements := make([]string, random.IntN(3))
		for i := range elements {
			elements[i] = value(random, depth-1)
		}
		return "[" + strings.Join(elements, ",") + "]"
	}
	return pick(random, scalars)
}

// Damage inserts, replaces or removes a byte or so.
func Damage(random *rand.Rand, text string) string {
	at := random.IntN(len(text))
	return text[:at] + pick(random, splinters) + text[at+random.IntN(2):]
}

// RepeatsKey reports whether any object in a valid value has a key twice.
func RepeatsKey(text string) bool {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return repeatsKey(decoder)
}

func repeatsKey(decoder *json.Decoder) bool {
	token, _ := decoder.Token()
	if _, isContainer := token.(json.Delim); !isContainer {
		return false
	}
	seen := map[json.Token]bool{}
	for decoder.More() {
		if token == json.Delim('{') {
			key, _ := decoder.Token()
			if seen[key] {
				return true
			}
			seen[key] = true
		}
		if repeatsKey(decoder) {
			return true
		}
	}
	_, _ = decoder.Token()
	return false
}
