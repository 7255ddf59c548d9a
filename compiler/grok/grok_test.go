package grok_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/grok"
	"github.com/pipec-dev/pipec/compiler/matcher"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/runtime/pattern"
)

// placed gives text whose columns are its offsets.
func placed(text string) model.Text {
	return model.Text{Value: text, Offsets: func(offset int) diag.Pos { return diag.Pos{Line: 1, Column: offset} }}
}

func own(name, text string) *model.Pattern {
	return &model.Pattern{Component: model.Component{Name: name}, Source: placed(text)}
}

func compile(t *testing.T, text string) *grok.Parser {
	t.Helper()
	var diags diag.List
	parser := grok.Compile([]model.Text{placed(text)}, nil, &diags)
	if parser == nil {
		t.Fatalf("%s: %v", text, diags)
	}
	return parser
}

func TestEachStandardPatternCompilesAndIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/grok.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range grok.Names() {
		if matcher.NewMarked(compile(t, "%{"+name+"}").Patterns[0].Tree(), name) == nil {
			t.Errorf("%s has no matcher", name)
		}
		if !regexp.MustCompile(`\b` + name + `\b`).Match(manual) {
			t.Errorf("docs/grok.md lacks %s", name)
		}
	}
}

func TestWhatPatternsCapture(t *testing.T) {
	for _, each := range [][3]string{
		{`%{IPV4:a}`, "1234.1.1.1 1.1.1.256 10.0.0.1", "10.0.0.1"},
		{`%{IP:a}`, "from ::ffff:192.0.2.17 port 22", "::ffff:192.0.2.17"},
		{`%{IPV6:a}`, "64:ff9b::192.0.2.17", "64:ff9b::192.0.2.17"},
		{`%{IPV6:a}`, "fe80::1.546", "fe80::1"},
		{`%{NUMBER:a}\.`, "1.5 2.", "2"},
		{`%{QS:a}`, `\"a "b\"c"`, `"b\"c"`},
		{`%{WORD:a}`, "José x", "x"},
		{`%{TIME:a}`, "1:02:61 1:02:03,45", "1:02:03,45"},
		{`(?i)%{MONTH:a}`, "JAN", "JAN"},
		{`^%{INT:a}$`, "x\n12\ny", "12"},
		{`(?m)(x)(?<a>.*)`, "x\ny", "\ny"},
	} {
		at := make([]int, 4)
		found := pattern.NewMarked(compile(t, each[0]).Patterns[0].Source, "", nil).Find(each[1], at)
		if !found || each[1][at[2]:at[3]] != each[2] {
			t.Errorf("%s in %q: got %v %v", each[0], each[1], found, at)
		}
	}
}

func TestFieldsAreGroupedAndKnowIfTheyRepeat(t *testing.T) {
	var got []string
	for _, field := range compile(t, `%{IP:a.b} (%{INT:n}|%{WORD:n}) %{WORD:[a][c.d]} (?<w>x)(?<w>y)`).Fields {
		got = append(got, fmt.Sprint(field.Path, field.Repeats))
	}
	if strings.Join(got, ",") != "[a b] false,[a c.d] false,[n] false,[w] true" {
		t.Error(got)
	}
}

func TestMistakesHaveAPlaceAndHelp(t *testing.T) {
	for _, each := range [][3]string{
		{`a %{NUMBR:n}`, "NUMBR", `did you mean "NUMBER"`},
		{`%{INT:n:integer}`, "integer", "write int"},
		{`%{INT:a..b}`, "a..b", "src.port"},
		{`%{INT:a} %{INT:a.b}`, "a.b", "a.text"},
		{`x(?<!a)`, "(?<!", "outside the capture"},
		{`%{INT}++`, "++", "leave out"},
		{`a{,3}`, "{,3}", "put 0"},
		{`[%{INT:n}]`, "[%{INT:n}]", `\[`},
		{`x %{INT:n`, "%{INT:n", "%{NAME}"},
		{`a) (b`, "a) (b", "backslash"},
	} {
		var diags diag.List
		grok.Compile([]model.Text{placed(each[0])}, nil, &diags)
		if len(diags) != 1 || each[0][diags[0].Pos.Column:][:diags[0].Pos.Length] != each[1] || !strings.Contains(diags[0].Help, each[2]) {
			t.Errorf("%s: got %+v", each[0], diags)
		}
	}
}

func TestOwnPatternsCannotRecurOrExplode(t *testing.T) {
	doubling := []*model.Pattern{own("P40", "x")}
	for i := range 40 {
		doubling = append(doubling, own(fmt.Sprint("P", i), fmt.Sprintf("%%{P%d}%%{P%[1]d}", i+1)))
	}
	for want, patterns := range map[string][]*model.Pattern{"P0 → B → P0": {own("P0", "%{B}"), own("B", "%{P0}?")}, "too large": doubling} {
		var diags diag.List
		grok.Compile([]model.Text{placed("%{P0:a}")}, patterns, &diags)
		if len(diags) != 1 || !strings.Contains(diags[0].Message, want) {
			t.Errorf("got %+v, want %s", diags, want)
		}
	}
}
