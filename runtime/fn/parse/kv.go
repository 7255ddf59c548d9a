// Package parse has the functions that take a line of text apart.
package parse

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/format/csv"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// pairs builds a record in which the last value of a repeated key counts.
type pairs struct {
	context *value.Context
	record  value.Builder
	// seen has a bit for each key so far, which tells when to look for repeats.
	seen      [8]uint64
	mayRepeat bool
}

func newPairs(c *value.Context) pairs { return pairs{context: c, record: c.NewRecord()} }

func (p *pairs) put(key, text string) {
	bit := uint(len(key))
	for i := range len(key) {
		// All bytes of invalid UTF-8 become one character, so none beyond ASCII may count.
		bit, p.mayRepeat = bit*31+uint(key[i]), p.mayRepeat || key[i] >= 0x80
	}
	word := &p.seen[bit/64%8]
	p.mayRepeat, *word = p.mayRepeat || *word&(1<<(bit%64)) != 0, *word|1<<(bit%64)
	p.record.Put(key, value.String(text))
}

func (p *pairs) done() value.Value {
	record := p.record.Done()
	if p.mayRepeat {
		return p.context.Sniff(p.context.Encode(record))
	}
	return record
}

// KV is parse_kv. Words without a = are left out.
func KV(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("parse_kv", v)
	if !ok {
		return value.Null()
	}
	record := newPairs(c)
	for {
		equals := strings.IndexByte(text, '=')
		if equals < 0 {
			return record.done()
		}
		start := equals
		for start > 0 && text[start-1] > ' ' && text[start-1] != ',' && text[start-1] != ';' {
			start--
		}
		key := strings.Trim(text[start:equals], `"`)
		var member string
		if member, text = cutValue(c, text[equals+1:]); key != "" {
			record.put(key, member)
		}
	}
}

// cutValue ends a value at its closing quote, or at white space. A comma or a semicolon before that is a separator.
func cutValue(c *value.Context, text string) (member, rest string) {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		end := 0
		for end < len(text) && text[end] > ' ' {
			end++
		}
		if end > 0 && end < len(text) && (text[end-1] == ',' || text[end-1] == ';') {
			return text[:end-1], text[end:]
		}
		return text[:end], text[end:]
	}
	buffer := c.Buffer()
	i := 1
	for ; i < len(text) && text[i] != text[0]; i++ {
		if text[i] == '\\' && i+1 < len(text) && (text[i+1] == text[0] || text[i+1] == '\\') {
			i++
		}
		*buffer = append(*buffer, text[i])
	}
	return lex.View(*buffer), text[min(i+1, len(text)):]
}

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
