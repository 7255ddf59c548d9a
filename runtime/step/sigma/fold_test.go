package sigma

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestFoldJoinsCasesAndNeverGrows(t *testing.T) {
	for r := range unicode.MaxRune + 1 {
		folded := Fold(r)
		isSame := folded == r || strings.EqualFold(string(r), string(folded))
		if !isSame || folded != Fold(unicode.SimpleFold(r)) || utf8.RuneLen(folded) > utf8.RuneLen(r) {
			t.Fatalf("%U folds to %U", r, folded)
		}
	}
}

func FuzzFoldingJSON(f *testing.F) {
	f.Add(`C:\\Windows\\SYSTEM32\\@AZ[\"\/\b\f\n\r\t\\`)
	f.Add(`LONG ENOUGH É \u212a \ud83d\ude00 \ud83d \u0041 ẞ]\\`)
	f.Add(`\\]\\]\\]]]]]]]]]`)
	f.Fuzz(func(t *testing.T, body string) {
		var text string
		err := json.Unmarshal([]byte(`"`+body+`"`), &text)
		if err != nil || !utf8.ValidString(body) {
			return
		}
		got, want := string(appendFolded([]byte("KEPT"), body)), "KEPT"+strings.Map(Fold, text)
		if got != want {
			t.Errorf("%s gives %q, want %q", body, got, want)
		}
	})
}
