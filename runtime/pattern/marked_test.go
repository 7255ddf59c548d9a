package pattern

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func randomText(random *rand.Rand, pieces []string) string {
	var text strings.Builder
	for range random.IntN(12) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestTheMachineFindsWhatRegexpFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, source := range []string{`(a|ab)(c|bcd)?`, `(?m)^(.*?) (\S+)$`, `(a*)*b`, `(?:(a)|(é))+\b`, `(?i)(A?)`, `(?s)(.)(.*)c`} {
		marked, plain := NewMarked(source, "", nil), regexp.MustCompile(source)
		for range 500 {
			text := randomText(random, []string{"a", "b", "c", "d", " ", "\n", "é", "\xff"})
			want, got := plain.FindStringSubmatchIndex(text), make([]int, 2*plain.NumSubexp()+2)
			found := marked.Find(text, got)
			if found != (want != nil) || found && !slices.Equal(got, want) {
				t.Fatalf("%#q in %q: got %v %v, want %v", source, text, found, got, want)
			}
		}
	}
}

func TestTokensFindWhatTheirSourcesDo(t *testing.T) {
	const numbers = "1 25 256 0 . . - + x"
	cases := []struct {
		name, pieces string
		first        func(s string, i int) int
		other        func(s string, i, end int) int
	}{
		{"Number", numbers, Number, nil},
		{"IPv4", "1. 255. 09. 1.2. " + numbers, IPv4, nil},
		{"IPv6", "a: a: 1:2:3: ffff: : :: :b 1.2.3. 25 0 6 x", IPv6, OtherIPv6},
		{"Hostname", "a 1 . - _ é " + strings.Repeat("b", 31), Hostname, OtherHostname},
		{"Clock", "1:02: 23:59: 24: 6 0 5 : . ,", Clock, OtherClock},
		{"Month", "Jan Ma M m O De Jul a ä r ch z y i t ct ember uar - - é", Month, nil},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, each := range cases {
		anywhere, atEnd := NewMarked("(?P<"+each.name+">)", "", nil), NewMarked("^(?P<"+each.name+">)$", "", nil)
		matches, at := 0, make([]int, 2)
		for range 4000 {
			text := randomText(random, strings.Fields(each.pieces))
			got, want := []int{-1, -1}, []int{-1, -1}
			anywhere.Find(text, want)
			for i := len(text); i >= 0; i-- {
				if each.first(text, i) >= 0 {
					got = []int{i, each.first(text, i)}
					matches++
				}
			}
			end := each.first(text, 0)
			for each.other != nil && end >= 0 && end != len(text) {
				end = each.other(text, 0, end)
			}
			if !slices.Equal(got, want) || atEnd.Find(text, at) != (end == len(text)) {
				t.Fatalf("%s in %q: got %v and the last end %d, want %v", each.name, text, got, end, want)
			}
		}
		if matches < 20 {
			t.Errorf("%s has only %d matches", each.name, matches)
		}
	}
}
