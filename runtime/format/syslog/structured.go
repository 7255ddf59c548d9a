package syslog

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// nameBytes are the bytes allowed in an element's id and in a parameter's name.
var nameBytes = printableBut(`="]`)

// element is one [id name="value" …] of structured data.
type element struct {
	id string
	// parameters is the text between the id and the closing bracket.
	parameters string
	// isLiteral is set for a sender that escapes nothing, so that a value may end in a backslash.
	isLiteral bool
}

type parameter struct{ name, value string }

// structuredLength gives the length of the valid elements at the start of a text.
func structuredLength(text string) int {
	rest := text
	for {
		_, after, ok := cutElement(rest)
		if !ok {
			return len(text) - len(rest)
		}
		rest = after
	}
}

func cutElement(text string) (e element, rest string, ok bool) {
	if at(text, 0) != '[' {
		return element{}, "", false
	}
	idEnd := 1 + nameBytes.span(text[1:])
	if idEnd == 1 {
		return element{}, "", false
	}
	for _, isLiteral := range [...]bool{false, true} {
		rest = text[idEnd:]
		for {
			_, after, ok := cutParameter(rest, isLiteral)
			if !ok {
				break
			}
			rest = after
		}
		closer := skipSpaces(rest)
		if at(closer, 0) == ']' {
			return element{text[1:idEnd], text[idEnd : len(text)-len(rest)], isLiteral}, closer[1:], true
		}
	}
	return element{}, "", false
}

// cutParameter cuts off a space and name="value". The value keeps its escapes.
func cutParameter(text string, isLiteral bool) (p parameter, rest string, ok bool) {
	if !isSpace(at(text, 0)) {
		return parameter{}, "", false
	}
	text = skipSpaces(text)
	length := nameBytes.span(text)
	if length == 0 || !strings.HasPrefix(text[length:], `="`) {
		return parameter{}, "", false
	}
	name, body := text[:length], text[length+len(`="`):]
	for i := 0; i < len(body); i++ {
		if body[i] == '"' {
			return parameter{name, body[:i]}, body[i+1:], true
		}
		if body[i] == '\\' && !isLiteral {
			i++
		}
	}
	return parameter{}, "", false
}

// sorter has the memory in which structured data is put in the order of its keys.
type sorter struct {
	elements   []element
	parameters []parameter
	unescaped  []byte
}

var sorters = sync.Pool{New: func() any { return new(sorter) }}

// appendStructured appends valid elements as a record of records. A repeated id or name gives a list.
func appendStructured(json []byte, data string) []byte {
	s := sorters.Get().(*sorter)
	defer sorters.Put(s)
	s.elements = s.elements[:0]
	for data != "" {
		var e element
		e, data, _ = cutElement(data)
		s.elements = append(s.elements, e)
	}
	slices.SortStableFunc(s.elements, func(a, b element) int { return cmp.Compare(a.id, b.id) })
	json = appendRecord(json, s.elements, func(e element) string { return e.id }, s.appendElement)
	clear(s.elements) // the pool must not keep the input alive
	return json
}

func (s *sorter) appendElement(json []byte, e element) []byte {
	s.parameters = s.parameters[:0]
	for rest := e.parameters; rest != ""; {
		var p parameter
		p, rest, _ = cutParameter(rest, e.isLiteral)
		s.parameters = append(s.parameters, p)
	}
	slices.SortStableFunc(s.parameters, func(a, b parameter) int { return cmp.Compare(a.name, b.name) })
	appendValue := func(json []byte, p parameter) []byte {
		if e.isLiteral {
			return lex.AppendQuoted(json, p.value)
		}
		return lex.AppendQuoted(json, s.unescape(p.value))
	}
	json = appendRecord(json, s.parameters, func(p parameter) string { return p.name }, appendValue)
	clear(s.parameters)
	return json
}

// unescape gives text that is good until the next call. A backslash before any but three characters is itself.
func (s *sorter) unescape(value string) string {
	if strings.IndexByte(value, '\\') < 0 {
		return value
	}
	s.unescaped = s.unescaped[:0]
	for i := 0; i < len(value); i++ {
		next := at(value, i+1)
		if value[i] == '\\' && (next == '"' || next == '\\' || next == ']') {
			i++
		}
		s.unescaped = append(s.unescaped, value[i])
	}
	return lex.View(s.unescaped)
}

// appendRecord appends items that are sorted by their keys. Those that share a key make a list.
func appendRecord[T any](json []byte, items []T, keyOf func(T) string, appendValue func([]byte, T) []byte) []byte {
	json = append(json, '{')
	for len(items) > 0 {
		key := keyOf(items[0])
		count := 1
		for count < len(items) && keyOf(items[count]) == key {
			count++
		}
		json = lex.AppendQuoted(lex.Separate(json), key)
		json = append(json, ':')
		if count == 1 {
			json = appendValue(json, items[0])
		} else {
			json = append(json, '[')
			for _, item := range items[:count] {
				json = appendValue(lex.Separate(json), item)
			}
			json = append(json, ']')
		}
		items = items[count:]
	}
	return append(json, '}')
}
