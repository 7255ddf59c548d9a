package core

import (
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// JSONPicker gives some fields of parse_json's result, which it finds while it validates the text. It
// serves one goroutine.
type JSONPicker struct {
	table *scan.Table
	// scanner is made by the first Pick, whose context has the limit on depth.
	scanner *scan.Scanner
	spans   []scan.Span
	parts   value.Parts
}

// NewJSONPicker returns a picker for distinct paths of at least one key.
func NewJSONPicker(wanted []scan.Path) *JSONPicker {
	table := scan.NewTable(wanted)
	return &JSONPicker{table: table, spans: make([]scan.Span, table.Len()), parts: value.NewParts(len(wanted))}
}

// Pick gives a value for each wanted path, good until the next Pick. It fails as ParseJSON does.
func (p *JSONPicker) Pick(c *value.Context, v value.Value) []value.Value {
	p.parts.Reset(c)
	text, ok := c.Need("parse_json", v)
	if !ok {
		return p.parts.Values
	}
	if p.scanner == nil {
		p.scanner = scan.NewScanner(p.table, c.Limits.Depth)
	}
	json, err := c.Scan(p.scanner, text, p.spans)
	if err != nil {
		failJSON(c, err)
		return p.parts.Values
	}
	for slot, span := range p.spans[:len(p.parts.Values)] {
		p.parts.Values[slot] = value.JSON(json[span.Start:span.End])
	}
	return p.parts.Values
}

func failJSON(c *value.Context, err error) value.Value { return c.Fail("parse_json: " + err.Error()) }
