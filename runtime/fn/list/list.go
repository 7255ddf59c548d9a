// Package list has the functions that rearrange lists and records.
package list

import (
	"github.com/pipec-dev/pipec/runtime/fn/internal/repeats"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Compact is compact. The outermost list or record stays, even if nothing is left in it.
func Compact(c *value.Context, v value.Value) value.Value {
	if v.Kind()&(value.KindList|value.KindRecord) == 0 {
		return v
	}
	buffer := c.Buffer()
	*buffer = appendCompact(*buffer, c.Encode(v))
	return value.JSON(value.Finish(buffer))
}

func appendCompact(dst []byte, json string) []byte {
	switch json[0] {
	case '{':
		dst = append(dst, '{')
		for key, member := range lex.Members(json) {
			dst = appendUnlessEmpty(lex.AppendKey(dst, key), len(dst), member)
		}
		return append(dst, '}')
	case '[':
		dst = append(dst, '[')
		for element := range lex.Elements(json) {
			dst = appendUnlessEmpty(lex.Separate(dst), len(dst), element)
		}
		return append(dst, ']')
	}
	return append(dst, json...)
}

// appendUnlessEmpty appends a compacted value. If that is null or empty, it cuts dst back to before the value's key.
func appendUnlessEmpty(dst []byte, beforeKey int, json string) []byte {
	start := len(dst)
	dst = appendCompact(dst, json)
	switch string(dst[start:]) {
	case "null", "{}", "[]":
		return dst[:beforeKey]
	}
	return dst
}

// Concat is concat. A null adds nothing, and the result is null only if all are.
func Concat(c *value.Context, first, second, third, fourth, fifth, sixth value.Value) value.Value {
	joined := c.NewList()
	hasList := false
	for _, list := range [...]value.Value{first, second, third, fourth, fifth, sixth} {
		if list.IsNull() {
			continue
		}
		if list.Kind() != value.KindList {
			return c.Mistyped("concat", list, "lists")
		}
		hasList = true
		for element := range list.Elements() {
			joined.Add(element)
		}
	}
	if !hasList {
		return value.Null()
	}
	return finish(c, "concat", joined)
}

// finish gives what a function has built, or fails if that is too large.
func finish(c *value.Context, function string, built value.Builder) value.Value {
	const closer = 1
	if !c.ResultFits(function, built.Size()+closer) {
		return value.Null()
	}
	return built.Done()
}

// Unique is unique. Of elements that are ==, it keeps the first.
func Unique(c *value.Context, list value.Value) value.Value {
	if list.Kind() != value.KindList {
		return c.Mistyped("unique", list, "a list")
	}
	kept := c.NewList()
	identities := c.Buffer()
	seen := newIndex()
	defer seen.release()
	mark := c.Mark()
	for element := range list.Elements() {
		start := len(*identities)
		*identities = c.AppendIdentity(*identities, element)
		isNew := seen.put(lex.View((*identities)[start:]), element)
		if isNew {
			kept.Add(element)
		}
		c.Release(mark)
	}
	return kept.Done()
}

// Values is values.
func Values(c *value.Context, record value.Value) value.Value {
	if record.Kind() != value.KindRecord {
		return c.Mistyped("values", record, "a record")
	}
	values := c.NewList()
	for _, member := range lex.Members(c.Encode(record)) {
		values.Add(value.JSON(member))
	}
	return values.Done()
}

// Flatten is flatten.
func Flatten(c *value.Context, v value.Value) value.Value {
	if v.Kind() == value.KindList {
		flat := c.NewList()
		addLeaves(flat, c.Encode(v))
		return flat.Done()
	}
	if v.Kind() != value.KindRecord {
		return c.Mistyped("flatten", v, "a list or a record")
	}
	flat := c.NewRecord()
	fits := putLeaves(c, flat, c.Buffer(), c.Encode(v))
	if !fits {
		return value.Null()
	}
	// Two paths can have one spelling, as in {"a.b": 1, a: {b: 2}}.
	return repeats.Gather(c, flat.Done())
}

func addLeaves(flat value.Builder, list string) {
	for element := range lex.Elements(list) {
		if element[0] == '[' {
			addLeaves(flat, element)
		} else {
			flat.Add(value.JSON(element))
		}
	}
}

// putLeaves puts a record's fields under their keys, each after prefix. It fails, and reports false, if they do not fit.
func putLeaves(c *value.Context, flat value.Builder, prefix *[]byte, record string) (fits bool) {
	length := len(*prefix)
	mark := c.Mark()
	for key, member := range lex.Members(record) {
		*prefix = append((*prefix)[:length], c.Format(value.JSON(key))...)
		c.Release(mark)
		if member[0] == '{' && member != "{}" {
			*prefix = append(*prefix, '.')
			fits = putLeaves(c, flat, prefix, member)
		} else {
			flat.Put(lex.View(*prefix), value.JSON(member))
			fits = c.ResultFits("flatten", flat.Size())
		}
		if !fits {
			return false
		}
	}
	return true
}

// ToPairs is to_pairs.
func ToPairs(c *value.Context, record value.Value) value.Value {
	if record.Kind() != value.KindRecord {
		return c.Mistyped("to_pairs", record, "a record")
	}
	pairs := c.NewList()
	json := c.Encode(record)
	mark := c.Mark()
	for key, member := range lex.Members(json) {
		pairs.Add(c.List(value.JSON(key), value.JSON(member)))
		c.Release(mark)
	}
	return finish(c, "to_pairs", pairs)
}

// FromPairs is from_pairs. A repeated key keeps its first place and gets its last value.
func FromPairs(c *value.Context, list value.Value) value.Value {
	if list.Kind() != value.KindList {
		return c.Mistyped("from_pairs", list, "a list")
	}
	fields := newIndex()
	defer fields.release()
	for pair := range list.Elements() {
		if pair.Kind() != value.KindList || pair.Count() != 2 {
			return c.Fail("from_pairs: an element is not a list of a key and a value")
		}
		key, isKey := c.Label(pair.Index(0))
		if !isKey {
			return c.Fail("from_pairs: a key is " + pair.Index(0).Kind().String())
		}
		fields.put(key, pair.Index(1))
	}
	record := c.NewRecord()
	for _, field := range fields.entries {
		record.Put(field.key, field.value)
	}
	return record.Done()
}
