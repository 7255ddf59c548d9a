package core

import (
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Has is has.
func Has(_ *value.Context, v value.Value) bool { return v.Exists() }

// Len is len.
func Len(c *value.Context, v value.Value) value.Value {
	if text, ok := c.Text(v); ok {
		return value.Int(int64(lex.CountCharacters(text)))
	}
	if v.Kind()&(value.KindList|value.KindRecord) == 0 {
		return c.Mistyped("len", v, "a string, a list or a record")
	}
	return value.Int(int64(v.Count()))
}

// Keys is keys.
func Keys(c *value.Context, record value.Value) value.Value {
	if record.Kind() != value.KindRecord {
		return c.Mistyped("keys", record, "a record")
	}
	keys := c.NewList()
	for key := range lex.Members(c.Encode(record)) {
		keys.Add(value.JSON(key))
	}
	return keys.Done()
}

// Any is any.
func Any(c *value.Context, list value.Value, test func(value.Value) bool) bool {
	return isList(c, "any", list) && some(c, list, test, true)
}

// All is all. It is true for an empty list, and false for null.
func All(c *value.Context, list value.Value, test func(value.Value) bool) bool {
	return isList(c, "all", list) && !some(c, list, test, false)
}

// some reports whether test gives this outcome for any element.
func some(c *value.Context, list value.Value, test func(value.Value) bool, outcome bool) bool {
	mark := c.Mark()
	for element := range list.Elements() {
		if test(element) == outcome {
			return true
		}
		c.Release(mark)
	}
	return false
}

// Filter is filter.
func Filter(c *value.Context, list value.Value, test func(value.Value) bool) value.Value {
	if !isList(c, "filter", list) {
		return value.Null()
	}
	kept := c.NewList()
	mark := c.Mark()
	for element := range list.Elements() {
		if test(element) {
			kept.Add(element)
		}
		c.Release(mark)
	}
	return kept.Done()
}

// Map is map.
func Map(c *value.Context, list value.Value, transform func(value.Value) value.Value) value.Value {
	if !isList(c, "map", list) {
		return value.Null()
	}
	results := c.NewList()
	mark := c.Mark()
	for element := range list.Elements() {
		results.Add(transform(element))
		if !c.ResultFits("map", results.Size()) {
			return value.Null()
		}
		c.Release(mark)
	}
	return results.Done()
}

func isList(c *value.Context, function string, v value.Value) bool {
	if v.Kind() != value.KindList {
		c.Mistyped(function, v, "a list")
		return false
	}
	return true
}
