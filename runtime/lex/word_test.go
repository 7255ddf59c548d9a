package lex_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/lex"
)

func TestTheFirstMarkIsOnTheFirstByteThatPasses(t *testing.T) {
	tests := []struct {
		name   string
		mark   func(uint64) uint64
		passes func(byte) bool
	}{
		{"MarkByte", func(word uint64) uint64 { return lex.MarkByte(word, ',') }, func(b byte) bool { return b == ',' }},
		{"MarkQuoteOrBackslash", lex.MarkQuoteOrBackslash, func(b byte) bool { return b == '"' || b == '\\' }},
		{"MarkSpecial", lex.MarkSpecial, func(b byte) bool { return b == '"' || b == '\\' || b < ' ' || b >= 0x80 }},
	}
	for _, test := range tests {
		for b := range 256 {
			for place := range 8 {
				text := strings.Repeat("a", place) + strings.Repeat(string([]byte{byte(b)}), 8)
				want := 8
				if test.passes(byte(b)) {
					want = place
				}
				got := lex.FirstMarked(test.mark(lex.Word(text)))
				if got != want {
					t.Fatalf("%s marks byte %d of %q first, not %d", test.name, got, text[:8], want)
				}
			}
		}
	}
}
