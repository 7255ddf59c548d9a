// Package redact is the step that replaces matches in strings, and in the numbers that it names.
package redact

import (
	"slices"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Rules say what to replace, and where.
type Rules struct {
	Patterns []*pattern.Pattern
	With     string
	// Inside is nil for the whole event.
	Inside *value.Selection
}

// Apply redacts an event. Keys stay as they are, and so does every value without a match.
func (r *Rules) Apply(w *event.Workspace, e *event.Event) {
	json, hasMatch := r.rewrite(w, e.JSON, r.Inside, false)
	if hasMatch {
		w.Adopt(e, json)
	}
}

// Event gives the JSON that Apply would leave.
func (r *Rules) Event(w *event.Workspace, json string) string {
	json, _ = r.rewrite(w, json, r.Inside, false)
	return json
}

// Raw redacts the JSON of a record as it arrived. The step's fields may have had any place there, so it searches
// every string and, if the step names fields, every number.
func (r *Rules) Raw(w *event.Workspace, json string) string {
	json, _ = r.rewrite(w, json, nil, r.Inside != nil)
	return json
}

// Meta redacts every string in the JSON of a $meta.
func (r *Rules) Meta(w *event.Workspace, json string) string {
	json, _ = r.rewrite(w, json, nil, false)
	return json
}

func (r *Rules) rewrite(w *event.Workspace, json string, inside *value.Selection, searchesAllNumbers bool) (_ string, hasMatch bool) {
	if !slices.ContainsFunc(r.Patterns, func(each *pattern.Pattern) bool { return each.MayMatchInside(json) }) {
		return json, false
	}
	pass := pass{Rules: r, workspace: w, json: json, out: w.Buffer(), searchesAllNumbers: searchesAllNumbers}
	pass.value(0, inside, inside == nil, false)
	if pass.copied == 0 {
		return json, false
	}
	*pass.out = append(*pass.out, json[pass.copied:]...)
	return value.Finish(pass.out), true
}

// pass is one walk through a JSON text.
type pass struct {
	*Rules
	workspace          *event.Workspace
	json               string
	searchesAllNumbers bool
	// out has the result for json[:copied].
	out    *[]byte
	copied int
}

// value redacts the value that starts at i, and gives its end. paths is the part of the step's `fields` that applies to
// the value, or nil. isInside says that the value lies within one of the fields, so its strings are searched. isNamed says
// that it is one of them, or an element of one, so it is searched even if it is a number.
func (p *pass) value(i int, paths *value.Selection, isInside, isNamed bool) int {
	isNamed = isNamed || paths != nil && paths.IsWhole()
	isInside = isInside || isNamed
	opener := p.json[i]
	if opener != '{' && opener != '[' {
		end := lex.ValueEnd(p.json, i)
		isNumber := opener == '-' || opener-'0' <= 9
		if opener == '"' && isInside || isNumber && (isNamed || p.searchesAllNumbers) {
			p.text(i, end)
		}
		return end
	}
	closer := opener + (']' - '[') // which also turns { into }
	for p.json[i+1] != closer {
		var child *value.Selection
		i++
		if opener == '{' {
			colon := lex.StringEnd(p.json, i)
			if paths != nil {
				child = paths.Fields[lex.KeyText(p.json[i:colon])]
			}
			i = colon + 1
		} else if paths != nil {
			child = paths.Every
		}
		if isInside || child != nil {
			i = p.value(i, child, isInside, isNamed && opener == '[')
		} else {
			i = lex.ValueEnd(p.json, i)
		}
		if p.json[i] == closer {
			return i + 1
		}
	}
	return i + len("[]")
}

// span is where a match lies in a string.
type span struct{ start, end int }

// usualMatches is how many matches one string can have before they need the heap.
const usualMatches = 16

// text matches on the decoded string, so that no escape can hide anything. Overlapping matches become one.
// A number is matched as it is written, and a match makes it a string.
func (p *pass) text(start, end int) {
	defer p.workspace.Release(p.workspace.Mark())
	text := p.workspace.Format(value.JSON(p.json[start:end]))
	matches := make([]span, 0, usualMatches)
	for _, each := range p.Patterns {
		for match := range each.All(text) {
			if match[0] < match[1] {
				matches = append(matches, span{match[0], match[1]})
			}
		}
	}
	if len(matches) == 0 {
		return
	}
	slices.SortFunc(matches, func(a, b span) int { return a.start - b.start })
	redacted := p.workspace.Buffer()
	done := 0
	for _, match := range matches {
		if match.start >= done {
			*redacted = append(*redacted, text[done:match.start]...)
			*redacted = append(*redacted, p.With...)
		}
		done = max(done, match.end)
	}
	*redacted = append(*redacted, text[done:]...)
	*p.out = append(*p.out, p.json[p.copied:start]...)
	*p.out = lex.AppendQuoted(*p.out, lex.View(*redacted))
	p.copied = end
}
