package scrub

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// overlap reports whether two paths may have a value in common. The empty path is the whole event.
func overlap(a, b model.Path) bool {
	for i := range min(len(a), len(b)) {
		areInList := a[i].Kind != model.Key && b[i].Kind != model.Key
		if a[i] != b[i] && !areInList {
			return false
		}
	}
	return true
}

// anyCovers reports whether inner is one of the outer paths, or lies inside one.
func anyCovers(outers []model.Path, inner model.Path) bool {
	return slices.ContainsFunc(outers, inner.HasPrefix)
}

func hasIndex(path model.Path) bool {
	return slices.ContainsFunc(path, func(segment model.Segment) bool { return segment.Kind == model.Index })
}

// view is what is left of the entered record at one place in the steps. The zero view has all of it.
type view struct {
	// gone has the paths that are surely dropped or overwritten.
	gone []model.Path
	// isSelected says that surely nothing is left but the paths in only.
	isSelected bool
	only       []model.Path
	// hasEnded says that no event gets here.
	hasEnded bool
}

// visible gives the parts of the entered record that a path may show.
func (v view) visible(path model.Path) (parts []model.Path) {
	if !v.isSelected || anyCovers(v.only, path) {
		parts = []model.Path{path}
	} else {
		for _, selected := range v.only {
			if overlap(selected, path) {
				parts = append(parts, selected)
			}
		}
	}
	return slices.DeleteFunc(parts, func(part model.Path) bool { return anyCovers(v.gone, part) })
}

// without gives the view after a path is dropped or overwritten. A path with an index does not count, since another
// element takes its place.
func (v view) without(path model.Path) view {
	if !hasIndex(path) {
		v.gone = append(slices.Clip(v.gone), path)
	}
	return v
}

// either gives the view where two branches meet.
func either(a, b view) view {
	if a.hasEnded {
		return b
	}
	if b.hasEnded {
		return a
	}
	met := view{isSelected: a.isSelected && b.isSelected}
	if met.isSelected {
		met.only = slices.Clone(a.only)
		for _, path := range b.only {
			if !anyCovers(met.only, path) {
				met.only = append(met.only, path)
			}
		}
	}
	for _, path := range a.gone {
		if anyCovers(b.gone, path) {
			met.gone = append(met.gone, path)
		}
	}
	return met
}
