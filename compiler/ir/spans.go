package ir

import (
	"cmp"
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Reading a field by its span is nearly free, but every span makes the scan of every event a little slower. So code that
// all events run may have many spans, and code under a condition only a few. The draft searches for a field without a
// span, which costs only the events that reach the read.
const (
	maxSpans            = 256
	maxConditionalSpans = 48
	// maxDeepChanges bounds the spans for changed fields inside nested records. Those help only if the input already
	// has the records.
	maxDeepChanges = 16
)

// wish is a group of paths that should get spans all together or not at all. If one of them has no span, the draft
// must search their record anyway.
type wish struct {
	paths []model.Path
	// listed has the pathText of each path.
	listed map[string]bool
	// depth counts the conditions around the code that makes the wish.
	depth int
	// most is the largest number of new spans that the wish is worth.
	most int
}

// blockWishes are the wishes of one block: for the paths that it reads, for the first keys of the paths that it
// changes, and for those paths in full.
type blockWishes struct{ reads, firstKeys, changes *wish }

func (f *Function) wishesAt(depth int) blockWishes {
	return blockWishes{reads: f.newWish(depth, maxSpans), firstKeys: f.newWish(depth, maxSpans), changes: f.newWish(depth, maxDeepChanges)}
}

func (f *Function) newWish(depth, most int) *wish {
	w := &wish{listed: map[string]bool{}, depth: depth, most: most}
	f.wishes = append(f.wishes, w)
	return w
}

func (w *wish) add(path model.Path) {
	if !w.listed[pathText(path)] {
		w.listed[pathText(path)] = true
		w.paths = append(w.paths, path)
	}
}

// grantSpans gives the paths that get spans. It grants the wishes that fit, starting with the code that most events
// run.
func grantSpans(functions []*Function) *wish {
	var wishes []*wish
	for _, f := range functions {
		wishes = append(wishes, f.wishes...)
	}
	slices.SortStableFunc(wishes, func(a, b *wish) int { return cmp.Compare(a.depth, b.depth) })
	granted := &wish{listed: map[string]bool{}}
	room := map[bool]int{false: maxSpans, true: maxConditionalSpans}
	for _, w := range wishes {
		isConditional := w.depth > 0
		missing := slices.DeleteFunc(slices.Clone(w.paths), func(path model.Path) bool { return granted.listed[pathText(path)] })
		if len(missing) > min(w.most, room[isConditional]) {
			continue
		}
		room[isConditional] -= len(missing)
		for _, path := range missing {
			granted.add(path)
		}
	}
	return granted
}

// placeBegins makes each read of a field without a span a read of the draft. If the function uses the draft, it adds a
// Begin at the start, and after each statement that gives a new event.
func placeBegins(f *Function, granted *wish) {
	usesDraft := false
	for _, s := range f.Body.all() {
		rewriteOperands(s, func(node model.Node) model.Node {
			keys, _ := readOf(node)
			if len(keys) > 0 && !granted.listed[pathText(keys)] {
				return drafted(node.(model.Field))
			}
			return node
		})
		usesDraft = usesDraft || needsDraft(s)
	}
	if usesDraft {
		f.Body = append(Block{&Begin{}}, withBegins(f.Body)...)
	}
}

func needsDraft(s Statement) bool {
	switch s.(type) {
	case *Store, *Remove, *Clear, *Write, *Absorb, *Map:
		return true
	}
	return slices.ContainsFunc(nodesOf(s), func(node model.Node) bool {
		_, isDrafted := node.(Drafted)
		return isDrafted
	})
}

func withBegins(b Block) (begun Block) {
	for _, s := range b {
		for _, inner := range blocksOf(s) {
			*inner = withBegins(*inner)
		}
		begun = append(begun, s)
		switch s := s.(type) {
		case *Unroll:
			s.Body = append(Block{&Begin{}}, s.Body...)
		case *Detect:
			s.Body = append(Block{&Begin{}}, s.Body...)
		case *Effect:
			if s.Edits {
				begun = append(begun, &Begin{})
			}
		}
	}
	return begun
}
