package scrub

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// way collects what some steps, on any of their branches, do to the record that entered them.
type way struct {
	reads []read
	drops []model.Path
	// overwritten has the fields that a step replaces, and constants those of them that it sets to a constant.
	overwritten, constants []model.Path
	// selections has the paths that each select keeps.
	selections [][]model.Path
	// redactions has the redact steps that come before the first output.
	redactions []*model.Redact
	hasOutput  bool
	// exposes says that a value which must stay in the letter is overwritten or redacted later.
	exposes bool
	// hasMoved says that an ocsf or a sigma step has moved the fields, so that later paths do not lead into the entered record.
	hasMoved bool
}

// read is a use of a part of the entered record.
type read struct {
	path model.Path
	// gone has the paths that had been dropped or overwritten before the read.
	gone     []model.Path
	isOutput bool
}

// sees reports whether the read may get some of what the entered record has at a path.
func (r read) sees(path model.Path) bool { return overlap(r.path, path) && !anyCovers(r.gone, path) }

func (w *way) isRead(path model.Path) bool {
	return slices.ContainsFunc(w.reads, func(r read) bool { return r.sees(path) })
}

func (w *way) steps(steps []model.Step, v view) view {
	for _, step := range steps {
		if v.hasEnded {
			break
		}
		w.expressions(step, v)
		v = w.step(step, v)
	}
	return v
}

// step gives the view after a step whose expressions have been noted.
func (w *way) step(step model.Step, v view) view {
	switch step := step.(type) {
	case *model.Set:
		return w.set(step, v)
	case *model.Select:
		return w.selection(step, v)
	case *model.Drop:
		for _, field := range step.Paths {
			v = w.drop(field.Path, v)
		}
	case *model.Rename:
		return w.rename(step, v)
	case *model.Merge:
		for _, key := range knownKeys(step.Record) {
			w.overwrite(model.Path{{Key: key}})
		}
	case *model.Unroll:
		// Later steps see one element in place of the list, so their paths do not say what to remove from the list.
		w.read(step.Path.Path, v)
		w.overwrite(step.Path.Path)
	case *model.OCSF:
		w.read(nil, v)
		w.hasMoved = w.hasMoved || step.HasMap
	case *model.Sigma:
		w.read(nil, v)
		w.hasMoved = true
	case *model.Redact:
		w.redact(step)
	case *model.Replace:
		return w.selection(asSelection(step), v)
	case *model.If, *model.Switch:
		after := view{hasEnded: true}
		for _, branch := range model.Nested(step) {
			after = either(after, w.steps(branch, v))
		}
		return after
	case *model.Fail:
		// This does not end the way: after the spec is fixed, a replay goes on from here and needs the same fields.
	case *model.Fork:
		w.steps(step.Steps, v)
	case *model.Parallel:
		return w.steps(step.Steps, v)
	case *model.To, *model.LoadBalance, *model.Publish, *model.Summarize:
		w.output(v)
		v.hasEnded = true
	}
	return v
}

func (w *way) expressions(step model.Step, v view) {
	for _, node := range nodesOf(expressionsOf(step)) {
		field, isField := node.(model.Field)
		if isField && field.Root == model.Event {
			keys, _ := field.Path.SplitKeys()
			w.read(keys, v)
		}
		if isField && field.Root == model.Raw {
			w.read(nil, view{}) // $raw still has what the steps have dropped
		}
	}
}

func (w *way) read(path model.Path, v view) {
	for _, part := range v.visible(path) {
		w.reads = append(w.reads, read{path: part, gone: v.gone})
	}
}

func (w *way) output(v view) {
	w.hasOutput = true
	for _, part := range v.visible(nil) {
		w.reads = append(w.reads, read{path: part, gone: v.gone, isOutput: true})
	}
}

// overwrite notes that a step replaces a field. If a step has read the old value, the letter must keep that, and so
// shows what the steps hide.
func (w *way) overwrite(path model.Path) {
	if isTag(path) {
		return
	}
	w.overwritten = append(w.overwritten, path)
	wasRead := slices.ContainsFunc(w.reads, func(r read) bool { return !r.isOutput && r.sees(path) })
	w.exposes = w.exposes || wasRead
}

func (w *way) drop(path model.Path, v view) view {
	w.drops = append(w.drops, path)
	w.exposes = w.exposes || w.hasMoved
	return v.without(path)
}

func (w *way) set(step *model.Set, v view) view {
	for _, field := range step.Fields {
		if isRemoval(field) {
			v = w.drop(field.Target.Path, v)
			continue
		}
		w.overwrite(field.Target.Path)
		_, isConstant := field.Value.Root.(model.Const)
		if isConstant && !isTag(field.Target.Path) {
			w.constants = append(w.constants, field.Target.Path)
		}
		v = v.without(field.Target.Path)
	}
	return v
}

func (w *way) rename(step *model.Rename, v view) view {
	for _, move := range step.Moves {
		w.read(move.From.Path, v)
	}
	// A target keeps its value if there is nothing to move, so it is not surely gone.
	for _, move := range step.Moves {
		w.overwrite(move.From.Path)
		w.overwrite(move.To.Path)
		v = v.without(move.From.Path)
	}
	return v
}

func (w *way) selection(step *model.Select, v view) view {
	var kept []model.Path
	for _, field := range step.Paths {
		kept = append(kept, v.visible(field.Path)...)
	}
	for _, field := range step.Fields {
		if isCopyInPlace(field) {
			kept = append(kept, v.visible(field.Target.Path)...)
		}
	}
	w.selections = append(w.selections, kept)
	v.isSelected = true
	v.only = kept
	return v
}

// asSelection gives a select that keeps the same fields of the event as a replace.
func asSelection(step *model.Replace) *model.Select {
	selection := new(model.Select)
	literal, _ := step.Record.Root.(model.RecordOf)
	for i, key := range literal.Keys {
		target := model.FieldPath{Path: model.Path{{Key: key}}}
		selection.Fields = append(selection.Fields, model.Assignment{Target: target, Value: &model.Expr{Root: literal.Values[i]}})
	}
	return selection
}

// isCopyInPlace reports whether an assignment is like `a: "a"`.
func isCopyInPlace(assignment model.Assignment) bool {
	field, isField := assignment.Value.Root.(model.Field)
	return isField && field.Root == model.Event && slices.Equal(field.Path, assignment.Target.Path)
}

// redact notes a step that can be applied to the letter too. It cannot if an output has already had the record
// unredacted, or if its fields no longer mean those of the entered record.
func (w *way) redact(step *model.Redact) {
	if w.hasOutput || w.hasMoved && step.Fields != nil {
		w.exposes = true
		return
	}
	w.redactions = append(w.redactions, step)
}
