package readytest

import (
	"regexp"
	"strings"

	"github.com/pipec-dev/pipec/schema/ready"
)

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

// lastOfWord finds the last character of each word. It also matches a whole character reference such as &amp;,
// so that SlightChanges can skip it.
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

// neighbour gives the next letter or digit, or the previous one where there is no next.
func neighbour(character byte) byte {
	if strings.IndexByte("9zZ", character) >= 0 {
		return character - 1
	}
	return character + 1
}
