package value

import (
	"iter"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Field gives a record's field; null if there is none, or v is no record.
func (v Value) Field(key string) Value {
	if v.Kind() != KindRecord {
		return Value{}
	}
	return JSON(lex.Member(v.text, key))
}

// Index gives a list's element, counting from the end if i is negative; null if there is none.
func (v Value) Index(i int) Value {
	if i < 0 {
		i += v.Count()
	}
	for element := range v.Elements() {
		if i == 0 {
			return element
		}
		i--
	}
	return Value{}
}

// At is v[i]: a list's element, as Index gives it, or the field of a record whose key spells i.
func (v Value) At(i int) Value {
	if v.Kind() == KindRecord {
		return v.numberedField(Int(int64(i)))
	}
	return v.Index(i)
}

// Member is v[key], for a string or a number.
func (c *Context) Member(v, key Value) Value {
	if text, ok := c.Text(key); ok {
		return v.Field(text)
	}
	if i, ok := key.Int64(); ok {
		return v.At(int(i))
	}
	n, isNumber := key.Number()
	if isNumber {
		return v.numberedField(n)
	}
	return Value{}
}

// numberedField gives the field of a record whose key is the text of n.
func (v Value) numberedField(n Value) Value {
	var room [32]byte
	return v.Field(lex.View(n.AppendJSON(room[:0])))
}

// Elements yields a list's elements, and nothing for any other kind.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != KindList {
			return
		}
		for element := range lex.Elements(v.text) {
			if !yield(Value{text: element, form: encoded}) {
				return
			}
		}
	}
}

// Count gives the number of a list's elements or a record's fields.
func (v Value) Count() int {
	n := 0
	if v.Kind() == KindRecord {
		for range lex.Members(v.text) {
			n++
		}
	}
	for range v.Elements() {
		n++
	}
	return n
}

// Builder makes a list or a record in one of a Context's buffers.
type Builder struct{ buffer *[]byte }

// NewList starts a list.
func (c *Context) NewList() Builder { return c.newBuilder('[') }

// NewRecord starts a record.
func (c *Context) NewRecord() Builder { return c.newBuilder('{') }

func (c *Context) newBuilder(opener byte) Builder {
	buffer := c.Buffer()
	*buffer = append(*buffer, opener)
	return Builder{buffer}
}

// Add appends an element to a list.
func (b Builder) Add(element Value) Builder {
	*b.buffer = element.AppendJSON(lex.Separate(*b.buffer))
	return b
}

// Put appends a field to a record, which must not have this key already.
func (b Builder) Put(key string, v Value) Builder {
	json := lex.AppendQuoted(lex.Separate(*b.buffer), key)
	*b.buffer = v.AppendJSON(append(json, ':'))
	return b
}

// Size is the length of the JSON so far.
func (b Builder) Size() int { return len(*b.buffer) }

// Done gives the list or record.
func (b Builder) Done() Value {
	const openerToCloser = ']' - '[' // and '}' - '{'
	*b.buffer = append(*b.buffer, (*b.buffer)[0]+openerToCloser)
	return JSON(Finish(b.buffer))
}

// List makes a list.
func (c *Context) List(elements ...Value) Value {
	list := c.NewList()
	for _, element := range elements {
		list.Add(element)
	}
	return list.Done()
}

// Concat joins texts into a string.
func (c *Context) Concat(texts ...string) Value {
	buffer := c.Buffer()
	for _, text := range texts {
		*buffer = append(*buffer, text...)
	}
	if !c.Fits(len(*buffer)) {
		return Value{}
	}
	return String(Finish(buffer))
}
