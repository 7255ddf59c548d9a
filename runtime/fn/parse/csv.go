package parse

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/format/csv"
	"github.com/pipec-dev/pipec/runtime/value"
)

// CSV is parse_csv.
func CSV(c *value.Context, v, separator value.Value) value.Value {
	text, ok := c.Need("parse_csv", v)
	if !ok {
		return value.Null()
	}
	between, _ := c.Text(separator.Or(value.String(",")))
	cells, length, isClosed := csv.Split(make([]string, 0, 64), text, between[0])
	if !isClosed || length < len(strings.TrimRight(text, "\r\n")) {
		return c.Fail("parse_csv: the text has a quote that is not closed, or several rows")
	}
	list := c.NewList()
	for _, cell := range cells {
		list.Add(value.String(cell))
	}
	return list.Done()
}
