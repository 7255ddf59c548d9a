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

// Edit begins to change e.
func (w *Workspace) Edit(e *Event) Edit {
	json, before := w.Buffer(), e.Spans
	*json = append(*json, e.JSON...)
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
	if spans[field].End == 0 && node.Parent.Field < 0 {
		// The common case, a new field of the event itself, moves nothing.
		json := lex.AppendKey((*d.json)[:len(*d.json)-1], node.Quoted)
		start := len(json)
		*d.json = append(v.AppendJSON(json), '}')
		d.found(node, start, len(*d.json)-1)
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
	closer := len(*d.json) - 1
	if parent := node.Parent; parent.Field >= 0 {
		if span := spans[parent.Field]; span.End == 0 || (*d.json)[span.Start] != '{' {
			d.put(parent, "{}")
		}
		closer = int(spans[parent.Field].End) - 1
	}
	member := d.w.Buffer()
	if (*d.json)[closer-1] != '{' {
		*member = append(*member, ',')
	}
	*member = append(append(append(*member, node.Quoted...), ':'), json...)
	d.splice(closer, closer, lex.View(*member))
	end := closer + len(*member)
	d.found(node, end-len(json), end)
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
