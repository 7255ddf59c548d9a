package matcher

import "github.com/dave/jennifer/jen"

// memory is the stretch of text where a run was last tried in vain, from its beginning to one past its furthest end.
//
// Outside a loop, whether the rest of an expression matches depends only on the position. So the run need never try
// that stretch again, and `.*? .*? .*? x` takes linear time where it would take cubic.
type memory struct {
	number
	from, to variable
}

// memoryOf gives nil unless the run is wide, and can be entered more than once.
func (w *writer) memoryOf(r *run, n number, canRetry bool, fail label) *memory {
	isWide := r.most == unlimited && r.least <= 1 && r.class.isBytewise() && !r.class.isASCII()
	if !w.remembers || !isWide || !canRetry || w.loopDepth > 0 || fail == noMatch || r == w.leader {
		return nil
	}
	m := &memory{n, n.variable("vainFrom"), n.variable("vainTo")}
	w.variables = append(w.variables, m.from, m.to)
	return m
}

// hasPosition is the condition that the position lies in the stretch.
func (m *memory) hasPosition() jen.Code {
	return m.from.id().Op("<=").Add(position()).Op("&&").Add(position()).Op("<").Add(m.to.id())
}

// enter fails at once inside the stretch.
func (w *writer) enter(m *memory, fail label) {
	if m != nil {
		w.jumpIf(m.hasPosition(), fail)
	}
}

// exhausted gives where a run jumps when all its ends, from the variable from to last, have failed.
func (w *writer) exhausted(m *memory, from, last variable, fail label) label {
	if m == nil {
		return fail
	}
	note := m.label("vain")
	w.asides = append(w.asides, jen.Line().Id(string(note)).Op(":"))
	w.asides = append(w.asides, jen.List(m.from.id(), m.to.id()).Op("=").List(from.id(), last.id().Op("+").Lit(1)), w.goTo(fail))
	return note
}

// stopAtStretch fails a lazy run that has grown into the stretch, which then begins where the run did.
func (w *writer) stopAtStretch(m *memory, from variable, fail label) {
	if m != nil {
		w.add(jen.If(m.hasPosition()).Block(assign(m.from.id(), from.id()), w.goTo(fail)))
	}
}

// skipStretch notes in last how far a greedy run has come. If it has covered the stretch, it gives all that back at once.
func (w *writer) skipStretch(m *memory, least int, last, end variable, retry label) {
	if m == nil {
		return
	}
	w.keep(last, position())
	// This jump is not noted as a target, since only a failure of later parts is a reason to keep the retry.
	giveBack := jen.Goto().Id(string(retry))
	w.add(jen.If(position().Op("+").Lit(1).Op("==").Add(m.to.id())).Block(assign(end.id(), m.from.id().Op("+").Lit(least)), giveBack))
}
