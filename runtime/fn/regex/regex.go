// Package regex has the functions that take a regular expression.
package regex

import (
	"slices"

	"github.com/pipec-dev/pipec/runtime/fn/internal/repeats"
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Replace is replace_regex.
func Replace(c *value.Context, v value.Value, regex *pattern.Pattern, with value.Value) value.Value {
	s, ok := c.Need("replace_regex", v)
	template, templateOK := c.Need("replace_regex", with)
	if !ok || !templateOK {
		return value.Null()
	}
	var out *[]byte
	copied := 0
	for match := range regex.All(s) {
		if out == nil {
			out = c.Buffer()
		}
		*out = append(*out, s[copied:match[0]]...)
		var hasGroups bool
		*out, hasGroups = regex.Expand(*out, template, s, match)
		if !hasGroups {
			return c.Fail("replace_regex: the replacement names a group that the pattern lacks; $$ stands for a plain $")
		}
		copied = match[1]
		fits := c.ResultFits("replace_regex", len(*out))
		if !fits {
			return value.Null()
		}
	}
	if out == nil {
		return v
	}
	*out = append(*out, s[copied:]...)
	return value.String(value.Finish(out))
}

// Parse is parse_regex. A group that took no part in the match is left out. Groups of one name that both took
// part give a list.
func Parse(c *value.Context, v value.Value, regex *pattern.Pattern) value.Value {
	s, ok := c.Need("parse_regex", v)
	if !ok {
		return value.Null()
	}
	for match := range regex.First(s) {
		return groups(c, regex, s, match)
	}
	return value.Null()
}

func groups(c *value.Context, regex *pattern.Pattern, s string, match []int) value.Value {
	record, taken := c.NewRecord(), make([]string, 0, 32)
	hasRepeat := false
	for i, name := range regex.SubexpNames() {
		if name != "" && match[2*i] >= 0 {
			record.Put(name, value.String(s[match[2*i]:match[2*i+1]]))
			hasRepeat = hasRepeat || slices.Contains(taken, name)
			taken = append(taken, name)
		}
	}
	if hasRepeat {
		return repeats.Gather(c, record.Done())
	}
	return record.Done()
}
