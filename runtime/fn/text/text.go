// Package text has the functions on strings.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Lower is lower.
func Lower(c *value.Context, v value.Value) value.Value {
	return recase(c, "lower", v, 'A', unicode.ToLower)
}

// Upper is upper.
func Upper(c *value.Context, v value.Value) value.Value {
	return recase(c, "upper", v, 'a', unicode.ToUpper)
}

const (
	alphabetSize = 26
	// caseBit is the only bit in which an ASCII capital differs from its small letter.
	caseBit = 0x20
)

// recase changes the case of letters. first is 'A' to change capitals, or 'a' to change small letters. change is for the
// characters beyond ASCII.
func recase(c *value.Context, function string, v value.Value, first byte, change func(rune) rune) value.Value {
	s, ok := c.Need(function, v)
	if !ok {
		return value.Null()
	}
	same := 0
	for same < len(s) && s[same] < utf8.RuneSelf && s[same]-first >= alphabetSize {
		same++
	}
	if same == len(s) {
		return value.String(s)
	}
	buffer := c.Buffer()
	out := append(*buffer, s[:same]...)
	for _, r := range s[same:] {
		switch b := byte(r); {
		case r >= utf8.RuneSelf:
			out = utf8.AppendRune(out, change(r))
		case b-first < alphabetSize:
			out = append(out, b^caseBit)
		default:
			out = append(out, b)
		}
	}
	*buffer = out
	return value.String(lex.View(out))
}

// Trim is trim.
func Trim(c *value.Context, v, chars value.Value) value.Value {
	s, ok := c.Need("trim", v)
	if !ok {
		return value.Null()
	}
	cutset, isGiven := c.Need("trim", chars)
	if isGiven {
		return value.String(strings.Trim(s, cutset))
	}
	return value.String(strings.TrimSpace(s))
}

// Split is split.
func Split(c *value.Context, v, separator value.Value) value.Value {
	s, ok := c.Need("split", v)
	sep, sepOK := c.Need("split", separator)
	if !ok || !sepOK {
		return value.Null()
	}
	list := c.NewList()
	for part := range strings.SplitSeq(s, sep) {
		list.Add(value.String(part))
	}
	return list.Done()
}

// Join is join. It leaves out nulls, and writes other elements as string does.
func Join(c *value.Context, list, separator value.Value) value.Value {
	if list.Kind() != value.KindList {
		return c.Mistyped("join", list, "a list")
	}
	sep, _ := c.Need("join", separator)
	out, between := c.Buffer(), ""
	mark := c.Mark()
	for element := range list.Elements() {
		if element.IsNull() {
			continue
		}
		*out = append(*out, between...)
		*out = append(*out, c.Format(element)...)
		between = sep
		c.Release(mark)
		if !c.ResultFits("join", len(*out)) {
			return value.Null()
		}
	}
	return value.String(value.Finish(out))
}

// Replace is replace. An empty old replaces nothing.
func Replace(c *value.Context, v, old, replacement value.Value) value.Value {
	s, ok := c.Need("replace", v)
	from, fromOK := c.Need("replace", old)
	to, toOK := c.Need("replace", replacement)
	switch {
	case !ok || !fromOK || !toOK:
		return value.Null()
	case from == "" || !strings.Contains(s, from):
		return v
	}
	out, between := c.Buffer(), ""
	for part := range strings.SplitSeq(s, from) {
		*out = append(*out, between...)
		*out = append(*out, part...)
		between = to
		if !c.ResultFits("replace", len(*out)) {
			return value.Null()
		}
	}
	return value.String(value.Finish(out))
}
