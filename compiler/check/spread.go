package check

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
)

// spread is how events were shared out among workers or replicas, and what was done to them since.
type spread struct {
	pos diag.Pos
	// key decided where each went; nil if nothing did.
	key *model.Expr
	// readers says that the workers are a source's. lenient follows a mistake.
	readers, lenient bool
	since            *rewrite
}

// rewrite is what a step does to fields.
type rewrite struct {
	changes []change
	earlier *rewrite
}

// change gives a field a value in terms of the event before, or one that cannot be told if that is nil.
type change struct {
	root  model.Root
	path  model.Path
	value model.Node
}

func sourceSpread(source *model.Source) spread {
	way := spread{pos: source.Pos}
	if slices.ContainsFunc(source.Driver.Fields.Fields, func(field model.ShapeField) bool { return field.Name == "partition" }) {
		way.key = &model.Expr{Source: model.Text{Value: "$meta.key"}, Root: model.Field{Root: model.Meta, Path: model.Path{{Key: "key"}}}}
	}
	return way
}

func topicSpread(topic *model.Topic) spread {
	key, _ := model.Lookup(topic.Kafka, "key").(*model.Expr)
	return spread{pos: topic.Pos, key: key, lenient: topic.Broken || key != nil && key.Root == nil}
}

func rewriteOf(step model.Step) (changes []change) {
	assign := func(fields []model.Assignment, known bool) {
		for _, field := range fields {
			changes = append(changes, change{path: field.Target.Path})
			if known {
				changes[len(changes)-1].value = field.Value.Root
			}
		}
	}
	switch step := step.(type) {
	case *model.Set:
		assign(step.Fields, true)
	case *model.Select:
		assign(step.Fields, true)
		changes = append(changes, selection(step)...)
	case *model.Summarize:
		assign(step.Aggregates, false)
	case *model.Unroll:
		changes = append(changes, change{path: step.Path.Path})
	case *model.Rename:
		for _, move := range step.Moves {
			changes = append(changes, change{path: move.To.Path, value: model.Field{Path: move.From.Path}})
		}
		for _, move := range step.Moves {
			changes = append(changes, change{path: move.From.Path})
		}
	case *model.Drop:
		changes = changesAt(step.Paths)
	case *model.Redact:
		changes = changesAt(step.Fields)
		if step.Fields == nil {
			changes = []change{{path: model.Path{}}}
		}
	case *model.OCSF:
		if step.HasMap {
			changes = []change{{path: model.Path{}}}
		}
	case *model.Sigma:
		changes = alertChanges()
	case *model.Replace:
		changes = replacement(step)
	case *model.Merge:
		changes = mergedFields(step)
	}
	for _, nested := range model.Nested(step) {
		for _, inner := range nested {
			if _, isCopy := inner.(*model.Fork); !isCopy {
				for _, c := range rewriteOf(inner) {
					changes = append(changes, change{path: c.path})
				}
			}
		}
	}
	return changes
}

func changesAt(paths []model.FieldPath) (changes []change) {
	for _, path := range paths {
		keys, _ := path.Path.SplitKeys()
		changes = append(changes, change{path: keys})
	}
	return changes
}

// selection changes the records that a select keeps only a part of. What it leaves out altogether cannot be read.
func selection(step *model.Select) (changes []change) {
	for _, path := range step.Paths {
		keys, rest := path.Path.SplitKeys()
		if len(rest) > 0 {
			changes = append(changes, change{path: keys})
		}
		for end := range keys {
			others := append(slices.Clone(keys[:end]), model.Segment{Kind: model.Every})
			changes = append(changes, change{path: others})
		}
	}
	return changes
}

// replacement gives the fields of a record that the spec spells out. Any other field may have any value.
func replacement(step *model.Replace) (changes []change) {
	literal, _ := step.Record.Root.(model.RecordOf)
	for i, key := range literal.Keys {
		changes = append(changes, change{path: model.Path{{Key: key}}, value: literal.Values[i]})
	}
	return append(changes, change{path: model.Path{}})
}

// mergedFields goes by the names in a record that the spec spells out. Any other may change any field.
func mergedFields(step *model.Merge) (changes []change) {
	names, isKnown := expr.KeysOf(step.Record.Root)
	if !isKnown {
		return []change{{path: model.Path{}}}
	}
	for _, name := range names {
		changes = append(changes, change{path: model.Path{{Key: name}}})
	}
	return changes
}

func (way spread) after(changes []change) spread {
	if way.key != nil && changes != nil {
		way.since = &rewrite{changes, way.since}
	}
	return way
}

func (s stream) after(changes []change) stream {
	if s.workers != nil {
		s.workers = new(s.workers.after(changes))
	}
	s.spreads = slices.Clone(s.spreads)
	for i, way := range s.spreads {
		s.spreads[i] = way.after(changes)
	}
	return s
}

// keepsTogether reports whether events with equal keys have all gone to one place.
func (way spread) keepsTogether(keys []model.Node) bool {
	if way.lenient || slices.Contains(keys, nil) {
		return true
	}
	if way.key == nil {
		return false
	}
	budget := 10_000
	known := map[string]bool{}
	for _, key := range keys {
		for r := way.since; r != nil && key != nil; r = r.earlier {
			key = r.undo(key, &budget)
		}
		learn(known, key)
	}
	return budget <= 0 || determined(way.key.Root, known)
}

// undo writes a node in terms of the event before the rewrite, or gives nil.
func (r *rewrite) undo(node model.Node, budget *int) model.Node {
	*budget--
	if *budget <= 0 {
		return nil
	}
	field, ok := node.(model.Field)
	if !ok {
		return expr.MapOperands(node, func(operand model.Node) model.Node { return r.undo(operand, budget) })
	}
	for _, c := range r.changes {
		shared := min(len(c.path), len(field.Path))
		if c.root != field.Root || !slices.Equal(c.path[:shared], field.Path[:shared]) {
			continue
		}
		if origin, isField := c.value.(model.Field); isField && shared == len(c.path) {
			return model.Field{Root: origin.Root, Path: slices.Concat(origin.Path, field.Path[shared:])}
		} else if len(c.path) == len(field.Path) {
			return c.value
		}
		return nil
	}
	return node
}

// learn notes that a node's value is known, and so are those that a literal puts side by side.
func learn(known map[string]bool, node model.Node) {
	switch node.(type) {
	case nil:
		return
	case model.ListOf, model.RecordOf:
		for _, operand := range expr.Operands(node) {
			learn(known, operand)
		}
	}
	known[expr.Canonical(node)] = true
}

func determined(node model.Node, known map[string]bool) bool {
	switch node := node.(type) {
	case model.Field:
		for end := range len(node.Path) + 1 {
			if node.Root == model.Element || known[expr.Canonical(model.Field{Root: node.Root, Path: node.Path[:end]})] {
				return true
			}
		}
		return false
	case model.Call:
		if row, _ := function.Lookup(node.Name); row.Volatile {
			return false
		}
	}
	return known[expr.Canonical(node)] || !slices.ContainsFunc(expr.Operands(node), func(operand model.Node) bool { return !determined(operand, known) })
}
