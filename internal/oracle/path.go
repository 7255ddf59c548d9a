package oracle

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// path leads into an event. A segment is a key, an index such as [-1], or every.
type path []string

const every = "[*]"

var plainKey = regexp.MustCompile(`^[a-z_][a-z_0-9]*$`)

func isIndex(segment string) bool { return strings.HasPrefix(segment, "[") }

// picks reports whether a segment names element i of a list that has count elements.
func picks(segment string, i, count int) bool {
	return segment == every || segment == "["+strconv.Itoa(i)+"]" || segment == "["+strconv.Itoa(i-count)+"]"
}

// String gives the path as a spec writes it.
func (p path) String() string {
	text := "this"
	for _, segment := range p {
		switch {
		case isIndex(segment):
			text += segment
		case plainKey.MatchString(segment):
			text += "." + segment
		default:
			text += "[" + strconv.Quote(segment) + "]"
		}
	}
	return strings.TrimPrefix(text, "this.")
}

func (p path) child(segments ...string) path { return slices.Concat(p, segments) }

// parentOrSelf gives the path's parent, or the path itself if it has only one segment.
func (p path) parentOrSelf() path { return p[:max(1, len(p)-1)] }

// overlaps reports whether one path holds the other.
func (p path) overlaps(other path) bool {
	shorter := min(len(p), len(other))
	return slices.Equal(p[:shorter], other[:shorter])
}

// splitKeys gives the keys before the path's first index, and the rest.
func (p path) splitKeys() (keys, rest path) {
	end := slices.IndexFunc(p, isIndex)
	if end < 0 {
		return p, nil
	}
	return p[:end], p[end:]
}

// below gives the rest of each path that is this one, or lies inside it.
func (p path) below(paths []path) (rests []path) {
	for _, other := range paths {
		if len(other) >= len(p) && p.overlaps(other) {
			rests = append(rests, other[len(p):])
		}
	}
	return rests
}

func (v value) get(p path) value {
	if len(p) == 0 {
		return v
	}
	if !isIndex(p[0]) {
		return v.field(p[0]).get(p[1:])
	}
	elements := v.elements()
	for i, element := range elements {
		if picks(p[0], i, len(elements)) {
			return element.get(p[1:])
		}
	}
	return absent
}

// put writes at a path of keys, unless content is absent. A parent that is no record is replaced by one.
func (v value) put(p path, content value) value {
	if content == absent {
		return v
	}
	if len(p) == 0 {
		return content
	}
	return v.with(textOf(p[0]), v.field(p[0]).put(p[1:], content))
}

// set is put, except that null removes the field.
func (v value) set(p path, content value) value {
	if content.isNull() {
		return v.without([]path{p})
	}
	return v.put(p, content)
}

// rewrite gives a list or a record with each child changed, or removed where change gives absent.
// change gets the rest of each path that leads into the child.
func (v value) rewrite(paths []path, change func(child value, rests []path) value) value {
	rests := func(leadsIn func(segment string) bool) []path {
		var found []path
		for _, p := range paths {
			if leadsIn(p[0]) {
				found = append(found, p[1:])
			}
		}
		return found
	}
	switch {
	case v.isRecord():
		members := v.members()
		for i, m := range members {
			namesMember := func(segment string) bool { return segment == m.key.text() }
			members[i].value = change(m.value, rests(namesMember))
		}
		return recordOf(slices.DeleteFunc(members, func(m member) bool { return m.value == absent }))
	case v.isList():
		elements := v.elements()
		for i, element := range elements {
			namesElement := func(segment string) bool { return picks(segment, i, len(elements)) }
			elements[i] = change(element, rests(namesElement))
		}
		return listOf(slices.DeleteFunc(elements, func(element value) bool { return element == absent }))
	}
	return v
}

// anyEndsHere reports whether one of the paths is empty, and so names the value that it starts from.
func anyEndsHere(paths []path) bool {
	return slices.ContainsFunc(paths, func(p path) bool { return len(p) == 0 })
}

// without removes what the paths name. Indexes count in the lists as they were.
func (v value) without(paths []path) value {
	switch {
	case len(paths) == 0:
		return v
	case anyEndsHere(paths):
		return absent
	}
	return v.rewrite(paths, value.without)
}

// only keeps what the paths name. It gives absent if v is not the container that they lead into.
func (v value) only(paths []path) value {
	leadsIn := func(p path) bool {
		if isIndex(p[0]) {
			return v.isList()
		}
		return v.isRecord()
	}
	switch {
	case anyEndsHere(paths):
		return v
	case slices.ContainsFunc(paths, leadsIn):
		return v.rewrite(paths, value.only)
	}
	return absent
}

// redacted replaces the matches in every string inside the paths, and in each number that one names, alone or in
// a list. isInside says that a path has ended above v. A value without a match keeps its spelling.
func (v value) redacted(paths []path, isInside bool, pattern *regexp.Regexp, with string) value {
	isNamed := anyEndsHere(paths)
	isInside = isInside || isNamed
	switch {
	case v.isText() && isInside && pattern.MatchString(v.text()):
		return textOf(pattern.ReplaceAllLiteralString(v.text(), with))
	case v.isNumber() && isNamed && pattern.MatchString(string(v)):
		return textOf(pattern.ReplaceAllLiteralString(string(v), with))
	case isNamed && v.isList():
		paths = append(slices.Clone(paths), path{every})
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(p path) bool { return len(p) == 0 })
	return v.rewrite(paths, func(child value, rests []path) value { return child.redacted(rests, isInside, pattern, with) })
}
