package event

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Merge copies a record's fields into e. Those that e has keep their place.
func (w *Workspace) Merge(e *Event, record value.Value) {
	if record.Kind() != value.KindRecord {
		w.Mistyped("merge", record, "a record")
		return
	}
	members := w.Encode(record)
	if surelyDisjoint(e.JSON, members) {
		w.Edit(e).extend(members)
		return
	}
	// A small map lives on the stack.
	incoming := map[string]string{}
	for key, member := range lex.Members(members) {
		incoming[lex.KeyText(key)] = member
	}
	buffer := w.Buffer()
	json := append(*buffer, '{')
	for key, member := range lex.Members(e.JSON) {
		if newer, found := incoming[lex.KeyText(key)]; found {
			member = newer
			delete(incoming, lex.KeyText(key))
		}
		json = append(lex.AppendKey(json, key), member...)
	}
	for key, member := range lex.Members(members) {
		if _, isNew := incoming[lex.KeyText(key)]; isNew {
			json = append(lex.AppendKey(json, key), member...)
		}
	}
	*buffer = append(json, '}')
	w.Adopt(e, lex.View(*buffer))
}

// surelyDisjoint searches the text, which for a few keys is quicker than going through the event's members.
func surelyDisjoint(event, record string) bool {
	const mostSearches = 12
	searches := 0
	for key := range lex.Members(record) {
		// Quotes are too common for the search to start with one.
		if searches++; searches > mostSearches || strings.ContainsAny(key, `\/`) || strings.Contains(event, key[1:]) {
			return false
		}
	}
	return !lex.HasCodeEscape(event)
}

// Unrolling turns an event into one after another, each with one element in place of a list.
type Unrolling struct {
	w     *Workspace
	event *Event
	field scan.Field
	// rest is the event without the list, which keeps the work linear in the list's length.
	rest Event
	list string
	next int
	mark Mark
}

// Unroll begins to unroll a field of e. With no element there, e comes once, as it is.
func (w *Workspace) Unroll(e *Event, field scan.Field) Unrolling {
	u := Unrolling{w: w, event: e, field: field}
	if list := e.Get(field); list.Index(0).Exists() {
		u.list, u.next = w.Encode(list), 1
		w.Edit(e).Put(field, value.Int(0))
		u.rest, u.mark = *e, w.Mark()
	}
	return u
}

// Next makes the event the next one, or reports that there is none.
func (u *Unrolling) Next() bool {
	if u.list == "" {
		u.next++
		return u.next == 1
	}
	if u.next == len(u.list) {
		return false
	}
	end := lex.ValueEnd(u.list, u.next)
	u.w.Release(u.mark)
	*u.event = u.rest
	u.w.Edit(u.event).Put(u.field, value.JSON(u.list[u.next:end]))
	u.next = end + 1
	return true
}
