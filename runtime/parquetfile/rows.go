package parquetfile

import (
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/pipec-dev/pipec/runtime/column"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// maxListCells bounds the values that one list may add to all its columns. Each element adds one to every column, so a
// short text could otherwise take gigabytes.
const maxListCells = 1 << 20

// mostKeptValues is the room above which a column lets go of the buffer that a long list has grown.
const mostKeptValues = 32 << 10

// rows splits events into the values of their columns.
type rows struct {
	root *node
	// leaves are all the columns, in the file's order. rest is one of them.
	leaves []*leaf
	rest   *leaf
	// cells counts the values in the leaves. Those values point into the events, into restJSON or into texts.
	cells int
	// texts has the unescaped form of the strings that had escapes.
	texts []byte
	// restJSON has the value of _rest for each event so far. It ends in the unfinished one of the current event.
	restJSON []byte
}

// add takes a compact JSON object, which must not change before moveTo.
func (r *rows) add(event string) {
	start := len(r.restJSON)
	r.restJSON = append(r.restJSON, '{')
	r.addFields(r.root, event, 0)
	if len(r.restJSON) == start+len("{") {
		r.restJSON = r.restJSON[:start]
		r.put(r.rest, parquet.NullValue(), 0, 0)
		return
	}
	r.restJSON = append(r.restJSON, '}')
	r.put(r.rest, parquet.ByteArrayValue(r.restJSON[start:]), 0, 1)
}

// moveTo hands the rows to the library, which copies them.
func (r *rows) moveTo(columns []*parquet.ColumnWriter) error {
	if r.cells == 0 {
		return nil
	}
	for i, writer := range columns {
		l := r.leaves[i]
		_, err := writer.WriteRowValues(l.values)
		if err != nil {
			return err
		}
		l.values = l.values[:0]
		if cap(l.values) > mostKeptValues {
			l.values = nil
		}
	}
	r.cells = 0
	r.texts = r.texts[:0]
	r.restJSON = r.restJSON[:0]
	return nil
}

func (r *rows) put(l *leaf, v parquet.Value, repeated, defined int) {
	l.values = append(l.values, v.Level(repeated, defined, l.index))
	r.cells++
}

// putNulls adds a null to every column under a node. defined is the level of the deepest ancestor that is present.
func (r *rows) putNulls(n *node, repeated, defined int) {
	for _, l := range n.leaves {
		if repeated == 0 && defined < len(l.nulls) {
			l.values = append(l.values, l.nulls[defined])
		} else {
			l.values = append(l.values, parquet.NullValue().Level(repeated, defined, l.index))
		}
	}
	r.cells += len(n.leaves)
}

// addFields fills the columns of a record, and appends the members that those cannot hold exactly to restJSON. It
// reports whether any member is held exactly, so that a reader can tell from the columns that the record exists.
func (r *rows) addFields(n *node, object string, repeated int) (hasValue bool) {
	// Most events have their keys in the order of the one before, which saves looking them up.
	expected := &n.first
	for key, json := range lex.Members(object) {
		field := *expected
		if field == nil || field.quoted != key {
			field = n.byName[lex.KeyText(key)]
		}
		if field == nil {
			r.addToRest(key, json)
			continue
		}
		if *expected != field {
			*expected = field
		}
		expected = &field.next
		field.isSeen = true
		if field.kind == column.Record && json[0] == '{' {
			recordHasValue := r.addRecord(field, key, json, repeated)
			hasValue = hasValue || recordHasValue
			continue
		}
		isExact := r.addValue(field, json, repeated)
		if isExact {
			hasValue = true
		} else {
			r.addToRest(key, json)
		}
	}
	for _, field := range n.fields {
		if !field.isSeen {
			r.putNulls(field, repeated, n.defined)
		}
		field.isSeen = false
	}
	return hasValue
}

func (r *rows) addToRest(key, json string) {
	r.restJSON = lex.AppendKey(r.restJSON, key)
	r.restJSON = append(r.restJSON, json...)
}

// addRecord is addFields for a nested record. If no column has a value, the record is also noted in restJSON, since
// some readers cannot tell a struct of nulls from a null.
func (r *rows) addRecord(n *node, key, object string, repeated int) (hasValue bool) {
	before := len(r.restJSON)
	r.addToRest(key, "{")
	opened := len(r.restJSON)
	hasValue = r.addFields(n, object, repeated)
	if hasValue && len(r.restJSON) == opened {
		r.restJSON = r.restJSON[:before]
	} else {
		r.restJSON = append(r.restJSON, '}')
	}
	return hasValue
}

// addValue puts what it can of a value into its columns, and reports whether that is all of it.
func (r *rows) addValue(n *node, json string, repeated int) (isExact bool) {
	switch {
	case n.kind == column.List && json[0] == '[':
		return r.addList(n, json, repeated)
	case n.kind == column.Record && json[0] == '{':
		// This record is an element of a list. If any of it does not fit, the caller puts the whole list in _rest.
		before := len(r.restJSON)
		hasValue := r.addFields(n, json, repeated)
		isExact = hasValue && len(r.restJSON) == before
		r.restJSON = r.restJSON[:before]
		return isExact
	}
	f := r.addScalar(n, json, repeated)
	if f == none {
		r.putNulls(n, repeated, n.defined-1)
	}
	return f == exact
}

// addList takes an empty list as inexact, since some readers cannot tell it from a null.
func (r *rows) addList(n *node, list string, repeated int) (isExact bool) {
	if list == "[]" {
		r.putNulls(n, repeated, n.defined)
		return false
	}
	mostElements := strings.Count(list, ",") + 1
	if mostElements*len(n.leaves) > maxListCells {
		r.putNulls(n, repeated, n.defined-1)
		return false
	}
	isExact = true
	for json := range lex.Elements(list) {
		isElementExact := r.addValue(n.element, json, repeated)
		isExact = isExact && isElementExact
		repeated = n.repeated
	}
	return isExact
}
