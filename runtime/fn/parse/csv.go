package parse

import (
	"math"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/format/csv"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// CSV is parse_csv. With names, it gives a record, without the cells that equal missing.
func CSV(c *value.Context, v, separator, names, missing value.Value) value.Value {
	text, ok := c.Need("parse_csv", v)
	if !ok {
		return value.Null()
	}
	cells, ok := splitRow(c, make([]string, 0, 128), text, separatorByte(c, separator))
	if !ok {
		return value.Null()
	}
	if !names.IsNull() {
		ok = checkWidth(c, cells, widthOf(c, names), missing)
		if !ok {
			return value.Null()
		}
		return namedCells(c, cells, names, missing)
	}
	list := c.NewList()
	for _, cell := range cells {
		list.Add(value.String(cell))
	}
	return list.Done()
}

// CSVOrNull is CSV on the left of ??, where a failure gives null.
func CSVOrNull(c *value.Context, v, separator, names, missing value.Value) value.Value {
	earlier := c.TakeFailure()
	return c.Recover(CSV(c, v, separator, names, missing), earlier)
}

// anyWidth is the width of a row that may have any number of cells.
const anyWidth = math.MaxInt

// widthOf gives the number of cells that names allow. If the last name is empty, it skips all further cells.
func widthOf(c *value.Context, names value.Value) int {
	width := 0
	var last value.Value
	for name := range names.Elements() {
		width++
		last = name
	}
	if c.Is(last, "") {
		return anyWidth
	}
	return width
}

// checkWidth fails, and reports false, if a cell after the last name has a value, which would otherwise be lost.
func checkWidth(c *value.Context, cells []string, width int, missing value.Value) bool {
	for i := width; i < len(cells); i++ {
		if cells[i] != "" && !c.Is(missing, cells[i]) {
			c.Fail("parse_csv: the row has more cells than names; name them, or end the names with '' to skip the rest")
			return false
		}
	}
	return true
}

// namedCells leaves out the cells without a name, and the names without a cell.
func namedCells(c *value.Context, cells []string, names, missing value.Value) value.Value {
	missingText, hasMissing := c.Text(missing)
	record := c.NewRecord()
	for name := range names.Elements() {
		if len(cells) == 0 {
			break
		}
		cell := cells[0]
		cells = cells[1:]
		if hasMissing && cell == missingText {
			continue
		}
		key, _ := c.Text(name)
		if key != "" {
			record.Put(key, value.String(cell))
		}
	}
	return record.Done()
}

func separatorByte(c *value.Context, separator value.Value) byte {
	text, _ := c.Text(separator.Or(value.String(",")))
	return text[0]
}

// splitRow appends the cells of text. It fails, and reports false, unless text is one whole row.
func splitRow(c *value.Context, cells []string, text string, separator byte) ([]string, bool) {
	cells, length, isClosed := csv.SplitInto(cells, c.Buffer(), text, separator)
	if !isClosed || length < len(strings.TrimRight(text, "\r\n")) {
		c.Fail("parse_csv: the text has a quote that is not closed, or several rows")
		return cells, false
	}
	return cells, true
}

// CSVPicker gives some elements of parse_csv's result without building it. It serves one goroutine.
type CSVPicker struct {
	wanted    []int
	width     int
	separator byte
	missing   value.Value
	cells     []string
	parts     value.Parts
	// isQuiet says that a failure only leaves the values absent.
	isQuiet bool
}

// NewCSVPicker returns a picker for indexes from 0. The separator is null for a comma, and names and missing are null.
func NewCSVPicker(wanted []int, separator, _, _ value.Value) *CSVPicker {
	return &CSVPicker{
		wanted:    wanted,
		width:     anyWidth,
		separator: separatorByte(new(value.Context), separator),
		parts:     value.NewParts(len(wanted)),
	}
}

// NewNamedCSVPicker returns a picker for paths of one key each, which it looks up in names.
func NewNamedCSVPicker(wanted []scan.Path, separator, names, missing value.Value) *CSVPicker {
	var c value.Context
	var keys []string
	for name := range names.Elements() {
		keys = append(keys, c.Format(name))
	}
	indexes := make([]int, len(wanted))
	for slot, path := range wanted {
		indexes[slot] = slices.Index(keys, path[0])
		if indexes[slot] < 0 || path[0] == "" {
			indexes[slot] = math.MaxInt // no row has this cell
		}
	}
	picker := NewCSVPicker(indexes, separator, value.Null(), value.Null())
	picker.width = widthOf(&c, names)
	picker.missing = missing
	return picker
}

// NewNamedCSVPickerOrNull returns a picker that, like CSVOrNull, never fails.
func NewNamedCSVPickerOrNull(wanted []scan.Path, separator, names, missing value.Value) *CSVPicker {
	picker := NewNamedCSVPicker(wanted, separator, names, missing)
	picker.isQuiet = true
	return picker
}

// Pick gives a value for each wanted index, good until the next Pick. It fails as CSV does.
func (p *CSVPicker) Pick(c *value.Context, v value.Value) []value.Value {
	p.parts.Reset(c)
	if p.isQuiet {
		earlier := c.TakeFailure()
		defer c.Recover(value.Null(), earlier)
	}
	text, ok := c.Need("parse_csv", v)
	if !ok {
		return p.parts.Values
	}
	cells, ok := splitRow(c, p.cells[:0], text, p.separator)
	const mostCellsKept = 4096
	if cap(cells) <= mostCellsKept {
		p.cells = cells
	}
	if ok {
		ok = checkWidth(c, cells, p.width, p.missing)
	}
	if ok {
		p.fill(c, cells, text)
	}
	clear(cells) // they point into the text
	return p.parts.Values
}

func (p *CSVPicker) fill(c *value.Context, cells []string, text string) {
	// Removing a quote can join two invalid bytes into a character, so invalid UTF-8 is replaced in each cell, not in the row.
	isValid := lex.IsUTF8(text)
	missingText, hasMissing := c.Text(p.missing)
	for slot, index := range p.wanted {
		switch {
		case index >= len(cells):
		case hasMissing && cells[index] == missingText:
		case isValid:
			p.parts.Values[slot] = value.String(cells[index])
		default:
			p.parts.Values[slot] = value.String(c.ValidText(cells[index]))
		}
	}
}
