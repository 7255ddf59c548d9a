package lex_test

import (
	"math/rand/v2"
	"testing"

	"github.com/pipec-dev/pipec/runtime/lex"
)

func TestAStringEndsAtItsFirstUnescapedQuote(t *testing.T) {
	pieces := []string{`\\`, `\"`, `\n`, "a", "#", "]", "¢", "ܐ", "long enough"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (text string) {
		for range random.IntN(14) {
			text += pieces[random.IntN(len(pieces))]
		}
		return `"` + text + `"`
	}
	for range 100_000 {
		first := text()
		json := first
		if random.IntN(2) == 0 {
			json += ":" + text()
		}
		end := lex.StringEnd(json, 0)
		if end != len(first) {
			t.Fatalf("the first string of %s ends at %d, not %d", json, len(first), end)
		}
	}
}
