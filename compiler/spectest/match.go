package spectest

import (
	"maps"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// All JSON in this package is compact, as lex needs it.

func isRecord(json string) bool { return strings.HasPrefix(json, "{") }

func isList(json string) bool { return strings.HasPrefix(json, "[") }

// exactly gives the expectation that only this value fits. key is its key in the record around it, if any.
func exactly(key, json string) model.Expected {
	e := model.Expected{Key: key, JSON: json}
	switch {
	case isRecord(json):
		for quoted, field := range lex.Members(json) {
			e.Parts = append(e.Parts, exactly(lex.KeyText(quoted), field))
		}
	case isList(json):
		for element := range lex.Elements(json) {
			e.Parts = append(e.Parts, exactly("", element))
		}
	}
	return e
}

// isPartial reports whether there is a `...` at any depth.
func isPartial(e model.Expected) bool { return e.IsOpen || slices.ContainsFunc(e.Parts, isPartial) }

// spell gives the JSON with each `...` in its place.
func spell(e model.Expected) string {
	if !isPartial(e) {
		return e.JSON
	}
	var parts []string
	for _, part := range e.Parts {
		label := ""
		if isRecord(e.JSON) {
			label = types.Quote(part.Key) + ":"
		}
		parts = append(parts, label+spell(part))
	}
	for _, key := range e.Absent {
		parts = append(parts, types.Quote(key)+"?:_|_")
	}
	if e.IsOpen {
		parts = append(parts, "...")
	}
	return e.JSON[:1] + strings.Join(parts, ",") + e.JSON[len(e.JSON)-1:]
}

// difference is a place where a value does not fit. One of want and got may be empty, for an absent field.
type difference struct {
	path      model.Path
	want, got string
	// isForbidden says that the test names the field as one that must be absent.
	isForbidden bool
}

// differences gives each place at which got does not fit want.
func differences(path model.Path, want model.Expected, got string) (found []difference) {
	switch {
	case isRecord(want.JSON) && isRecord(got):
		return fieldDifferences(path, want, got)
	case fits(want, got):
		return nil
	case isList(want.JSON) && isList(got):
		elements := slices.Collect(lex.Elements(got))
		if !allowsCount(want, len(elements)) {
			break
		}
		for i, part := range want.Parts {
			found = append(found, differences(slices.Concat(path, model.Path{{Kind: model.Index, Index: i}}), part, elements[i])...)
		}
		return found
	}
	return []difference{{path: path, want: spell(want), got: got}}
}

func fieldDifferences(path model.Path, want model.Expected, got string) (found []difference) {
	inside := func(key string) model.Path { return slices.Concat(path, model.Path{{Key: key}}) }
	fields := fieldsOf(got)
	for _, part := range want.Parts {
		found = append(found, differences(inside(part.Key), part, fields[part.Key])...)
		delete(fields, part.Key)
	}
	for _, key := range want.Absent {
		if fields[key] != "" {
			found = append(found, difference{path: inside(key), got: fields[key], isForbidden: true})
		}
	}
	if want.IsOpen {
		return found
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		found = append(found, difference{path: inside(key), got: fields[key]})
	}
	return found
}

func fieldsOf(record string) map[string]string {
	fields := map[string]string{}
	for quoted, field := range lex.Members(record) {
		fields[lex.KeyText(quoted)] = field
	}
	return fields
}

// allowsCount reports whether a record or a list can have so many parts.
func allowsCount(want model.Expected, count int) bool {
	return count == len(want.Parts) || want.IsOpen && count > len(want.Parts)
}

// fits reports whether a value is as expected. An absent one is empty, and fits nothing.
func fits(want model.Expected, got string) bool {
	switch {
	case want.JSON == got:
		return true
	case isRecord(want.JSON) && isRecord(got):
		for _, part := range want.Parts {
			if !fits(part, lex.Member(got, part.Key)) {
				return false
			}
		}
		for _, key := range want.Absent {
			if lex.Member(got, key) != "" {
				return false
			}
		}
		return want.IsOpen || len(fieldsOf(got)) == len(want.Parts)
	case isList(want.JSON) && isList(got):
		elements := slices.Collect(lex.Elements(got))
		return allowsCount(want, len(elements)) && slices.EqualFunc(want.Parts, elements[:len(want.Parts)], fits)
	}
	return got != "" && identity(want.JSON) == identity(got)
}

// identity is the same for equal values, however their keys are ordered and their numbers are spelt.
func identity(json string) string {
	return string(new(value.Context).AppendIdentity(nil, value.JSON(json)))
}

// pairing gives each expected event one of its own among those that a sink has sent.
type pairing struct {
	want []model.Expected
	got  []string
	// owner has, for each event of got, the index of the one in want that has taken it.
	owner []int
}

const nobody = -1

// pairOff pairs as many events as can be. It gives the expected ones that are left, and the indexes of the others.
func pairOff(want []model.Expected, got []string) (missing []model.Expected, extra []int) {
	p := pairing{want: want, got: got, owner: slices.Repeat([]int{nobody}, len(got))}
	equals := map[string][]int{}
	for j, event := range got {
		id := identity(event)
		equals[id] = append(equals[id], j)
	}
	// Expectations without `...` are paired first. Each fits only equal events, so it does not matter which it takes.
	isPaired := make([]bool, len(want))
	for i, event := range want {
		id := identity(event.JSON)
		if !isPartial(event) && len(equals[id]) > 0 {
			p.owner[equals[id][0]] = i
			equals[id] = equals[id][1:]
			isPaired[i] = true
		}
	}
	for i, event := range want {
		if isPartial(event) {
			isPaired[i] = p.take(i, map[int]bool{})
		}
		if !isPaired[i] {
			missing = append(missing, event)
		}
	}
	for j, owner := range p.owner {
		if owner == nobody {
			extra = append(extra, j)
		}
	}
	return missing, extra
}

// take pairs the partial expectation at index i with an event: a free one, or else one whose owner can be paired with
// another. This is the search for an augmenting path in bipartite matching. asked has the events whose owners it has
// already tried to move.
func (p *pairing) take(i int, asked map[int]bool) bool {
	for j, owner := range p.owner {
		if owner == nobody && fits(p.want[i], p.got[j]) {
			p.owner[j] = i
			return true
		}
	}
	for j, owner := range p.owner {
		if owner == nobody || asked[j] || !isPartial(p.want[owner]) || !fits(p.want[i], p.got[j]) {
			continue
		}
		asked[j] = true
		hasMoved := p.take(owner, asked)
		if hasMoved {
			p.owner[j] = i
			return true
		}
	}
	return false
}
