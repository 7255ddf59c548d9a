// Package scrub finds what a dead letter must not show, given the steps that its event was on the way through.
//
// A letter holds its record as it entered the steps, so that it can be replayed. A field that the steps remove or set
// to a constant without reading it is not needed for a replay, so it is removed from the letter too. A field that they
// read and then remove or mask must stay in the letter; the record is then kept in the state folder, and withheld from
// the dead letters' sink.
// An output counts as a read of every field that reaches it.
package scrub

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Rules say how to scrub a record that has entered some steps.
type Rules struct {
	// Selects says that only the paths in Only stay.
	Selects bool
	Only    []model.Path
	// Without has paths to remove.
	Without []model.Path
	// Overwritten has more paths to remove: those whose old value the steps replace. Most records do not have them.
	Overwritten []model.Path
	Redactions  []*model.Redact
	// Withholds says that the scrubbed record still shows something that the steps hide.
	Withholds bool
}

// Of gives the rules for a record that enters a run of steps.
func Of(steps []model.Step) Rules {
	var w way
	w.steps(steps, view{})
	rules := Rules{Redactions: w.redactions, Withholds: w.exposes && Hides(steps) || hidesInSummaries(steps)}
	for _, path := range w.drops {
		isRemovable := !w.isRead(path) && !hasIndex(path) // dropping by index again would take another element
		if isRemovable {
			rules.Without = append(rules.Without, path)
		} else if !isTag(path) {
			rules.Withholds = true
		}
	}
	for _, selected := range w.selections {
		isExposed := slices.ContainsFunc(w.reads, func(r read) bool { return !isTag(r.path) && !anyCovers(selected, r.path) })
		rules.Withholds = rules.Withholds || isExposed
	}
	isReadWhole := slices.ContainsFunc(w.reads, func(r read) bool { return len(r.path) == 0 })
	rules.Selects = len(w.selections) > 0 && !isReadWhole
	if rules.Selects {
		for _, r := range w.reads {
			rules.Only = append(rules.Only, r.path)
		}
		rules.Only = append(rules.Only, countedLists(w.drops, rules.Only)...)
	}
	rules.hideOverwritten(&w, slices.ContainsFunc(model.Flatten(steps), masks))
	return rules
}

// hideOverwritten removes the old value of each field that is set to a constant, unless a replay needs it. If the steps
// mask something, that goes for every overwritten field, and one that a replay needs makes the record withheld.
func (r *Rules) hideOverwritten(w *way, isMasking bool) {
	paths := w.constants
	if isMasking {
		paths = w.overwritten
	}
	for _, path := range paths {
		wouldStay := !r.Selects || slices.ContainsFunc(r.Only, func(kept model.Path) bool { return overlap(kept, path) })
		switch {
		case !wouldStay:
		case w.isRead(path) || hasIndex(path):
			r.Withholds = r.Withholds || isMasking
		default:
			r.Overwritten = append(r.Overwritten, path)
		}
	}
}

// countedLists gives the kept lists from which a step drops an element by its index. The letter must keep them whole:
// if it lacked some elements, a replay would drop another one.
func countedLists(drops, kept []model.Path) (lists []model.Path) {
	for _, path := range drops {
		list, _ := path.SplitKeys()
		isKept := slices.ContainsFunc(kept, func(other model.Path) bool { return other.HasPrefix(list) })
		if hasIndex(path) && isKept {
			lists = append(lists, list)
		}
	}
	return lists
}

// Hides reports whether any of some steps removes or masks something, or uses a secret. If none does, nothing is
// withheld.
func Hides(steps []model.Step) bool { return slices.ContainsFunc(model.Flatten(steps), hides) }

// hidesInSummaries reports whether steps behind a summarize hide something, which may be a value of the record.
func hidesInSummaries(steps []model.Step) bool {
	return slices.ContainsFunc(model.Flatten(steps), func(step model.Step) bool {
		summarize, isSummarize := step.(*model.Summarize)
		return isSummarize && Hides(After(summarize, steps))
	})
}

func hides(step model.Step) bool {
	if masks(step) {
		return true
	}
	switch step := step.(type) {
	case *model.Drop, *model.Select, *model.Replace, *model.Redact:
		return true
	case *model.Set:
		if slices.ContainsFunc(step.Fields, isRemoval) {
			return true
		}
	}
	return slices.ContainsFunc(nodesOf(expressionsOf(step)), func(node model.Node) bool {
		call, isCall := node.(model.Call)
		return isCall && call.Name == "secret"
	})
}

// isRemoval reports whether an assignment is of null, which drops its field.
func isRemoval(assignment model.Assignment) bool {
	constant, isConstant := assignment.Value.Root.(model.Const)
	return isConstant && constant.JSON == "null"
}

// After gives the steps that the summaries of a summarize go through. The summarize is among steps, or nested in one of
// them.
func After(summarize *model.Summarize, steps []model.Step) []model.Step {
	for i, step := range steps {
		if step == model.Step(summarize) {
			return steps[i+1:]
		}
		for _, nested := range model.Nested(step) {
			if slices.Contains(model.Flatten(nested), model.Step(summarize)) {
				// A fork ends in an output, so the steps behind it are never reached.
				return slices.Concat(After(summarize, nested), steps[i+1:])
			}
		}
	}
	return nil
}

// isTag reports whether a path is the source type, which a letter shows anyway.
func isTag(path model.Path) bool { return len(path) == 1 && path[0].Key == "source_type" }
