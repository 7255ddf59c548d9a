package ir

import (
	"maps"
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// forward replaces the read of a field that an earlier step has set with the Local that was stored there.
func forward(f *Function) {
	pass := forwarding{copies: map[*Local]bool{}, parsed: map[*Local]bool{}}
	for _, s := range f.Body.all() {
		store, isStore := s.(*Store)
		if isStore && store.KeepsNull {
			ref, _ := store.Value.(Ref)
			pass.copies[ref.Local] = true
		}
	}
	pass.block(f.Body, facts{})
}

type forwarding struct {
	// copies has the Locals that copy a field, as for rename, and so must tell null from absent.
	copies map[*Local]bool
	// parsed has the Locals that hold the result of a parse function which has a picker.
	parsed map[*Local]bool
}

// facts has the Stores whose values are sure to be in their fields still, by the first key of their paths. The slices
// are shared between branches, so forget copies one before it changes it.
type facts map[string][]*Store

func (known facts) forget(path model.Path) {
	key := path[0].Key
	known[key] = slices.DeleteFunc(slices.Clone(known[key]), func(store *Store) bool {
		return store.Path.HasPrefix(path) || path.HasPrefix(store.Path)
	})
}

// change forgets the Stores whose fields a statement may change.
func (known facts) change(s Statement) {
	switch s := s.(type) {
	case *Store:
		known.forget(s.Path)
	case *Remove:
		known.forget(s.Path)
	case *Clear, *Unroll, *Detect, *Map:
		clear(known)
	case *Effect:
		if s.Edits {
			clear(known)
		}
	}
}

func (p forwarding) block(b Block, known facts) {
	for _, s := range b {
		let, isLet := s.(*Let)
		for _, operand := range operandsOf(s) {
			*operand = p.operand(*operand, known, isLet && p.copies[let.Local])
		}
		known.change(s)
		switch s := s.(type) {
		case *Let:
			p.parsed[s.Local] = rowOf(s.Value).Picker != nil
		case *Store:
			if !s.KeepsNull {
				known[s.Path[0].Key] = append(known[s.Path[0].Key], s)
			}
		case *If, *Switch:
			p.branches(s, known)
		case *Detect:
			p.block(s.Body, known)
		case *Unroll:
			p.block(s.Body, known)
		}
	}
}

func (p forwarding) branches(s Statement, known facts) {
	for _, branch := range blocksOf(s) {
		p.block(*branch, maps.Clone(known))
	}
	for _, branch := range blocksOf(s) {
		if branch.leaves() {
			continue
		}
		for _, inner := range branch.all() {
			known.change(inner)
		}
	}
}

// operand forwards the reads in a tree. isExact says that the tree tells null from absent. A read of a stored field
// then stays as it is, since storing null leaves the field absent while the Local is null.
func (p forwarding) operand(node model.Node, known facts, isExact bool) model.Node {
	keys, _ := readOf(node)
	if len(keys) == 0 {
		isExact = isExact || rowOf(node).SeesAbsence
		return withChildren(node, func(child model.Node) model.Node { return p.operand(child, known, isExact) })
	}
	path := node.(model.Field).Path
	for _, store := range known[keys[0].Key] {
		ref, _ := store.Value.(Ref)
		switch {
		case !path.HasPrefix(store.Path):
		case len(path) == len(store.Path) && !isExact:
			return store.Value
		case len(path) > len(store.Path) && p.parsed[ref.Local]:
			// For any other record the draft is quicker, since it finds all fields in one search.
			return partOf(ref, path[len(store.Path):])
		}
	}
	return node
}
