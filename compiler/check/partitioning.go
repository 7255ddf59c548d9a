package check

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
)

// A step with state works only if all events with equal keys reach the same worker and replica. This file proves that:
// it rewrites the step's keys in terms of the event as it was when it was routed, and tests whether they determine
// the routing key.

// partitioning says how events were shared out among workers or replicas, and what steps have changed since.
type partitioning struct {
	pos diag.Pos
	// key is the expression that decided where each event went. It is nil if they were shared out in no particular way.
	key *model.Expr
	// readers says that the workers are the readers of a source.
	readers bool
	// lenient is set after a mistake in the key. Nothing more is then reported about it.
	lenient bool
	// since has the changes of the latest step, and through that those of the earlier ones.
	since *rewrite
}

// rewrite is the changes of one step, in a linked list from the latest step to the earliest.
type rewrite struct {
	changes []change
	earlier *rewrite
}

// change says that a step gives a field or a local a new value. value is an expression on the event before the step,
// or nil if there is none that describes it. An empty path stands for the whole event.
type change struct {
	root  model.Root
	path  model.Path
	value model.Node
}

func sourcePartitioning(source *model.Source) partitioning {
	split := partitioning{pos: source.Pos}
	if slices.ContainsFunc(source.Driver.Fields.Fields, func(field model.ShapeField) bool { return field.Name == "partition" }) {
		split.key = &model.Expr{Source: model.Text{Value: "$meta.key"}, Root: model.Field{Root: model.Meta, Path: model.Path{{Key: "key"}}}}
	}
	return split
}

func topicPartitioning(topic *model.Topic) partitioning {
	key, _ := model.Lookup(topic.Kafka, "key").(*model.Expr)
	return partitioning{pos: topic.Pos, key: key, lenient: topic.Broken || key != nil && key.Root == nil}
}

// changesOf gives what a step does to fields. A change in a nested step has no value, since it may not happen.
func changesOf(step model.Step) (changes []change) {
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
				for _, c := range changesOf(inner) {
					changes = append(changes, change{path: c.path})
				}
			}
		}
	}
	return changes
}

func changesAt(paths []model.FieldPath) (changes []change) {
	for _, path := range paths {
		changes = append(changes, change{path: path.Path.LeadingKeys()})
	}
	return changes
}

// selection gives the changes of select's list form: each record of which it keeps only a part has changed. The fields
// that it leaves out altogether need no change, since nothing can read them.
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

// replacement gives the changes of replace: the fields of a record literal, and then an unknown change of everything else.
func replacement(step *model.Replace) (changes []change) {
	literal, _ := step.Record.Root.(model.RecordOf)
	for i, key := range literal.Keys {
		changes = append(changes, change{path: model.Path{{Key: key}}, value: literal.Values[i]})
	}
	return append(changes, change{path: model.Path{}})
}

// mergedFields gives the changes of merge: the record's fields if their names are known, or else any field.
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

func (split partitioning) after(changes []change) partitioning {
	if split.key != nil && changes != nil {
		split.since = &rewrite{changes, split.since}
	}
	return split
}

func (s stream) after(changes []change) stream {
	if s.workers != nil {
		s.workers = new(s.workers.after(changes))
	}
	s.partitionings = slices.Clone(s.partitionings)
	for i, split := range s.partitionings {
		s.partitionings[i] = split.after(changes)
	}
	return s
}

// keepsTogether reports whether events with equal keys have all gone to one place.
func (split partitioning) keepsTogether(keys []model.Node) bool {
	if split.lenient || slices.Contains(keys, nil) {
		return true
	}
	if split.key == nil {
		return false
	}
	// Undoing steps can double an expression each time. Past this many nodes, the keys get the benefit of the doubt.
	budget := 10_000
	known := map[string]bool{}
	for _, key := range keys {
		for r := split.since; r != nil && key != nil; r = r.earlier {
			key = r.undo(key, &budget)
		}
		learn(known, key)
	}
	return budget <= 0 || determined(split.key.Root, known)
}

// undo rewrites an expression in terms of the event before the step, or gives nil if that is impossible. budget counts
// down the nodes that may still be visited.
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
		copied, isField := c.value.(model.Field)
		if isField && shared == len(c.path) {
			return model.Field{Root: copied.Root, Path: slices.Concat(copied.Path, field.Path[shared:])}
		}
		if len(c.path) == len(field.Path) {
			return c.value
		}
		return nil
	}
	return node
}

// learn adds an expression to the known ones. The elements of a known list or record literal are known too.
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

// determined reports whether the values of the known expressions decide the value of node.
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
		if expr.RowOf(node).Volatile {
			return false
		}
	}
	return known[expr.Canonical(node)] || !slices.ContainsFunc(expr.Operands(node), func(operand model.Node) bool { return !determined(operand, known) })
}
