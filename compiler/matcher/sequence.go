package matcher

import (
	"regexp/syntax"
	"slices"

	"github.com/dave/jennifer/jen"
)

// sequence writes the code for some parts, after which only the bytes in follow can come. The code jumps to fail when
// it cannot match in any further way.
//
// The result is the label that later code must jump to when it fails, so that the parts try their next way. It is fail
// itself if they have only one way. Code at such a label must not rely on the position. The method for each kind of
// part has the same contract.
func (w *writer) sequence(parts sequence, follow byteSet, fail label) label {
	follows := make([]byteSet, len(parts))
	for i, each := range slices.Backward(parts) {
		follows[i] = follow
		follow = each.first(follow)
	}
	for i, each := range parts {
		switch each := each.(type) {
		case literal:
			w.literal(each, fail)
		case assertion:
			w.jumpIf(each.violation(), fail)
		case guard:
			w.jumpIf(jen.Op("!").Add(runtime(string(each), text(), position())), fail)
		case token:
			fail = w.token(each, follows[i], fail)
		case mark:
			fail = w.mark(each, fail)
		case *run:
			fail = w.run(each, follows[i], fail)
		case choice:
			fail = w.choice(each, follows[i], fail)
		case loop:
			fail = w.loop(each, follows[i], fail)
		}
	}
	return fail
}

func (w *writer) literal(l literal, fail label) {
	if len(l) == 1 {
		w.character(class{rune(l[0]), rune(l[0])}, fail)
		return
	}
	w.jumpIf(jen.Op("!").Qual("strings", "HasPrefix").Call(text().Index(position().Op(":")), jen.Lit(string(l))), fail)
	w.add(position().Op("+=").Lit(len(l)))
}

// violation is the condition that the assertion does not hold.
func (a assertion) violation() jen.Code {
	switch syntax.Op(a) {
	case syntax.OpBeginText:
		return position().Op(">").Lit(0)
	case syntax.OpEndText:
		return position().Op("<").Len(text())
	case syntax.OpBeginLine:
		return position().Op(">").Lit(0).Op("&&").Add(text()).Index(position().Op("-").Lit(1)).Op("!=").LitRune('\n')
	case syntax.OpEndLine:
		return position().Op("<").Len(text()).Op("&&").Add(text()).Index(position()).Op("!=").LitRune('\n')
	case syntax.OpWordBoundary:
		return jen.Op("!").Add(runtime("IsBoundary", text(), position()))
	}
	return runtime("IsBoundary", text(), position())
}

// mark sets a group's offset. If a match can skip the group, backtracking restores the offset's earlier value.
func (w *writer) mark(m mark, fail label) label {
	set := offset(m.slot).Op("=").Add(position())
	if m.name != "" {
		set = set.Add(comment(m.name))
	}
	if !m.isOptional {
		w.certainSlots[m.slot] = true
		w.add(set)
		return fail
	}
	n := w.number()
	undo, earlier := n.label("unmark"), jen.Lit(-1)
	if m.isRepeated && w.isLive(undo) {
		earlier = n.variable("earlier").id()
		w.keep(n.variable("earlier"), offset(m.slot))
	}
	w.add(set)
	w.aside(undo, func() {
		w.add(assign(offset(m.slot), earlier))
		w.jump(fail)
	})
	return undo
}

// choice tries branches in order. A branch is decisive if no later one can begin with the same byte: once it is
// entered, the later ones are never tried.
func (w *writer) choice(branches choice, follow byteSet, fail label) label {
	n := w.number()
	from, taken := n.variable("from"), n.variable("branch")
	join, retry := n.label("join"), n.label("reenter")
	last := len(branches) - 1
	firsts, isDecisive := branches.dispatch(follow)
	nexts := make([]label, last)
	isSaved := false
	for i := range nexts {
		nexts[i] = w.number().label("or")
		isSaved = isSaved || !isDecisive[i] && w.isLive(nexts[i])
	}
	if isSaved {
		w.keep(from, position())
	}

	bodies, retries := make([][]jen.Code, len(branches)), make([]label, len(branches))
	for i, branch := range branches {
		bodies[i] = w.capture(func() {
			if i > 0 {
				w.label(nexts[i-1])
			}
			if i > 0 && !isDecisive[i-1] && w.isLive(nexts[i-1]) {
				w.spend()
				w.add(assign(position(), from.id()))
			}
			otherwise := fail
			if i < last && isDecisive[i] {
				w.require(firsts[i], nexts[i])
			} else if i < last {
				otherwise = nexts[i]
			}
			retries[i] = w.sequence(branch, follow, otherwise)
		})
	}

	// Unless all branches retry at the same label, the code must remember which one it has taken.
	hasOneRetry := len(slices.Compact(slices.Clone(retries))) == 1
	isRemembered := !hasOneRetry && w.isLive(retry)
	if isRemembered {
		w.variables = append(w.variables, taken)
	}
	for i, body := range bodies {
		w.add(body...)
		if isRemembered {
			w.add(assign(taken.id(), jen.Lit(i)))
		}
		if i < last {
			w.jump(join)
		}
	}
	w.label(join)
	if hasOneRetry {
		return retries[0]
	}
	w.aside(retry, func() {
		for i, each := range retries[:last] {
			if each != retries[last] {
				w.jumpIf(taken.id().Op("==").Lit(i), each)
			}
		}
		w.jump(retries[last])
	})
	return retry
}

// dispatch gives the bytes that each branch can begin with, and whether the branch is decisive.
func (c choice) dispatch(follow byteSet) (firsts []byteSet, isDecisive []bool) {
	firsts, isDecisive = make([]byteSet, len(c)), make([]bool, len(c))
	var later byteSet
	for i, branch := range slices.Backward(c) {
		firsts[i] = branch.first(follow)
		isDecisive[i] = !firsts[i].overlaps(later)
		later = later.union(firsts[i])
	}
	return firsts, isDecisive
}
