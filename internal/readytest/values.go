package readytest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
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

// valuePatterns find the values of a record. A value is whichever group has matched. The alternatives without a
// group skip text that is no value, such as keys.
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
