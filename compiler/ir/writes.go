package ir

import (
	"maps"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// placeWrites adds the Writes, each as late as possible: before an Effect, or before a read of the whole event. Until
// then, a read of a field that may have changed becomes a read of the draft. It also collects the function's wishes for
// spans.
func placeWrites(f *Function) {
	start := &draft{changed: map[string]bool{}, isAllChanged: f.TakesLines, isLine: f.expectsLines}
	f.Body = start.block(f, f.Body, f.depth)
}

// draft is what is known of the changes that are not written yet.
type draft struct {
	// changed has the first keys of the fields that may have changed.
	changed      map[string]bool
	isAllChanged bool
	// isCleared says that the draft surely has no fields but those in changed.
	isCleared bool
	// isLine says that spans are of no use, since the event is a line of text without JSON yet, or has absorbed a
	// record.
	isLine bool
	// step is the position of the current step. lastEdit is the position of the step that is blamed if a Write fails.
	step, lastEdit diag.Pos
}

func (d *draft) block(f *Function, b Block, depth int) (placed Block) {
	wishes := f.wishesAt(depth)
	for _, s := range b {
		if needsEvent(s) && (d.isAllChanged || len(d.changed) > 0) {
			placed = append(placed, &Write{}, &Check{Pos: d.lastEdit})
			*d = draft{changed: map[string]bool{}, step: d.step}
		}
		rewriteOperands(s, func(node model.Node) model.Node { return d.read(node, wishes) })
		switch s := s.(type) {
		case *Heading:
			if !s.IsImplied {
				d.step = s.Pos
			}
		case *Store:
			d.change(s.Path, wishes)
		case *Remove:
			if d.isCleared && !d.changed[s.Path[0].Key] {
				continue
			}
			d.change(s.Path, wishes)
		case *Clear:
			*d = draft{changed: map[string]bool{}, isAllChanged: true, isCleared: true, step: d.step, lastEdit: d.step}
		case *Absorb:
			// The merged fields have no spans, and the original ones are seldom read afterwards.
			*d = draft{changed: map[string]bool{}, isAllChanged: true, isLine: true, step: d.step, lastEdit: d.step}
		case *Give:
			d.copies(s.From, wishes)
		case *Map:
			for _, attribute := range s.Mapping.Attributes {
				d.copies(attribute.From, wishes)
			}
			*d = draft{changed: map[string]bool{}, step: d.step}
		case *Unroll:
			wishes.reads.add(s.Path)
			s.Body = d.block(f, s.Body, depth)
		case *Detect:
			f.wishForRules(s.Step, depth)
			s.Body = d.block(f, s.Body, depth+1) // few events match
		case *If, *Switch:
			d.branches(f, s, depth+1)
		}
		placed = append(placed, s)
	}
	return placed
}

func needsEvent(s Statement) bool {
	switch s.(type) {
	case *Effect, *Unroll, *Detect:
		return true
	}
	return slices.ContainsFunc(nodesOf(s), func(node model.Node) bool {
		keys, isRead := readOf(node)
		return isRead && len(keys) == 0
	})
}

func (d *draft) read(node model.Node, wishes blockWishes) model.Node {
	keys, _ := readOf(node)
	if len(keys) == 0 {
		return node
	}
	if !d.isCleared && !d.isLine {
		wishes.reads.add(keys)
	}
	if d.isAllChanged || d.changed[keys[0].Key] {
		return drafted(node.(model.Field))
	}
	return node
}

// copies wishes for a span for a field that an ocsf step takes from the draft. path may be nil.
func (d *draft) copies(path model.Path, wishes blockWishes) {
	if path != nil && !d.isCleared && !d.isLine {
		wishes.reads.add(path)
	}
}

func drafted(field model.Field) model.Node {
	keys, rest := field.Path.SplitKeys()
	return partOf(Drafted{Path: keys}, rest)
}

func (d *draft) change(path model.Path, wishes blockWishes) {
	d.changed[path[0].Key] = true
	d.lastEdit = d.step
	if !d.isCleared && !d.isLine {
		wishes.firstKeys.add(path[:1])
		wishes.changes.add(path)
	}
}

// branches places the Writes in each branch of a statement, and leaves in d what is known after all that continue.
func (d *draft) branches(f *Function, s Statement, depth int) {
	joined := draft{changed: map[string]bool{}, isCleared: true, isLine: true, step: d.step, lastEdit: d.lastEdit}
	for _, branch := range blocksOf(s) {
		inner := *d
		inner.changed = maps.Clone(d.changed)
		*branch = inner.block(f, *branch, depth)
		if branch.leaves() {
			continue
		}
		maps.Copy(joined.changed, inner.changed)
		joined.isAllChanged = joined.isAllChanged || inner.isAllChanged
		joined.isCleared = joined.isCleared && inner.isCleared
		joined.isLine = joined.isLine && inner.isLine
		if inner.lastEdit != d.lastEdit {
			joined.lastEdit = inner.lastEdit
		}
	}
	*d = joined
}
