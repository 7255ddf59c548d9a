package value

import "github.com/pipec-dev/pipec/runtime/lex"

// Lookup is a constant record, prepared for reading computed keys.
type Lookup struct {
	record Value
	fields map[string]Value
}

// NewLookup prepares a JSON object.
func NewLookup(record string) *Lookup {
	l := &Lookup{record: JSON(record), fields: map[string]Value{}}
	for key, field := range lex.Members(record) {
		l.fields[lex.KeyText(key)] = JSON(field)
	}
	return l
}

// Member is Context.Member for the record.
func (l *Lookup) Member(c *Context, key Value) Value {
	text, isText := c.Text(key)
	if isText {
		return l.fields[text]
	}
	n, isInteger := key.Int64()
	if !isInteger {
		return c.Member(l.record, key)
	}
	var digits [24]byte
	return l.fields[string(lex.AppendInt(digits[:0], n))]
}
