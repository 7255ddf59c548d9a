package needles

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func same(r rune) rune { return r }

func TestWhatExpressionsNeed(t *testing.T) {
	for expression, want := range map[string]string{
		`net\s+user`:       `[["user"] ["net"] ["\t" "\n" "\f" "\r" " "]]`,
		`^https?://.*\.ru`: `[["http://" "https://"] [".ru"]]`,
		`(cat.+s|dog)`:     `[["cat" "dog"]]`,
		`(?i)ab`:           `[["AB" "Ab" "aB" "ab"]]`,
		`cat|.`:            `[]`,
		`(cat)*`:           `[]`,
		`(cat)?`:           `[]`,
		`a\x{FFFD}bc`:      `[["bc"] ["a"]]`,
	} {
		got := fmt.Sprintf("%q", Of(expression, same))
		if got != want {
			t.Errorf("%s needs %s, want %s", expression, got, want)
		}
	}
}

func TestFoldingMakesOneSpelling(t *testing.T) {
	got := Of(`[Rr][Uu]N(?i:dll)`, unicode.ToLower)
	if len(got) != 1 || !slices.Equal(got[0], Choice{"rundll"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzEveryMatchHasWhatItNeeds(f *testing.F) {
	f.Add(`(?i)k[0-9]{2,3}(a|bc+)?$`, "\u212a123bcc")
	f.Add(`a\x{FFFD}b`, "a\xffb")
	f.Add(`x(\b|y)[ab]{8}`, "xyabababab")
	f.Fuzz(func(t *testing.T, expression, text string) {
		regex, err := regexp.Compile(expression)
		if err != nil || !regex.MatchString(text) {
			return
		}
		for _, choice := range Of(expression, same) {
			if !slices.ContainsFunc(choice, func(literal string) bool { return strings.Contains(text, literal) }) {
				t.Errorf("%s matches %q, which has none of %q", expression, text, choice)
			}
		}
	})
}
