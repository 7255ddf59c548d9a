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
	values  []value.Value
}

// NewJSONPicker returns a picker for distinct paths of at least one key.
func NewJSONPicker(wanted []scan.Path) *JSONPicker {
	table := scan.NewTable(wanted)
	return &JSONPicker{table: table, spans: make([]scan.Span, table.Len()), values: make([]value.Value, len(wanted))}
}

// Pick gives a value for each wanted path, good until the next Pick. It fails as ParseJSON does.
func (p *JSONPicker) Pick(c *value.Context, v value.Value) []value.Value {
	clear(p.values)
	text, ok := c.Need("parse_json", v)
	if !ok {
		return p.values
	}
	if p.scanner == nil {
		p.scanner = scan.NewScanner(p.table, c.Limits.Depth)
	}
	json, err := c.Scan(p.scanner, text, p.spans)
	if err != nil {
		failJSON(c, err)
		return p.values
	}
	for slot, span := range p.spans[:len(p.values)] {
		p.values[slot] = value.JSON(json[span.Start:span.End])
	}
	return p.values
}

func failJSON(c *value.Context, err error) value.Value { return c.Fail("parse_json: " + err.Error()) }
