package ocsf

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// stretch is some top-level members of an event. It starts at the comma or the brace before the first.
type stretch struct{ start, end int }

func (m *Mapper) watch(isWatched bool, start, end int) {
	if isWatched {
		m.watched = append(m.watched, stretch{start, end})
	}
}

// locate finds the spans of the fields that later steps read in the new event. It searches only the watched stretches,
// and unmapped, which starts at the offset rest.
func (m *Mapper) locate(e *event.Event, rest int, tag value.Value) {
	for _, s := range m.watched {
		m.locateIn(e, s)
	}
	end := len(e.JSON) - len("}")
	unmapped := m.w.Table.Root.Child("unmapped")
	if unmapped == nil || rest == end {
		return
	}
	// Routing by source type reads only the last member, which takes no search.
	tagNode := unmapped.Child("source_type")
	tagText := m.c.Encode(tag)
	if !m.converts || tagNode == nil || len(unmapped.Children) > 1 || tag.Kind() != value.KindString {
		m.locateIn(e, stretch{rest, end})
		return
	}
	e.Spans[unmapped.Field] = spanOf(rest+len(`,"unmapped":`), end)
	e.Spans[tagNode.Field] = spanOf(end-1-len(tagText), end-1)
}

func (m *Mapper) locateIn(e *event.Event, s stretch) {
	for at := s.start; at < s.end; {
		colon := lex.StringEnd(e.JSON, at+1)
		end := lex.ValueEnd(e.JSON, colon+1)
		found := m.w.Table.Root.Child(e.JSON[at+len(`,"`) : colon-len(`"`)])
		if found != nil {
			e.Spans[found.Field] = spanOf(colon+1, end)
		}
		if found != nil && len(found.Children) > 0 {
			found.Locate(e.JSON, colon+1, e.Spans)
		}
		at = end
	}
}

func spanOf(start, end int) scan.Span { return scan.Span{Start: uint32(start), End: uint32(end)} }
