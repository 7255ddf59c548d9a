package value

import "github.com/pipec-dev/pipec/runtime/lex"

// Dictionary is a constant record, prepared for `record[key]` with a computed key.
type Dictionary map[string]Value

// NewDictionary prepares a JSON record.
func NewDictionary(record string) Dictionary {
	dictionary := Dictionary{}
	for key, member := range lex.Members(record) {
		dictionary[lex.KeyText(key)] = JSON(member)
	}
	return dictionary
}

// Get gives what Member gives for the record.
func (d Dictionary) Get(c *Context, key Value) Value {
	text, isText := c.Text(key)
	if isText {
		return d[text]
	}
	n, isNumber := key.Number()
	if !isNumber {
		return Value{}
	}
	var room [32]byte
	return d[string(n.AppendJSON(room[:0]))]
}
