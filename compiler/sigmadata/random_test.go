package sigmadata

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/pipec-dev/pipec/compiler/sigma"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// maker makes rules and events from few words, so that they often meet.
type maker struct{ *rand.Rand }

var (
	words = []string{
		"a", "B", "k", "\u212a", "é", "É", "ς", "Σ", "😀", `\`, `"`, "\n", " ", "`", "\ufeff", "1",
		"cmd", ".EXE", `\Windows\`, `\windows\system32\`, "true", " -enc ",
	}
	numbers   = []string{"0", "1", "1.0", "-1", "2.5", "1e1", "10", "23", "2024", "9007199254740992", "9007199254740993", "-9007199254740993"}
	oddTexts  = []string{"01", "0x1", "1.", "10.1.2.3", "::ffff:10.0.0.1", "fe80::1", "11.0.0.1", "2024-01-01T23:10:00+05:00", "2023-10-10 01:23:00Z"}
	testNames = []string{"a", "b", "c.d", "given"}
	fields    = []sigma.Field{
		{Name: "a", Paths: [][]string{{"a"}}},
		{Name: "b", Paths: [][]string{{"b"}, {"c", "b"}, {"c", "c", "a"}}},
		{Name: "c.d", Paths: [][]string{{"c.d"}, {"c", "d"}}},
		{Name: "given", Paths: [][]string{{"a"}}},
	}
)

func pick[T any](m maker, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m maker) text(most int) string {
	var text strings.Builder
	for range 1 + m.IntN(most) {
		text.WriteString(pick(m, words...))
	}
	return text.String()
}

func (m maker) set() *sigma.Set {
	set := &sigma.Set{Fields: fields}
	guards := []*sigma.Node{nil, nil, m.tree(1, m.test), m.tree(1, m.test)}
	for range 1 + m.IntN(60) {
		rule := &sigma.Rule{Guard: pick(m, guards...)}
		for range 1 + m.IntN(3) {
			rule.Selections = append(rule.Selections, sigma.Selection{Node: m.tree(2, m.test)})
		}
		rule.Condition = m.tree(2, func() *sigma.Node { return &sigma.Node{Op: sigma.OpSelection, Selection: m.IntN(len(rule.Selections))} })
		set.Rules = append(set.Rules, rule)
	}
	return set
}

func (m maker) tree(depth int, leaf func() *sigma.Node) *sigma.Node {
	if depth == 0 || m.IntN(3) == 0 {
		return leaf()
	}
	n := &sigma.Node{Op: pick(m, sigma.OpAnd, sigma.OpOr, sigma.OpOr, sigma.OpNot)}
	children := 2 + m.IntN(2)
	if n.Op == sigma.OpNot {
		children = 1
	}
	for range children {
		n.Children = append(n.Children, m.tree(depth-1, leaf))
	}
	return n
}

func (m maker) test() *sigma.Node {
	t := &sigma.Test{Field: pick(m, testNames...), Cased: m.IntN(4) == 0, Compare: sigma.Comparison(m.IntN(8) % 5)}
	if m.IntN(2) == 0 {
		t.Kind = pick(m, sigma.KindRegex, sigma.KindRegex, sigma.KindCIDR, sigma.KindNumber, sigma.KindNumber,
			sigma.KindNull, sigma.KindExists, sigma.KindFieldRef, sigma.KindTime)
	}
	switch t.Kind {
	case sigma.KindPattern:
		t.Pattern = m.pattern()
	case sigma.KindRegex:
		t.Regex = pick(m, "", "(?i)", "(?s)", "^") + m.regex(2) + pick(m, "", "", "$")
	case sigma.KindCIDR:
		t.Network = netip.MustParsePrefix(pick(m, "10.0.0.0/8", "fe80::/10"))
	case sigma.KindNumber, sigma.KindTime:
		number := pick(m, numbers...)
		t.Number, _ = strconv.ParseFloat(number, 64)
		if !strings.ContainsAny(number, ".e") {
			t.Digits = number
		}
		t.TimePart = sigma.TimePart(m.IntN(6))
	case sigma.KindFieldRef:
		t.Other, t.Place = pick(m, testNames...), sigma.Place(m.IntN(4))
	case sigma.KindNull, sigma.KindExists:
	}
	if t.Kind <= sigma.KindRegex && m.IntN(8) == 0 {
		t.Field = ""
	}
	return &sigma.Node{Op: sigma.OpTest, Test: t}
}

func (m maker) pattern() (pattern sigma.Pattern) {
	for _, sign := range pick(m, "", "*", "?", "L", "L*", "*L", "*L*", "*L*", "*L*", "L*L", "*L*L*", "*L?L*", "?*L?", "*?L*??", "L?*") {
		switch sign {
		case '*':
			pattern = append(pattern, sigma.Part{Kind: sigma.AnyText})
		case '?':
			pattern = append(pattern, sigma.Part{Kind: sigma.AnyChar})
		default:
			pattern = append(pattern, sigma.Part{Text: m.text(2)})
		}
	}
	return pattern
}

func (m maker) regex(depth int) string {
	if depth == 0 {
		return pick(m, regexp.QuoteMeta(m.text(1)), regexp.QuoteMeta(m.text(1)), ".", "[aB1]", `\s`, `\b`, `[^a]`)
	}
	form := pick(m, "%s%s", "%s%s", "(%s|%s)", "(%s)?%s", "(%s)+%s", "%s.*%s", "(%s){0,2}%s")
	return fmt.Sprintf(form, m.regex(depth-1), m.regex(m.IntN(depth)))
}

func (m maker) record(depth int) string {
	var members []string
	for _, key := range []string{"a", "b", "c", "d", "c.d"} {
		switch {
		case m.IntN(3) == 0:
		case key == "c" && depth > 0:
			members = append(members, `"c":`+pick(m, m.record(depth-1), "["+m.record(depth-1)+",1,"+m.record(depth-1)+"]", m.value(1)))
		default:
			members = append(members, strconv.Quote(key)+":"+m.value(depth))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (m maker) value(depth int) string {
	kind := m.IntN(12)
	switch {
	case kind == 0:
		return pick(m, "null", "null", "true", `""`, "[]", "{}")
	case kind == 1:
		return pick(m, numbers...)
	case kind == 2:
		return strconv.Quote(pick(m, pick(m, numbers...), pick(m, oddTexts...), pick(m, oddTexts...)))
	case kind == 3 && depth > 0:
		return "[" + m.value(depth-1) + "," + m.value(depth-1) + "]"
	case kind == 4 && depth > 0:
		return m.record(depth - 1)
	}
	return m.quoted(m.text(pick(m, 1, 3, 20)))
}

// quoted writes some characters as \u escapes.
func (m maker) quoted(text string) string {
	json := []byte{'"'}
	for _, r := range text {
		if m.IntN(30) > 0 {
			plain := lex.AppendQuoted(nil, string(r))
			json = append(json, plain[1:len(plain)-1]...)
			continue
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			json = fmt.Appendf(json, `\u%04X`, unit)
		}
	}
	return string(json) + `"`
}
