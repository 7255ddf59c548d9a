package sigma

import (
	"slices"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// mostKeptRoom bounds what a reader keeps of the room that one large event has needed, in bytes or in values.
const mostKeptRoom = 64 << 10

// reader finds and decodes each field of an event at most once, when it is first asked for.
type reader struct {
	// turn numbers the events. Whatever is stamped with an earlier turn is out of date.
	turn  uint64
	json  string
	spans []scan.Span
	given []value.Value

	fields []field
	// wrappers has a way to each of the Wrappers, if any field has Wrapped paths. isWrapped says that the event has one.
	wrappers  []way
	isWrapped bool
	// choosing has the index of each field that Chooses.
	choosing []int
	// ownTable has the paths that the program's scan does not find. ownSpans are for the event of ownTurn.
	ownTable *scan.Table
	ownSpans []scan.Span
	ownTurn  uint64

	// bytes holds the decoded text of all fields of the event, and texts backs their slices of values.
	bytes []byte
	texts []string
}

// field is a Field with what is known of it in one event.
type field struct {
	*Field
	ways []way

	turn             uint64
	exists, hasValue bool // hasValue says that the field has a value other than null
	// scalars has the JSON of each string, number and boolean. plain and folded are made from it on demand.
	scalars, plain, folded []string
}

// way is one path at which a field may be, with the index of the span of the value at each of its keys.
type way struct {
	keys []string
	// spans index the event's spans for the first `scanned` keys, and the reader's own for the others.
	spans   []scan.Field
	scanned int
}

func newReader(fields []Field, table *scan.Table) reader {
	r := reader{fields: make([]field, len(fields))}
	var unscanned []scan.Path
	newWay := func(keys []string) way {
		spans := spansAlong(table, keys)
		if len(spans) < len(keys) {
			unscanned = append(unscanned, keys)
		}
		return way{keys: keys, spans: spans, scanned: len(spans)}
	}
	for i := range fields {
		r.fields[i].Field = &fields[i]
		for _, keys := range slices.Concat(fields[i].Paths, fields[i].Wrapped) {
			r.fields[i].ways = append(r.fields[i].ways, newWay(keys))
		}
		if fields[i].Chooses {
			r.choosing = append(r.choosing, i)
		}
	}
	if slices.ContainsFunc(fields, func(f Field) bool { return f.Wrapped != nil }) {
		for _, key := range Wrappers {
			r.wrappers = append(r.wrappers, newWay([]string{key}))
		}
	}
	r.ownTable = scan.NewTable(unscanned)
	r.ownSpans = make([]scan.Span, r.ownTable.Len())
	r.addOwnSpans(r.wrappers)
	for _, f := range r.fields {
		r.addOwnSpans(f.ways)
	}
	return r
}

// addOwnSpans completes the ways that the program's scan does not follow to their end.
func (r *reader) addOwnSpans(ways []way) {
	for i := range ways {
		w := &ways[i]
		if w.scanned < len(w.keys) {
			w.spans = append(w.spans, spansAlong(r.ownTable, w.keys)[w.scanned:]...)
		}
	}
}

// spansAlong follows keys for as long as the table has them.
func spansAlong(table *scan.Table, keys []string) (spans []scan.Field) {
	node := &table.Root
	for _, key := range keys {
		node = node.Child(key)
		if node == nil {
			break
		}
		spans = append(spans, node.Field)
	}
	return spans
}

// begin forgets the last event.
func (r *reader) begin(e *event.Event, given []value.Value) {
	r.turn++
	r.json, r.spans = e.JSON, e.Spans
	r.given = append(r.given[:0], given...)
	if cap(r.bytes) > mostKeptRoom || cap(r.texts) > mostKeptRoom {
		r.bytes, r.texts = nil, nil
	}
	r.bytes, r.texts = r.bytes[:0], r.texts[:0]
	r.isWrapped = r.hasWrapper()
}

func (r *reader) hasWrapper() bool {
	for i := range r.wrappers {
		w := &r.wrappers[i]
		spans := r.spans
		if w.scanned == 0 {
			spans = r.locate()
		}
		if spans[w.spans[0]].End != 0 {
			return true
		}
	}
	return false
}

// Lacks gives the name of a field by which rules choose their events, but which the current event does not have.
// It is empty if there is none.
func (r *reader) Lacks() string {
	for _, index := range r.choosing {
		f := r.field(index)
		if !f.hasValue {
			return f.Name
		}
	}
	return ""
}

// field gives a field of the current event.
func (r *reader) field(index int) *field {
	f := &r.fields[index]
	if f.turn == r.turn {
		return f
	}
	f.turn = r.turn
	f.exists, f.hasValue = false, false
	f.plain, f.folded = nil, nil
	first := len(r.texts)
	switch {
	case f.Given != nil:
		r.takeGiven(f, r.given[*f.Given])
	case f.ways == nil:
		r.addScalars(r.json, true)
	}
	ways := f.ways
	if !r.isWrapped {
		ways = ways[:len(f.Paths)]
	}
	for i := 0; i < len(ways) && !f.exists; i++ {
		r.follow(f, &ways[i])
	}
	f.scalars = r.texts[first:]
	return f
}

func (r *reader) takeGiven(f *field, v value.Value) {
	if v.Exists() {
		start := len(r.bytes)
		r.bytes = v.AppendJSON(r.bytes)
		r.take(f, lex.View(r.bytes[start:]))
	}
}

// follow takes what is at the end of a way.
func (r *reader) follow(f *field, w *way) {
	for i, index := range w.spans {
		spans := r.spans
		if i >= w.scanned {
			spans = r.locate()
		}
		span := spans[index]
		if span.End == 0 {
			return
		}
		json := r.json[span.Start:span.End]
		if i == len(w.spans)-1 || json[0] != '{' {
			r.descend(f, json, w.keys[i+1:])
			return
		}
	}
}

// locate gives the spans that the program's scan does not.
func (r *reader) locate() []scan.Span {
	if r.ownTurn != r.turn {
		r.ownTurn = r.turn
		clear(r.ownSpans)
		r.ownTable.Root.Locate(r.json, 0, r.ownSpans)
	}
	return r.ownSpans
}

// descend follows keys without the help of spans, and through every element of a list on the way.
func (r *reader) descend(f *field, json string, keys []string) {
	switch {
	case json == "":
	case len(keys) == 0:
		r.take(f, json)
	case json[0] == '{':
		r.descend(f, lex.Member(json, keys[0]), keys[1:])
	case json[0] == '[':
		for element := range lex.Elements(json) {
			r.descend(f, element, keys)
		}
	}
}

func (r *reader) take(f *field, json string) {
	f.exists = true
	f.hasValue = f.hasValue || json[0] != 'n'
	if json[0] == '"' {
		r.texts = append(r.texts, json)
	} else {
		r.addScalars(json, false)
	}
}

// addScalars adds the strings, numbers and booleans in a value, in one pass however deep they lie.
func (r *reader) addScalars(json string, entersRecords bool) {
	for i := 0; i < len(json); {
		b := json[i]
		if b == '[' || b == ']' || b == '}' || b == ',' || b == ':' || b == '{' && entersRecords {
			i++
			continue
		}
		end := len(json)
		if i > 0 {
			end = lex.ValueEnd(json, i)
		}
		isKey := end < len(json) && json[end] == ':'
		if b != '{' && b != 'n' && !isKey {
			r.texts = append(r.texts, json[i:end])
		}
		i = end
	}
}

// body gives a scalar's JSON without any quotes.
func body(scalar string) string {
	if scalar[0] == '"' {
		return scalar[1 : len(scalar)-1]
	}
	return scalar
}

// plain gives the text of each of a field's values.
func (r *reader) plain(index int) []string {
	f := r.field(index)
	if len(f.plain) < len(f.scalars) {
		f.plain = r.decode(f.scalars, lex.AppendUnescaped)
	}
	return f.plain
}

// folded is plain after Fold.
func (r *reader) folded(index int) []string {
	f := r.field(index)
	if len(f.folded) < len(f.scalars) {
		f.folded = r.decode(f.scalars, appendFolded)
	}
	return f.folded
}

func (r *reader) decode(scalars []string, appendText func(dst []byte, body string) []byte) []string {
	first := len(r.texts)
	for _, scalar := range scalars {
		start := len(r.bytes)
		r.bytes = appendText(r.bytes, body(scalar))
		r.texts = append(r.texts, lex.View(r.bytes[start:]))
	}
	return r.texts[first:]
}
