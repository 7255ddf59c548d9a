package ir

import (
	"cmp"
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// This file lowers set, select, drop and rename. Such a step reads all its values from the event as it was before the
// step. So each method adds only the reads to the block, and returns the changes for its caller to add after them.

func (b *builder) assignments(assignments []model.Assignment, step string) (changes Block) {
	for _, a := range assignments {
		node := a.Value.Root
		if mayBeInvalidText(node) {
			node = Repaired{Of: node}
		}
		stored := b.let(node, Value, a.Target.Path.Keys()...)
		b.check(a.Value, step+" "+a.Target.Source.Value)
		changes = append(changes, &Store{Path: a.Target.Path, Value: stored})
	}
	return changes
}

// mayBeInvalidText reports whether an operand can be a string that is not UTF-8.
func mayBeInvalidText(root model.Node) bool {
	return rowOf(root).Picker == nil && slices.ContainsFunc(nodesIn(root), func(node model.Node) bool {
		field, _ := node.(model.Field)
		return field.Root == model.Raw || field.Root == model.Local && len(field.Path) == 1 || rowOf(node).GivesBytes
	})
}

// copyOf gives a Store of a field's value, which tells null from absent.
func (b *builder) copyOf(node model.Node, from, to model.Path) *Store {
	return &Store{Path: to, Value: b.let(node, Value, from.Keys()...), KeepsNull: true}
}

func (b *builder) moves(moves []model.Move) Block {
	var removes, stores Block
	for _, move := range moves {
		removes = append(removes, &Remove{move.From.Path})
		stores = append(stores, b.copyOf(movedValue(move.From.Path, moves), move.From.Path, move.To.Path))
	}
	return append(removes, stores...)
}

// movedValue gives the value that a rename moves: the field, without any fields inside it that the same step moves
// elsewhere.
func movedValue(from model.Path, moves []model.Move) model.Node {
	var inside []model.Path
	for _, other := range moves {
		if isInside(other.From.Path, from) {
			inside = append(inside, other.From.Path[len(from):])
		}
	}
	if inside == nil {
		return model.Field{Path: from}
	}
	return Narrowed{Of: model.Field{Path: from}, Paths: inside}
}

func isInside(inner, outer model.Path) bool { return len(inner) > len(outer) && inner.HasPrefix(outer) }

func (b *builder) selected(paths []model.FieldPath) (changes Block) {
	groups := groupByKeys(paths)
	for i, group := range groups {
		// If an earlier path keeps a whole parent, storing this group would replace a part of that with less.
		isKept := slices.ContainsFunc(groups[:i], func(earlier *pathGroup) bool { return earlier.isWhole && isInside(group.keys, earlier.keys) })
		if isKept {
			continue
		}
		var node model.Node = model.Field{Path: group.keys}
		if !group.isWhole {
			node = Narrowed{Of: node, Paths: group.rests, Keeps: true}
		}
		changes = append(changes, b.copyOf(node, group.keys, group.keys))
	}
	return changes
}

func (b *builder) dropped(paths []model.FieldPath) Block {
	groups := groupByKeys(paths)
	// Each store writes a value from before the step, so the store of a parent would undo an earlier one inside it.
	// Parents go first.
	slices.SortStableFunc(groups, func(a, b *pathGroup) int { return cmp.Compare(len(a.keys), len(b.keys)) })
	var stores, removes Block
	for _, group := range groups {
		if group.isWhole {
			removes = append(removes, &Remove{group.keys})
			continue
		}
		stores = append(stores, b.copyOf(Narrowed{Of: model.Field{Path: group.keys}, Paths: group.rests}, group.keys, group.keys))
	}
	return append(stores, removes...)
}

// pathGroup is the paths that start with the same keys. rests has what follows those keys in each path, which starts
// with an index or [*]. isWhole says that some path ends at the keys.
type pathGroup struct {
	keys    model.Path
	rests   []model.Path
	isWhole bool
}

func groupByKeys(paths []model.FieldPath) (groups []*pathGroup) {
	byKeys := map[string]*pathGroup{}
	for _, path := range paths {
		keys, rest := path.Path.SplitKeys()
		id := pathText(keys)
		if byKeys[id] == nil {
			byKeys[id] = &pathGroup{keys: keys}
			groups = append(groups, byKeys[id])
		}
		group := byKeys[id]
		group.rests = append(group.rests, rest)
		group.isWhole = group.isWhole || len(rest) == 0
	}
	return groups
}
