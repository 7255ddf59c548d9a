package value

import (
	"slices"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Selection is a tree of paths that reach into lists. An empty Selection takes the whole value.
type Selection struct {
	Fields map[string]*Selection
	// Indexes count from the end if negative.
	Indexes map[int]*Selection
	// Every is [*].
	Every *Selection
	// Ends says that one path takes the whole value, while others go on into it.
	Ends bool
}

// IsWhole reports whether a path ends here, and so takes the whole value.
func (s *Selection) IsWhole() bool {
	return s.Ends || s.Fields == nil && s.Indexes == nil && s.Every == nil
}

// Without gives v with the selected parts removed. Every index counts in its list as v has it.
func (c *Context) Without(v Value, s *Selection) Value {
	if v.Kind()&(KindList|KindRecord) == 0 {
		return v
	}
	buffer := c.Buffer()
	*buffer = appendWithout(*buffer, v.text, append(make(selections, 0, 32), s))
	return JSON(Finish(buffer))
}

// selections all apply to one value, as [0], [-1] and [*] do to the only element of a list. The selections for a
// child of the value are appended in the slice's spare capacity, which saves an allocation for each child.
type selections []*Selection

func (all selections) with(s *Selection) selections {
	if s == nil {
		return all
	}
	return append(all, s)
}

func (all selections) ofField(key string) selections {
	inner := all[len(all):]
	for _, s := range all {
		inner = inner.with(s.Fields[key])
	}
	return inner
}

func (all selections) ofElement(i, count int) selections {
	inner := all[len(all):]
	for _, s := range all {
		inner = inner.with(s.Indexes[i]).with(s.Indexes[i-count]).with(s.Every)
	}
	return inner
}

func (all selections) takeWhole() bool { return slices.ContainsFunc(all, (*Selection).IsWhole) }

func appendWithout(dst []byte, json string, all selections) []byte {
	switch {
	case len(all) > 0 && json[0] == '{':
		return appendRecordWithout(dst, json, all)
	case len(all) > 0 && json[0] == '[':
		return appendListWithout(dst, json, all)
	}
	return append(dst, json...)
}

func appendRecordWithout(dst []byte, record string, all selections) []byte {
	dst = append(dst, '{')
	for key, member := range lex.Members(record) {
		inner := all.ofField(lex.KeyText(key))
		if !inner.takeWhole() {
			dst = appendWithout(lex.AppendKey(dst, key), member, inner)
		}
	}
	return append(dst, '}')
}

func appendListWithout(dst []byte, list string, all selections) []byte {
	i, count := 0, 0
	if slices.ContainsFunc(all, func(s *Selection) bool { return s.Indexes != nil }) {
		count = JSON(list).Count()
	}
	dst = append(dst, '[')
	for element := range lex.Elements(list) {
		inner := all.ofElement(i, count)
		if !inner.takeWhole() {
			dst = appendWithout(lex.Separate(dst), element, inner)
		}
		i++
	}
	return append(dst, ']')
}

// Only gives the selected parts of v, or an absent value if v is not the container that s reaches into.
// An element that has none of its selected fields stays, as an empty record, so that indexes hold.
func (c *Context) Only(v Value, s *Selection) Value {
	if !s.reaches(v.Kind()) {
		return Value{}
	}
	buffer := c.Buffer()
	*buffer = appendOnly(*buffer, v.text, s)
	return JSON(Finish(buffer))
}

// reaches reports whether s can select anything in a value of this kind.
func (s *Selection) reaches(kind Kind) bool {
	return s.IsWhole() || kind == KindRecord && s.Fields != nil || kind == KindList && s.Every != nil
}

func appendOnly(dst []byte, json string, s *Selection) []byte {
	switch {
	case s.IsWhole():
		return append(dst, json...)
	case json[0] == '{':
		dst = append(dst, '{')
		for key, member := range lex.Members(json) {
			if inner := s.Fields[lex.KeyText(key)]; inner != nil && inner.reaches(JSON(member).Kind()) {
				dst = appendOnly(lex.AppendKey(dst, key), member, inner)
			}
		}
		return append(dst, '}')
	}
	dst = append(dst, '[')
	for element := range lex.Elements(json) {
		if s.Every.reaches(JSON(element).Kind()) {
			dst = appendOnly(lex.Separate(dst), element, s.Every)
		}
	}
	return append(dst, ']')
}
