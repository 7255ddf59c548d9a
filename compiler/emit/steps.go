package emit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
)

// step writes a step that filters or edits.
func (k *worker) step(b *block, step model.Step) {
	switch step := step.(type) {
	case *model.Where:
		b.heading(step.Pos, "where "+step.Condition.Source.Value)
		test := k.evaluateCondition(b, step.Condition)
		b.add(jen.If(test.not().code).Block(b.leave))
	case *model.Set:
		b.heading(step.Pos, "set")
		k.edit(b, "Edit", k.assignments(b, step.Fields))
	case *model.Select:
		b.heading(step.Pos, "select")
		k.edit(b, "Rebuild", append(k.assignments(b, step.Fields), k.selected(b, step.Paths)...))
	case *model.Drop:
		b.heading(step.Pos, "drop")
		k.edit(b, "Edit", k.dropped(b, step.Paths))
	case *model.Rename:
		b.heading(step.Pos, "rename")
		k.edit(b, "Edit", k.moves(b, step.Moves))
	case *model.Merge:
		b.heading(step.Pos, "merge "+step.Record.Source.Value)
		record := k.evaluate(b, step.Record, false, "record")
		b.add(onWorker("Merge", jen.Id("e"), record))
		k.canFail = true
		k.handleFailure(b)
	case *model.Sample:
		k.sample(b, step)
	case *model.Deduplicate:
		k.deduplicate(b, step)
	case *model.Redact:
		k.redact(b, step)
	}
}

// edit applies changes, which are calls of event.Edit's methods, to one copy of the event.
func (k *worker) edit(b *block, begin string, changes []jen.Code) {
	if len(changes) < 2 {
		b.add(onWorker(begin, jen.Id("e")).Add(changes...))
		return
	}
	name := k.local("edit")
	b.add(jen.Id(name).Op(":=").Add(onWorker(begin, jen.Id("e"))))
	for _, change := range changes {
		b.add(jen.Id(name).Add(change))
	}
}

func (k *worker) change(method string, path model.Path, args ...jen.Code) jen.Code {
	return jen.Dot(method).Call(append([]jen.Code{k.field(path)}, args...)...)
}

func (k *worker) assignments(b *block, assignments []model.Assignment) (changes []jen.Code) {
	for _, a := range assignments {
		changes = append(changes, k.change("Set", a.Target.Path, k.evaluate(b, a.Value, true, keysOf(a.Target.Path)...)))
	}
	return changes
}

func (k *worker) moves(b *block, moves []model.Move) []jen.Code {
	var drops, puts []jen.Code
	for _, move := range moves {
		drops = append(drops, k.change("Drop", move.From.Path))
		puts = append(puts, k.change("Put", move.To.Path, k.bind(b, k.read(move.From.Path), keysOf(move.From.Path)...)))
	}
	return append(drops, puts...)
}

func (k *worker) selected(b *block, paths []model.FieldPath) (changes []jen.Code) {
	for _, group := range groupBySpan(paths) {
		v := k.read(group.keys)
		if !group.whole {
			v = k.call("Only", v, k.selection(group))
		}
		changes = append(changes, k.change("Put", group.keys, k.bind(b, v, keysOf(group.keys)...)))
	}
	return changes
}

func (k *worker) dropped(b *block, paths []model.FieldPath) []jen.Code {
	groups := groupBySpan(paths)
	// Each Put writes a value from before the step, so an outer one must not come after an inner one.
	slices.SortStableFunc(groups, func(a, b *pathGroup) int { return cmp.Compare(len(a.keys), len(b.keys)) })
	var puts, drops []jen.Code
	for _, group := range groups {
		if group.whole {
			drops = append(drops, k.change("Drop", group.keys))
		} else {
			v := k.call("Without", k.read(group.keys), k.selection(group))
			puts = append(puts, k.change("Put", group.keys, k.bind(b, v, keysOf(group.keys)...)))
		}
	}
	return append(puts, drops...)
}

// pathGroup is the paths that start with the same keys, and go on into a list unless they take it whole.
type pathGroup struct {
	keys  model.Path
	rests []model.Path
	whole bool
}

func groupBySpan(paths []model.FieldPath) (groups []*pathGroup) {
	byKeys := map[string]*pathGroup{}
	for _, path := range paths {
		keys, rest := splitKeys(path.Path)
		id := fmt.Sprintf("%q", keysOf(keys))
		if byKeys[id] == nil {
			byKeys[id] = &pathGroup{keys: keys}
			groups = append(groups, byKeys[id])
		}
		group := byKeys[id]
		group.rests, group.whole = append(group.rests, rest), group.whole || len(rest) == 0
	}
	return groups
}

