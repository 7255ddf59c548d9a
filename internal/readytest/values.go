package readytest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/schema/ready"
)

// This file takes records apart by their punctuation alone, so it shares no mistake with a parser.

// Syntax is how a record is written.
type Syntax int

// The syntaxes.
const (
	Plain Syntax = iota
	JSON
	XML
)

// SyntaxOf gives the syntax of a record.
func SyntaxOf(text string) Syntax {
	switch {
	case strings.HasPrefix(text, "{") && json.Valid([]byte(text)):
		return JSON
	case strings.HasPrefix(text, "<Event"):
		return XML
	}
	return Plain
}

// valuePatterns find the values of a record, in whichever of their groups has matched.
var valuePatterns = map[Syntax]*regexp.Regexp{
	Plain: regexp.MustCompile(`xmlns=\S+?>|([^\s\x1d,="'|()\[\]<>]+)`),
	JSON:  regexp.MustCompile(`"(?:[^"\\]|\\.)*"\s*:|("(?:[^"\\]|\\.)*"|[\w.+-]+)`),
	XML:   regexp.MustCompile(`xmlns[:\w]*=['"][^'"]*['"]|Data Name=['"][^'"]*['"]|='([^']+)'|="([^"]+)"|>([^<]+)`),
}

// Span is where a value stands in its record.
type Span struct{ Start, End int }

// Values gives the places of a record's values. In plain text, every word counts as one.
func Values(text string) []Span {
	var spans []Span
	for _, match := range valuePatterns[SyntaxOf(text)].FindAllStringSubmatchIndex(text, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			if group[0] >= 0 {
				spans = append(spans, Span{Start: group[0], End: group[1]})
			}
		}
	}
	return spans
}

// Variant is a record with one part replaced.
type Variant struct {
	// Of is the index of the original record.
	Of       int
	Old, New string
	ready.Record
}

// Edit replaces a span.
type Edit struct {
	Span
	New string
}

// Variants gives each record as it is, followed by one variant for each of its edits.
func Variants(records []ready.Record, edits func(text string) []Edit) []Variant {
	var all []Variant
	for i, record := range records {
		all = append(all, Variant{Of: i, Record: record})
		for _, edit := range edits(record.Text) {
			text := record.Text[:edit.Start] + edit.New + record.Text[edit.End:]
			// A blank line is no record.
			if strings.TrimSpace(text) != "" {
				all = append(all, Variant{Of: i, Old: record.Text[edit.Start:edit.End], New: edit.New, Record: ready.Record{Text: text}})
			}
		}
	}
	return all
}

// Records gives the variants' records.
func Records(variants []Variant) []ready.Record {
	records := make([]ready.Record, len(variants))
	for i, variant := range variants {
		records[i] = variant.Record
	}
	return records
}

// OddValues puts each of a few odd values in the place of each value.
func OddValues(text string) []Edit {
	odd := []string{"N/A", "-", "", "{odd:1}"}
	if SyntaxOf(text) == JSON {
		odd = []string{`"N/A"`, `"-"`, `""`, `{"odd":"inside"}`}
	}
	var edits []Edit
	for _, span := range Values(text) {
		for _, value := range odd {
			edits = append(edits, Edit{Span: span, New: value})
		}
	}
	return edits
}

// lastOfWord finds the last character of each word, and of each character reference, which is no word.
var lastOfWord = regexp.MustCompile(`&#?\w+;|[A-Za-z0-9]\b`)

// syslogVersion matches up to the version of RFC 5424, which says how to read a record and is no value of it.
var syslogVersion = regexp.MustCompile(`^<\d+>1$`)

// SlightChanges changes the last letter or digit of each word in each value.
func SlightChanges(text string) []Edit {
	var edits []Edit
	for _, span := range Values(text) {
		if syslogVersion.MatchString(text[:span.End]) {
			continue
		}
		for _, match := range lastOfWord.FindAllStringIndex(text[span.Start:span.End], -1) {
			at := span.Start + match[0]
			if text[at] != '&' {
				edits = append(edits, Edit{Span: Span{Start: at, End: at + 1}, New: string(neighbour(text[at]))})
			}
		}
	}
	return edits
}

func neighbour(character byte) byte {
	if strings.IndexByte("9zZ", character) >= 0 {
		return character - 1
	}
	return character + 1
}
