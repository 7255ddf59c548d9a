package ir

import (
	"regexp"
	"slices"

	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/grok"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
	"github.com/pipec-dev/pipec/compiler/types"
)

// This file lowers merge and replace, which take their fields from a record.

// merge becomes a store for each field, where the fields and their order are known.
func (b *builder) merge(op plan.Do, step *model.Merge) {
	b.heading(step.Pos, "merge "+step.Record.Source.Value)
	record, names := capturesOf(step.Record.Root)
	if names == nil {
		record, names = columnsOf(step.Record.Root)
	}
	if names == nil {
		record = step.Record.Root
		names = groupsOf(record)
	}
	if names == nil {
		merged := b.operand(step.Record, "merge", "record")
		b.add(&Effect{Op: op, Args: []model.Node{merged}, Edits: true})
		b.add(&Check{Pos: step.Record.Source.Pos, Via: step.Via})
		return
	}
	groups := b.let(record, Value, "group")
	b.check(step.Record, "merge")
	b.storeEach(groups, names)
}

func (b *builder) storeEach(record model.Node, names []string) {
	for _, name := range names {
		path := model.Path{{Key: name}}
		b.add(&Store{Path: path, Value: partOf(record, path), KeepsNull: true})
	}
}

// replace clears the event and stores each field, if the record's fields are known. Any other record is merged into the
// cleared event.
func (b *builder) replace(step *model.Replace) {
	b.heading(step.Pos, "replace "+step.Record.Source.Value)
	literal, isLiteral := step.Record.Root.(model.RecordOf)
	if isLiteral {
		stores := b.fieldsOf(literal, nil)
		b.check(step.Record, "replace")
		b.add(&Clear{})
		b.add(stores...)
		return
	}
	check := func() Statement { return &Check{Pos: step.Record.Source.Pos, Via: step.Via} }
	_, isCall := step.Record.Root.(model.Call)
	_, names := capturesOf(step.Record.Root)
	record := b.let(step.Record.Root, Value, "record")
	b.check(step.Record, "replace")
	if isCall && names != nil {
		refusal := Block{&Let{&Local{Words: []string{"unmatched"}}, WholeEvent{Of: null}}, check()}
		b.add(&If{Test: model.Binary{Op: "==", Left: record, Right: null}, Then: refusal})
		b.add(&Clear{})
		b.storeEach(record, names)
		return
	}
	whole := b.let(WholeEvent{Of: record}, Value, "whole")
	b.add(check())
	b.add(&Clear{})
	b.add(&Effect{Op: plan.Do{Step: &model.Merge{At: step.At, Record: step.Record}}, Args: []model.Node{whole}, Edits: true})
	b.add(check())
}

// fieldsOf gives the stores that build a record below a path. Unlike set, they keep null.
func (b *builder) fieldsOf(literal model.RecordOf, parent model.Path) (stores Block) {
	for i, key := range literal.Keys {
		path := slices.Concat(parent, model.Path{{Key: key}})
		node := literal.Values[i]
		inner, isNested := node.(model.RecordOf)
		if isNested {
			stores = append(stores, b.fieldsOf(inner, path)...)
			continue
		}
		if mayBeInvalidText(node) {
			node = Repaired{Of: node}
		}
		stores = append(stores, &Store{Path: path, Value: Present{Of: b.let(node, Value, path.Keys()...)}, KeepsNull: true})
	}
	return stores
}

// groupsOf gives the fields of a record that is made of a pattern's groups. It gives nil for any other operand, and
// if a name is used twice, since the order then depends on the match.
func groupsOf(node model.Node) (names []string) {
	picker := rowOf(node).Picker
	if picker == nil || !picker.PicksGroups {
		return nil
	}
	source, _ := model.TextOf(node.(model.Call).Args[1])
	for _, name := range regexp.MustCompile(source).SubexpNames() {
		if slices.Contains(names, name) {
			return nil
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// capturesOf recognises a call of parse_grok, alone or before `?? {}`. It gives a plain call with the same fields, and
// their keys in order. For any other operand the keys are nil.
func capturesOf(node model.Node) (call model.Node, keys []string) {
	parse, isQuiet := callOrNothing(node)
	if parse.Name != "parse_grok" || isQuiet && canFail(parse.Args[0]) {
		return nil, nil
	}
	if isQuiet {
		parse.Name = function.GrokOrNull.Name
	}
	return parse, grok.FromNode(parse.Args[1]).Keys()
}

// columnsOf is capturesOf for parse_csv with names.
func columnsOf(node model.Node) (call model.Node, keys []string) {
	parse, isQuiet := callOrNothing(node)
	if parse.Name != function.NamedCSV.Name || isQuiet && canFail(parse.Args[0]) {
		return nil, nil
	}
	if isQuiet {
		parse.Name = function.NamedCSVOrNull.Name
	}
	list, _ := parse.Args[2].(model.Const)
	names, _ := types.Elements(list.JSON)
	for _, name := range names {
		key, _ := types.Unquote(name)
		if key != "" {
			keys = append(keys, key)
		}
	}
	return parse, keys
}

// callOrNothing gives the call of an operand that is `f(…)` or `f(…) ?? {}`, or else the zero Call. isQuiet is true for
// the second form, which hides the call's failure.
func callOrNothing(node model.Node) (call model.Call, isQuiet bool) {
	fallback, _ := node.(model.Binary)
	right, _ := fallback.Right.(model.Const)
	record, isRecord := fallback.Right.(model.RecordOf)
	isQuiet = fallback.Op == "??" && (right.JSON == "{}" || isRecord && len(record.Keys) == 0)
	if isQuiet {
		node = fallback.Left
	}
	call, _ = node.(model.Call)
	return call, isQuiet
}
