package pattern_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/pattern"
)

func FuzzExpand(f *testing.F) {
	for _, template := range []string{"", "$0-$1-$2-$3-$9", "$x ${x}y $xy", "$$1 $ ${ ${x ${} $", "$01 $007 $1é $_ $+1", "$12345678901 $100000000"} {
		f.Add(template)
	}
	const source, text = `(?P<x>a)?(?P<x>b)(?P<01>c)(?P<007>d)(?P<12345678901>e)(?P<100000000>f)(?P<2>g)`, "-bcdefg-"
	oracle, p := regexp.MustCompile(source), pattern.MustCompile(source)
	at := oracle.FindStringSubmatchIndex(text)
	f.Fuzz(func(t *testing.T, template string) {
		got, want := p.Expand(nil, template, text, at), oracle.ExpandString(nil, template, text, at)
		if string(got) != string(want) {
			t.Errorf("%q gives %q, want %q", template, got, want)
		}
	})
}

func FuzzUntilEither(f *testing.F) {
	for length := range 20 {
		f.Add(strings.Repeat("\xa0", length) + " !\n")
		f.Add(strings.Repeat("!", length))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, want := pattern.UntilEither(text, 0, '\n', ' '), strings.IndexAny(text+" ", "\n ")
		if got != want {
			t.Errorf("%q stops at %d, want %d", text, got, want)
		}
	})
}
