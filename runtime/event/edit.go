package event

import (
	"slices"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Edit changes a private copy of an event in place. Values that were read from the event before the
// Edit began stay good; those read during it do not.
type Edit struct {
	w     *Workspace
	event *Event
	json  *[]byte
}

// editRoom keeps a small addition to a large event from costing a second copy.
const editRoom = 256

// Edit begins to change e.
func (w *Workspace) Edit(e *Event) Edit {
	json, before := w.Buffer(), e.Spans
	*json = append(slices.Grow(*json, len(e.JSON)+editRoom), e.JSON...)
	w.newSpans(e)
	copy(e.Spans, before)
	e.JSON, e.ownJSON = lex.View(*json), true
	return Edit{w, e, json}
}

// Rebuild empties e, and begins to change it.
func (w *Workspace) Rebuild(e *Event) Edit {
	json := w.Buffer()
	*json = append(*json, "{}"...)
	w.AdoptUnlocated(e, lex.View(*json))
	return Edit{w, e, json}
}

// Set is Put, but null removes the field.
func (d Edit) Set(field scan.Field, v value.Value) {
	if v.IsNull() {
		d.Drop(field)
	} else {
		d.Put(field, v)
	}
}

// Put gives a field a value, unless that is absent. A new field goes last. Parents are created, and
// take the place of whatever is not a record.
func (d Edit) Put(field scan.Field, v value.Value) {
	if !v.Exists() {
		return
	}
	node, spans := d.w.Table.Node(field), d.event.Spans
	if spans[field].End == 0 && d.openParent(node) == len(*d.json)-node.Depth {
		// The common case, a new field that only closing braces follow, moves nothing.
		json := lex.AppendKey((*d.json)[:len(*d.json)-node.Depth], node.Quoted)
		start := len(json)
		json = v.AppendJSON(json)
		end := len(json)
		for parent := node.Parent; parent.Field >= 0; parent = parent.Parent {
			json = append(json, '}')
			spans[parent.Field].End = uint32(len(json))
		}
		*d.json = append(json, '}')
		d.found(node, start, end)
		return
	}
	mark := d.w.Context.Mark()
	d.put(node, d.w.Encode(v))
	d.w.Context.Release(mark)
}

func (d Edit) put(node *scan.Node, json string) {
	spans := d.event.Spans
	if old := spans[node.Field]; old.End != 0 {
		d.forget(node)
		d.splice(int(old.Start), int(old.End), json)
		d.found(node, int(old.Start), int(old.Start)+len(json))
		return
	}
	closer := d.openParent(node)
	member := d.w.Buffer()
	if (*d.json)[closer-1] != '{' {
		*member = append(*member, ',')
	}
	*member = append(append(append(*member, node.Quoted...), ':'), json...)
	d.splice(closer, closer, lex.View(*member))
	end := closer + len(*member)
	d.found(node, end-len(json), end)
}

// openParent gives the place of the brace that closes a field's parent, which it makes a record if need be.
func (d Edit) openParent(node *scan.Node) int {
	parent := node.Parent.Field
	if parent < 0 {
		return len(*d.json) - 1
	}
	if span := d.event.Spans[parent]; span.End == 0 || (*d.json)[span.Start] != '{' {
		d.Put(parent, value.JSON("{}"))
	}
	return int(d.event.Spans[parent].End) - 1
}

// extend adds the members of a record, none of whose keys the event has.
func (d Edit) extend(record string) {
	for key, member := range lex.Members(record) {
		json := lex.AppendKey((*d.json)[:len(*d.json)-1], key)
		*d.json = append(append(json, member...), '}')
		if node := d.w.Table.Root.Child(lex.KeyText(key)); node != nil {
			d.found(node, len(json), len(json)+len(member))
		}
	}
	d.event.JSON = lex.View(*d.json)
}

// Drop removes a field.
func (d Edit) Drop(field scan.Field) {
	span, json := d.event.Spans[field], *d.json
	if span.End == 0 {
		return
	}
	// The key opens at the nearest quote before its closing one that is not escaped.
	start, end := int(span.Start)-len(`"":`), int(span.End)
	for json[start] != '"' || json[start-1] == '\\' {
		start--
	}
	if json[start-1] == ',' {
		start--
	} else if json[end] == ',' {
		end++
	}
	d.forget(d.w.Table.Node(field))
	d.splice(start, end, "")
}

// splice replaces json[start:end], in which no span may begin or end, and moves the spans behind it.
func (d Edit) splice(start, end int, text string) {
	size, growth := len(*d.json), len(text)-(end-start)
	json := slices.Grow(*d.json, max(growth, 0))
	copy(json[end+growth:size+growth], json[end:size])
	copy(json[start:size+growth], text)
	*d.json = json[:size+growth]
	d.event.JSON = lex.View(*d.json)
	for i := range d.event.Spans {
		span := &d.event.Spans[i]
		if span.Start > uint32(start) {
			span.Start += uint32(growth)
		}
		if span.End > uint32(start) {
			span.End += uint32(growth)
		}
	}
}

func (d Edit) found(node *scan.Node, start, end int) {
	d.event.JSON = lex.View(*d.json)
	d.event.Spans[node.Field] = scan.Span{Start: uint32(start), End: uint32(end)}
	if len(node.Children) > 0 {
		node.Locate(d.event.JSON, start, d.event.Spans)
	}
}

func (d Edit) forget(node *scan.Node) {
	d.event.Spans[node.Field] = scan.Span{}
	for _, child := range node.Children {
		d.forget(child)
	}
}
