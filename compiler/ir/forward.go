package ir

import (
	"maps"
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// forward has a read of a field take its value from the Local that was stored there.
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
	// copies has the Locals that must tell null from absent, and parsed those that a Pick could stand in for.
	copies, parsed map[*Local]bool
}

// facts has the stores that are sure to hold, by their first key. Its slices never change.
type facts map[string][]*Store

func (known facts) forget(path model.Path) {
	key := path[0].Key
	known[key] = slices.DeleteFunc(slices.Clone(known[key]), func(store *Store) bool {
		return store.Path.HasPrefix(path) || path.HasPrefix(store.Path)
	})
}

// change notes what a statement does to the fields.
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

// operand forwards the reads in a tree. isExact says that null and absent differ there, whereas a store of null
// leaves its field absent.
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
