package event

import (
	"iter"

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
	// A small map lives on the stack.
	incoming := map[string]string{}
	for key, member := range lex.Members(w.Encode(record)) {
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
	for key, member := range lex.Members(w.Encode(record)) {
		if _, isNew := incoming[lex.KeyText(key)]; isNew {
			json = append(lex.AppendKey(json, key), member...)
		}
	}
	*buffer = append(json, '}')
	w.Adopt(e, lex.View(*buffer))
}

// Unroll turns e into one event after another, each with one element in place of the list. It yields
// once, and leaves e as it is, if there is no element.
func (w *Workspace) Unroll(e *Event, field scan.Field) iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		list, rest := e.Get(field), *e
		if !list.Index(0).Exists() {
			yield(e)
			return
		}
		// Taking the list out first keeps the work linear in its length.
		w.Edit(&rest).Put(field, value.Int(0))
		mark := w.Mark()
		for element := range list.Elements() {
			*e = rest
			w.Edit(e).Put(field, element)
			if !yield(e) {
				return
			}
			w.Release(mark)
		}
	}
}
