package value

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/pattern"
)

// Equal is ==. It compares values, not spellings: 1 equals 1.0, and key order does not count.
func (c *Context) Equal(a, b Value) bool {
	switch {
	case bothSigned(a, b):
		return a.bits == b.bits
	case a.form == plainText && b.form == plainText:
		return a.text == b.text
	}
	kind := a.Kind()
	if kind != b.Kind() {
		return false
	}
	if kind == KindNumber {
		x, _ := a.Number()
		y, _ := b.Number()
		return x.bits == y.bits && x.form == y.form
	}
	mark := c.Mark()
	var equal bool
	if kind == KindString {
		equal = c.Format(a) == c.Format(b)
	} else {
		x, y := c.Buffer(), c.Buffer()
		*x = c.AppendIdentity(*x, a)
		*y = c.AppendIdentity(*y, b)
		equal = bytes.Equal(*x, *y)
	}
	c.Release(mark)
	return equal
}

// Is reports whether v is this string.
func (c *Context) Is(v Value, text string) bool {
	if v.form == plainText {
		return v.text == text
	}
	return c.decodedIs(v, text)
}

// decodedIs is Is for any form but plain text. It is a separate function so that Is can be inlined.
//
//go:noinline
func (c *Context) decodedIs(v Value, text string) bool {
	own, ok := c.decodedText(v)
	return ok && own == text
}

// AppendIdentity appends bytes that are the same for two values exactly when they are Equal. No
// identity starts with another, so several in a row make the identity of a tuple.
func (c *Context) AppendIdentity(dst []byte, v Value) []byte {
	switch v.Kind() {
	case KindString:
		mark := c.Mark()
		text, _ := c.Text(v)
		dst = append(dst, '"')
		dst = binary.AppendUvarint(dst, uint64(len(text)))
		dst = append(dst, text...)
		c.Release(mark)
		return dst
	case KindNumber:
		n, _ := v.Number()
		return binary.LittleEndian.AppendUint64(append(dst, byte(n.form)), n.bits)
	case KindBool:
		return append(dst, v.text[0])
	case KindList:
		dst = append(dst, '[')
		for element := range v.Elements() {
			dst = c.AppendIdentity(dst, element)
		}
		return append(dst, ']')
	case KindRecord:
		return c.appendRecordIdentity(dst, v)
	default:
		return append(dst, 'n')
	}
}

func (c *Context) appendRecordIdentity(dst []byte, record Value) []byte {
	type member struct{ key, json string }
	members := make([]member, 0, 16)
	for key, json := range lex.Members(record.text) {
		members = append(members, member{lex.KeyText(key), json})
	}
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	dst = append(dst, '{')
	for _, m := range members {
		dst = c.AppendIdentity(dst, String(m.key))
		dst = c.AppendIdentity(dst, JSON(m.json))
	}
	return append(dst, '}')
}

// Order compares two numbers or two strings, and reports false for any other pair. Two strings that are both times
// are compared by their instants.
func (c *Context) Order(a, b Value) (int, bool) {
	if bothSigned(a, b) {
		return cmp.Compare(int64(a.bits), int64(b.bits)), true
	}
	if x, ok := a.Number(); ok {
		y, ok := b.Number()
		return compareNumbers(x, y), ok
	}
	x, leftOK := c.Text(a)
	y, rightOK := c.Text(b)
	return compareTexts(x, y), leftOK && rightOK
}

// order is Order, and calls OnMismatch for two values that are not null and cannot be compared.
func (c *Context) order(a, b Value, at string) (int, bool) {
	order, ok := c.Order(a, b)
	if !ok && !a.IsNull() && !b.IsNull() && c.OnMismatch != nil {
		c.OnMismatch(at)
	}
	return order, ok
}

// Less is the operator <. at is its place in the spec, for OnMismatch.
func (c *Context) Less(a, b Value, at string) bool {
	if bothSigned(a, b) {
		return int64(a.bits) < int64(b.bits)
	}
	order, ok := c.order(a, b, at)
	return ok && order < 0
}

// AtMost is <=.
func (c *Context) AtMost(a, b Value, at string) bool {
	if bothSigned(a, b) {
		return int64(a.bits) <= int64(b.bits)
	}
	order, ok := c.order(a, b, at)
	return ok && order <= 0
}

// Greater is >.
func (c *Context) Greater(a, b Value, at string) bool { return c.Less(b, a, at) }

// AtLeast is >=.
func (c *Context) AtLeast(a, b Value, at string) bool { return c.AtMost(b, a, at) }

// Rank gives v's index among the values of an ordered enum, or null.
func (c *Context) Rank(v Value, order []Value) Value {
	for i, member := range order {
		if c.Equal(v, member) {
			return Int(int64(i))
		}
	}
	return Value{}
}

// In reports whether v is an element of a list, or a key of a record.
func (c *Context) In(v, container Value) bool {
	if container.Kind() == KindRecord {
		return c.Member(container, v).Exists()
	}
	for element := range container.Elements() {
		if c.Equal(v, element) {
			return true
		}
	}
	return false
}

// Contains reports whether a string has this part, or a list this element.
func (c *Context) Contains(whole, part Value) bool {
	if whole.Kind() == KindList {
		return c.In(part, whole)
	}
	return c.bothTexts(whole, part, strings.Contains)
}

// StartsWith is startsWith.
func (c *Context) StartsWith(v, prefix Value) bool { return c.bothTexts(v, prefix, strings.HasPrefix) }

// EndsWith is endsWith.
func (c *Context) EndsWith(v, suffix Value) bool { return c.bothTexts(v, suffix, strings.HasSuffix) }

func (c *Context) bothTexts(a, b Value, test func(a, b string) bool) bool {
	x, leftOK := c.Text(a)
	y, rightOK := c.Text(b)
	return leftOK && rightOK && test(x, y)
}

// Matches reports whether v is a string in which the pattern matches.
func (c *Context) Matches(v Value, regex *pattern.Pattern) bool {
	text, ok := c.Text(v)
	return ok && regex.MatchString(text)
}

// Set is a constant list, prepared for `in`.
type Set map[string]struct{}

// NewSet prepares a JSON list.
func NewSet(list string) Set {
	var c Context
	set := Set{}
	for element := range JSON(list).Elements() {
		set[string(c.AppendIdentity(nil, element))] = struct{}{}
	}
	return set
}

// Has reports whether v is in the set.
func (s Set) Has(c *Context, v Value) bool {
	identity := c.Buffer()
	*identity = c.AppendIdentity(*identity, v)
	_, found := s[string(*identity)]
	return found
}
