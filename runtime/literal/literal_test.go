package literal

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// agrees holds each kind of search to a plain one.
func agrees(t *testing.T, literals []string, texts ...string) {
	t.Helper()
	slices.Sort(literals)
	literals = slices.Compact(literals)
	slices.Reverse(literals)
	searches := []struct {
		name  string
		find  func(string, func(int))
		plain func(text, literal string) bool
	}{
		{"anywhere", NewSet(literals).Find, strings.Contains},
		{"at the start", NewPrefixes(literals).Find, strings.HasPrefix},
		{"at the end", NewSuffixes(literals).Find, strings.HasSuffix},
	}
	for _, search := range searches {
		for _, text := range texts {
			found := make([]bool, len(literals))
			search.find(text, func(literal int) { found[literal] = true })
			for i, literal := range literals {
				if found[i] != search.plain(text, literal) {
					t.Fatalf("%q %s of %q: found is %t, among %q", literal, search.name, text, found[i], literals)
				}
			}
		}
	}
}

func TestSearchesAgreeWithPlainOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		alphabet := "a\x00b\xffcdefghij"[:2+random.IntN(11)]
		word := func(length int) string {
			letters := make([]byte, length)
			for i := range letters {
				letters[i] = alphabet[random.IntN(len(alphabet))]
			}
			return string(letters)
		}
		// The shortest literal sets how far a search skips.
		shortest := random.IntN(6) * random.IntN(6)
		literals := make([]string, 1+random.IntN(120))
		for i := range literals {
			literals[i] = word(shortest + random.IntN(14))
		}
		texts := []string{""}
		for range 20 {
			// Some texts take several stretches to sift.
			before := word(random.IntN(3) * random.IntN(280))
			texts = append(texts, before+literals[random.IntN(len(literals))]+word(random.IntN(2)*random.IntN(12)))
		}
		agrees(t, literals, texts...)
	}
}

func TestALiteralIsFoundAtEveryOffset(t *testing.T) {
	for _, length := range []int{1, 2, 3, 4, 7, 11, 30} {
		var literals, texts []string
		for _, letter := range "abcdefghij" {
			literals = append(literals, strings.Repeat(string(letter), length))
		}
		for offset := range 520 {
			text := strings.Repeat(".", offset) + literals[0]
			texts = append(texts, text, text+".........", text[:len(text)-1])
		}
		agrees(t, literals, texts...)
	}
}

func TestNoLiteralsFindNothing(t *testing.T) {
	for _, find := range []func(string, func(int)){NewSet(nil).Find, NewPrefixes(nil).Find, NewSuffixes(nil).Find} {
		find("text", func(literal int) { t.Errorf("found %d", literal) })
	}
}

// FuzzSearches cuts its literals from one text, so that there are enough of each length to be filed.
func FuzzSearches(f *testing.F) {
	f.Add(`c:\windows\system32\cmd.exe /c whoami & net user`, `cmd.exe /c net user`, uint8(2))
	f.Add("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab\x00\x00", "aaaaaaaaaaaaaaaab", uint8(11))
	f.Fuzz(func(t *testing.T, source, text string, shortest uint8) {
		var literals []string
		for start := range min(len(source), 200) {
			end := start + int(shortest%32) + int(source[start]%12)
			literals = append(literals, source[start:min(end, len(source))])
		}
		agrees(t, literals, text, source, text+source)
	})
}
