package oracle

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// dialect is a way to write the field message, with the calls that take it apart.
type dialect struct {
	write   func(*generator) string
	parsers []function
	// members are the segments that lead into what the parsers give.
	members []string
}

var (
	memberKeys = []string{"a", "b", "c", "r"}

	dialects = []dialect{
		{(*generator).kvLine, []function{{"parse_kv(%s)", parseKV}}, []string{"a", "b", "c", "r", awkwardKey}},
		{(*generator).jsonLine, []function{{"parse_json(%s)", parseJSON}}, memberKeys},
		{(*generator).csvLine, []function{{"parse_csv(%s)", parseCSV}}, []string{"[0]", "[1]", "[3]", "[-1]"}},
		{(*generator).wordsLine, []function{
			parseRegex(`^(?P<a>[^ ]+) (?P<b>[^ ]*)(?: (?P<c>\d+))?(?: (?P<r>.*))?$`),
			parseRegex(`(?P<c>-?\d+)(?: (?P<a>[a-z]+))?`),
			parseRegex(`^(?:(?P<a>\d+)|(?P<b>\S+)) (?P<r>[^ ]*)`),
			parseRegex(`^(?P<r>[^ ]*) (?P<a>.*)$`),
			parseRegex(`^(?:(?P<a>\d+)|(?P<a>\S+)) (?P<b>[^ ]*)(?: (?P<b>[^ ]*))?`),
		}, memberKeys},
	}

	words = []string{"x", "x", "12", "12", "-7", "5", "007", "xX", "", "Éa", `q"x`, `b\`, "x y", "a,b", "t\tx", "<😀>", "\x01", "k=1"}
	// brokenWords are not UTF-8, so only a source of lines takes them.
	brokenWords = []string{"\xff", "x\xc3", "\xe2\x82x"}
	scalars     = []value{null, "0", "1", "1", "-7", "12", "1.50", "1.0", "true", "false", `"\u0078"`, `"\u00c9a\/"`, `"1\u0032"`, `"l\nx"`}
)

func (g *generator) word() string {
	if g.isLines && g.chance(8) {
		return pick(g, brokenWords...)
	}
	return pick(g, words...)
}

// message gives text, most often in the dialect that the case parses.
func (g *generator) message() string {
	if g.chance(10) {
		return pick(g, dialects...).write(g)
	}
	return g.dialect.write(g)
}

func (g *generator) kvLine() string {
	pairs := several(g, 2, 7, func() string {
		key := pick(g, "a", "a", "b", "b", "c", "r", "ab", `"c"`, `"a b"`, awkwardKey)
		word := g.word()
		escaped := strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(word)
		bare := key + "=" + word
		quoted := key + `="` + escaped + `"`
		return pick(g, bare, bare, quoted, quoted, key+"='"+word+"'", key+`="a=1 b=2"`, word)
	})
	return strings.Join(pairs, pick(g, " ", " ", " ", ", ", "; "))
}

func (g *generator) jsonLine() string {
	text := string(g.record(1))
	if text != string(emptyRecord) && g.chance(20) {
		return `{ "a": [1, 2], ` + text[1:] // with spaces, and perhaps a repeated key
	}
	return text
}

func (g *generator) csvLine() string {
	cells := several(g, 1, 5, func() string {
		word := g.word()
		return pick(g, word, `"`+strings.ReplaceAll(word, `"`, `""`)+`"`)
	})
	return strings.Join(cells, ",")
}

func (g *generator) wordsLine() string { return strings.Join(several(g, 1, 5, g.word), " ") }

// key spells a key, at times with \u escapes.
func (g *generator) key(name string) value {
	if !g.chance(5) {
		return textOf(name)
	}
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(name)) {
		fmt.Fprintf(&escaped, `\u%04x`, unit)
	}
	return value(`"` + escaped.String() + `"`)
}

func (g *generator) scalar() value {
	return pick(g, pick(g, scalars...), textOf(pick(g, words...)))
}

func (g *generator) list() value {
	element := func() value {
		scalar := g.scalar()
		record := g.record(0)
		inner := listOf(several(g, 0, 3, g.scalar))
		return pick(g, scalar, record, inner)
	}
	return listOf(several(g, 0, 3, element))
}

// record gives a record with records inside, down to this depth. Any key may hold another kind than usual.
func (g *generator) record(depth int) value {
	var members []member
	for _, name := range []string{"a", "b", "c", "r", "s", "l", awkwardKey, "untouched"} {
		content := g.scalar()
		switch {
		case g.chance(45 - 15*depth):
			continue
		case depth > 0 && g.chance(5):
			content = pick(g, g.list(), g.record(0), emptyRecord)
		case depth > 0 && (name == "r" || name == "s") && g.chance(75):
			content = g.record(depth - 1)
		case depth > 0 && name == "l" && g.chance(85):
			content = g.list()
		}
		members = append(members, member{g.key(name), content})
	}
	return g.shuffled(members)
}

func (g *generator) shuffled(members []member) value {
	if g.chance(50) {
		g.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	}
	return recordOf(members)
}

// input gives a line for the case's source, and the event that the source makes of it.
func (g *generator) input() (line string, event value) {
	message := g.message()
	if g.isLines {
		if strings.TrimSpace(message) == "" {
			message = "x" // a blank line is no event
		}
		return message, emptyRecord.put(messagePath, textOf(message))
	}
	event = g.record(2).put(messagePath, textOf(message))
	if g.chance(50) {
		event = event.with(pick(g, textOf(topKey), escapedTopKey), g.scalar())
	}
	for _, p := range g.extraPaths {
		if g.chance(30) {
			event = event.put(p, g.scalar())
		}
	}
	event = g.shuffled(event.members())
	return string(event), event
}
