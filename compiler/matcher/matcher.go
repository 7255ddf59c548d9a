// Package matcher turns a regular expression into a Go function that finds what package regexp finds.
//
// The function backtracks. Each part of the expression becomes a few statements that move the position i forward,
// or else jump to the retry label of the latest part that could match in another way. A part for which no other way can
// help, such as \d+ before a space, is called possessive and has no such label, so most log patterns become straight
// code. Backtracking is charged to a budget that is linear in the input; when that is spent, runtime/pattern asks
// regexp instead.
//
// Throughout the package, follow is the set of bytes that can come next after a part, and fail is the label that the
// part jumps to when it cannot match.
package matcher

import (
	"maps"
	"regexp/syntax"
	"slices"

	"github.com/dave/jennifer/jen"
)

const patternPackage = "github.com/pipec-dev/pipec/runtime/pattern"

// Declare makes a variable of the generated package and gives its name. Equal identities may share one.
type Declare func(identity string, initializer jen.Code) *jen.Statement

// Matcher is an expression that can be written as Go.
type Matcher struct {
	source string
	parts  sequence
	groups int
	// remembers says that runs such as .* note where they have failed: see memory.
	remembers bool
}

// New gives nil for an expression that is left to regexp: one that is invalid, is too large, or repeats without
// limit something that can be empty.
func New(source string) *Matcher {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil
	}
	parts, ok := lower(tree, false)
	if !ok {
		return nil
	}
	return &Matcher{source: source, parts: parts, groups: tree.MaxCap()}
}

// Function declares a pattern.Finder of this name.
func (m *Matcher) Function(name string, declare Declare) *jen.Statement {
	w := newWriter(m.liveLabels(), declare)
	body := w.function(m)
	parameters := []jen.Code{text().String(), jen.List(start(), work()).Int(), jen.Id("at").Index().Int()}
	results := []jen.Code{jen.Id("left").Int(), jen.Id("found").Bool()}
	return comment(name + " finds " + m.source).Line().Func().Id(name).Params(parameters...).Params(results...).Block(body...)
}

// liveLabels gives the labels that something jumps to, since Go refuses an unused label. Leaving out a label's code can
// make further labels unused, so it writes the function again until the set stays the same.
func (m *Matcher) liveLabels() map[label]bool {
	var live map[label]bool
	for {
		draft := newWriter(live, func(string, jen.Code) *jen.Statement { return jen.Null() })
		draft.function(m)
		if live != nil && maps.Equal(live, draft.targets) {
			return live
		}
		live = draft.targets
	}
}

// function writes the whole body: the search for a place to start, the parts, and the code for backtracking.
func (w *writer) function(m *Matcher) []jen.Code {
	w.remembers = m.remembers
	fail := noMatch
	if !m.parts.isAnchored() {
		fail = w.search(m.parts)
		w.leader = m.parts.leadingRun()
	}
	w.add(assign(position(), start()))
	w.sequence(m.parts, anything(), fail)
	w.add(jen.List(offset(0), offset(1)).Op("=").List(start(), position()))
	w.add(jen.Copy(jen.Id("at"), jen.Id("offsets").Index(jen.Op(":"))))
	w.add(jen.Return(work(), jen.True()))
	if fail != noMatch {
		w.restart(m.parts)
	}
	w.aside(noMatch, func() { w.add(jen.Return(work(), jen.False())) })
	w.aside(giveUp, func() { w.add(jen.Return(jen.Lit(-1), jen.False())) })
	return slices.Concat(w.declarations(m.groups), w.code, w.asides)
}

// declarations come first, because a goto may not jump over one.
func (w *writer) declarations(groups int) []jen.Code {
	variables := []jen.Code{position()}
	if w.hasCovered {
		variables = append(variables, covered())
	}
	variables = append(variables, identifiers(w.variables)...)
	code := []jen.Code{jen.Var().List(variables...).Int()}
	var unset []jen.Code
	for _, slot := range w.unsetSlots(groups) {
		unset = append(unset, jen.Lit(slot).Op(":").Lit(-1))
	}
	code = append(code, jen.Id("offsets").Op(":=").Index(jen.Lit(2*groups+2)).Int().Values(unset...))
	if w.hasStack {
		code = append(code, stack().Op(":=").Make(jen.Index().Int(), jen.Lit(0), jen.Lit(usualStack)))
	}
	return code
}

// unsetSlots gives the offsets of the groups that a match may skip. Those must start as -1.
func (w *writer) unsetSlots(groups int) []int {
	var slots []int
	for slot := 2; slot < 2*groups+2; slot++ {
		if !w.certainSlots[slot] {
			slots = append(slots, slot)
		}
	}
	return slots
}

// search moves start to the next place where a match can begin.
func (w *writer) search(parts sequence) label {
	w.label(attempt)
	prefix, first := parts.prefix(), parts.first(anything())
	switch {
	case parts.beginsWith(syntax.OpBeginLine):
		w.add(assign(start(), runtime("LineStart", text(), start())))
		w.jumpIf(start().Op("<").Lit(0), noMatch)
	case prefix != "":
		w.add(assign(position(), jen.Qual("strings", "Index").Call(text().Index(start().Op(":")), jen.Lit(prefix))))
		w.jumpIf(position().Op("<").Lit(0), noMatch)
		w.add(start().Op("+=").Add(position()))
	case !first.isFull():
		w.skip(start, first.complement())
		if !first.atEnd {
			w.jumpIf(start().Op("==").Len(text()), noMatch)
		}
	}
	return nextStart
}

// restart tries again one character later, or past what the leading run has ruled out.
func (w *writer) restart(parts sequence) {
	w.aside(nextStart, func() {
		w.jumpIf(start().Op(">=").Len(text()), noMatch)
		w.spend()
		if parts.first(anything()).hasHigh {
			w.add(assign(start(), runtime("Next", text(), start())))
		} else {
			w.add(start().Op("++"))
		}
		if w.hasCovered {
			w.add(assign(start(), jen.Max(start(), covered())))
		}
		w.jump(attempt)
	})
}
