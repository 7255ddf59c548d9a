package expr

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// This file has the result types of the functions that rearrange lists and records.

const containers = model.List | model.Record

// concatenated gives the type of concat's result.
func concatenated(lists []value) *types.Type {
	var elements []*types.Type
	for _, list := range lists {
		elements = append(elements, list.typ.Element())
	}
	return types.ListOf(types.Union(elements...))
}

// flattened gives the type of flatten's result.
func flattened(t *types.Type) *types.Type {
	return types.Union(types.ListOf(leavesOf(t.Element())), types.OpenRecord).Only(t.Kinds & containers)
}

// fieldsOf gives the type of any field that a record has.
func fieldsOf(record *types.Type) *types.Type { return record.Only(model.Record).AnyMember() }

// leavesOf gives the type of what is left of a list's element when all lists in it are opened.
func leavesOf(element *types.Type) *types.Type {
	leaves := element.Only(model.Any &^ model.List)
	if !element.May(model.List) {
		return leaves
	}
	// Lists of anything are nested without end.
	if element.Element().Kinds == model.Any {
		return types.Of(model.Any &^ model.List)
	}
	return types.Union(leaves, leavesOf(element.Element()))
}

// compacted gives the type of compact's result. It has the same fields, but those that hold a container may be gone.
func compacted(t *types.Type) *types.Type {
	if t.Kinds == model.Any || !t.May(containers) {
		return t
	}
	others := t.Only(model.Any &^ containers)
	record := t.Only(model.Record)
	if t.May(model.Record) && !record.IsClosed() {
		record = types.OpenRecord // what is known of the fields without a name may no longer hold
	}
	for name, field := range t.Only(model.Record).Fields() {
		field = compacted(field)
		if field.May(containers) {
			field = field.OrNull()
		}
		record = record.With(name, field)
	}
	members := []*types.Type{others, record}
	if t.May(model.List) {
		members = append(members, types.ListOf(compacted(t.Element()).Only(notNull)))
	}
	return types.Union(slices.DeleteFunc(members, func(member *types.Type) bool { return member.Kinds == 0 })...)
}

func (t *typer) fromPairs(list value) *types.Type {
	pair := list.typ.Element()
	if pair.Excludes(model.List) {
		t.errorf(diag.TypeMismatch, list.at, "from_pairs takes a list of pairs, but each element here is %s", types.Describe(pair.Kinds&notNull)).Help =
			"make each a list of a key and a value, as in from_pairs(map(list, [#.name, #.value]))"
		return types.Unknown
	}
	return types.RecordOf(pair.Element().OrNull())
}