func (k *worker) selection(group *pathGroup) jen.Code {
	tree := jen.Op("&").Qual(valuePackage, "Selection").Add(selectionBody(group.rests))
	return k.constant(fmt.Sprintf("selection %#v", group.rests), tree, append([]string{"inside"}, keysOf(group.keys)...)...)
}

func selectionBody(paths []model.Path) jen.Code {
	children := map[model.Segment][]model.Path{}
	for _, path := range paths {
		if len(path) == 0 {
			return jen.Values()
		}
		children[path[0]] = append(children[path[0]], path[1:])
	}
	var fields, indexes, members []jen.Code
	for _, segment := range slices.SortedFunc(maps.Keys(children), func(a, b model.Segment) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Index, b.Index))
	}) {
		switch body := selectionBody(children[segment]); segment.Kind {
		case model.Key:
			fields = append(fields, jen.Lit(segment.Key).Op(":").Add(body))
		case model.Index:
			indexes = append(indexes, jen.Lit(segment.Index).Op(":").Add(body))
		case model.Every:
			members = append(members, keyed("Every", jen.Op("&").Qual(valuePackage, "Selection").Add(body)))
		}
	}
	if fields != nil {
		members = append(members, keyed("Fields", jen.Map(jen.String()).Op("*").Qual(valuePackage, "Selection").Values(fields...)))
	}
	if indexes != nil {
		members = append(members, keyed("Indexes", jen.Map(jen.Int()).Op("*").Qual(valuePackage, "Selection").Values(indexes...)))
	}
	return jen.Values(members...)
}

func (k *worker) sample(b *block, step *model.Sample) {
	b.heading(step.Pos, "sample")
	var keeps jen.Code
	if step.By != nil {
		keeps = k.qual("step/sample", "KeepsKey").Call(k.context(), integer(step.Rate), k.evaluate(b, step.By, false, "key"))
	} else {
		keeps = jen.Id(k.keep(k.qual("step/sample", "NewCounter").Call(integer(step.Rate)), "sampler")).Dot("Keeps").Call()
	}
	b.add(jen.If(jen.Op("!").Add(keeps)).Block(b.leave))
}

func (k *worker) deduplicate(b *block, step *model.Deduplicate) {
	b.heading(step.Pos, "deduplicate")
	method, arguments := "IsRepeat", []jen.Code{jen.Id("e")}
	var settings []jen.Code
	if step.Within != 0 {
		settings = append(settings, keyed("Within", duration(step.Within)))
	}
	if step.Time != nil {
		method = "IsRepeatAt"
		arguments = append(arguments, k.evaluate(b, step.Time, false, "when"))
		settings = append(settings, keyed("ByEventTime", jen.True()))
	}
	for _, key := range step.Keys {
		arguments = append(arguments, k.evaluate(b, key, false, "key"))
	}
	settings = append(settings, keyed("Limit", integer(step.Limit)), keyed("MaxKeys", integer(step.MaxKeys)), keyed("ID", k.stepID(step)))
	const folder = "step/deduplicate"
	shared := k.constant(fmt.Sprintf("deduplicate %p", step), k.qual(folder, "New").Call(k.qual(folder, "Config").Values(settings...)), "deduplication")
	seen := k.keep(shared.Dot("Seen").Call(jen.Id("w")), "seen")
	b.add(jen.If(jen.Id(seen).Dot(method).Call(arguments...)).Block(b.leave))
	k.reading.counts = true
}

func (k *worker) redact(b *block, step *model.Redact) {
	b.heading(step.Pos, "redact")
	var patterns []jen.Code
	for _, text := range step.Patterns {
		patterns = append(patterns, k.pattern(text.Value))
	}
	members := []jen.Code{keyed("Patterns", jen.Index().Op("*").Add(k.qual("pattern", "Pattern")).Values(patterns...)), keyed("With", jen.Lit(step.With))}
	var paths []model.Path
	for _, field := range step.Fields {
		paths = append(paths, field.Path)
	}
	if paths != nil {
		members = append(members, keyed("Inside", jen.Op("&").Qual(valuePackage, "Selection").Add(selectionBody(paths))))
	}
	rules := jen.Op("&").Add(k.qual("step/redact", "Rules"), lines(members...))
	b.add(k.constant(fmt.Sprintf("redact %#v", rules), rules, "redaction").Dot("Apply").Call(jen.Op("&").Id("w").Dot("Workspace"), jen.Id("e")))
}
