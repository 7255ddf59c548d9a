package ir

import (
	"maps"
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// share evaluates a call once, for as long as the fields that it reads stay the same. It also gives each call of a
// parse function a Local, which pick needs.
func share(f *Function) {
	pass := &sharing{names: newNamer(), counts: map[string]int{}}
	for _, s := range f.Body.all() {
		for _, node := range nodesOf(s) {
			if isShareable(node) {
				pass.counts[pass.names.operand(node)]++
			}
		}
	}
	f.Body = pass.block(f.Body, available{})
}

type sharing struct {
	names *namer
	// counts says how often each call is written.
	counts map[string]int
}

// available has the calls that have been evaluated, by their text.
type available map[string]result

type result struct {
	local *Local
	// reads has the paths that the call depends on.
	reads []model.Path
}

// change forgets the calls whose values a statement may alter.
func (calls available) change(s Statement) {
	var path model.Path // if it stays empty, the whole event changes
	switch s := s.(type) {
	case *Store:
		path = s.Path
	case *Remove:
		path = s.Path
	case *Clear, *Unroll, *Detect, *Map:
	case *Effect:
		if s.Edits {
			clear(calls) // redact changes $raw and $meta too
		}
		return
	default:
		return
	}
	maps.DeleteFunc(calls, func(_ string, call result) bool {
		return slices.ContainsFunc(call.reads, func(read model.Path) bool { return read.HasPrefix(path) || path.HasPrefix(read) })
	})
}

func isShareable(node model.Node) bool {
	if rowOf(node).Symbol == "" || IsCondition(node) {
		return false
	}
	return !slices.ContainsFunc(nodesIn(node), func(inner model.Node) bool {
		field, _ := inner.(model.Field)
		return field.Root == model.Element || rowOf(inner).Volatile
	})
}

func (p *sharing) block(b Block, calls available) (shared Block) {
	for _, s := range b {
		for _, operand := range operandsOf(s) {
			before := &shared
			_, isGive := s.(*Give)
			if isGive && canFail(*operand) {
				before = nil // its failure is ignored
			}
			*operand = p.operand(*operand, calls, before, s)
		}
		calls.change(s)
		for _, inner := range blocksOf(s) {
			*inner = p.block(*inner, maps.Clone(calls))
		}
		for _, inner := range (Block{s}).all() {
			calls.change(inner)
		}
		shared = append(shared, s)
	}
	return shared
}

// operand replaces the calls in a tree that have been evaluated already, and gives a Local to those that are needed
// again.
//
// The Lets of new Locals go to before. That is nil where no call may be moved ahead of its statement: where the tree
// may not be evaluated at all, or where its failure is ignored. user is the statement whose whole operand the tree is,
// or nil.
func (p *sharing) operand(node model.Node, calls available, before *Block, user Statement) model.Node {
	if !isShareable(node) {
		return p.children(node, calls, before)
	}
	text := p.names.operand(node)
	if known, isKnown := calls[text]; isKnown {
		return Ref{Local: known.local}
	}
	call := result{local: &Local{Words: []string{rowOf(node).Name, "result"}}}
	for _, inner := range nodesIn(node) {
		if keys, isRead := readOf(inner); isRead {
			call.reads = append(call.reads, keys)
		}
	}
	node = p.children(node, calls, before)
	if before == nil || p.counts[text] < 2 && rowOf(node).Picker == nil {
		return node
	}
	if let, isLet := user.(*Let); isLet && let.Local.Type == Value {
		call.local = let.Local
		calls[text] = call
		return node
	}
	calls[text] = call
	*before = append(*before, &Let{call.local, node})
	return Ref{Local: call.local}
}

func (p *sharing) children(node model.Node, calls available, before *Block) model.Node {
	position := 0
	return withChildren(node, func(child model.Node) model.Node {
		position++
		if isStrict(node, position) {
			return p.operand(child, calls, before, nil)
		}
		return p.operand(child, calls, nil, nil)
	})
}

// isStrict reports whether the child at a position, counted from 1, is always evaluated exactly once, and makes the
// node fail if it fails. Only such a child may be evaluated ahead of its statement.
func isStrict(node model.Node, position int) bool {
	switch node := node.(type) {
	case model.Binary:
		return node.Op != "??" && (position == 1 || node.Op != "and" && node.Op != "or")
	case model.Conditional:
		return position == 1
	case model.Predicate:
		return false
	}
	return true
}
