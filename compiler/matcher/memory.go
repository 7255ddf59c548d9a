package matcher

import "github.com/dave/jennifer/jen"

// memory has the variables for the stretch of text in which a run last failed, from where the run began to one past the
// furthest end that it tried.
//
// Outside a loop, whether the rest of an expression matches depends only on the position. So the run need never try
// that stretch again, and `.*? .*? .*? x` takes linear time where it would take cubic.
type memory struct {
	number
	from, to variable
}

// memoryOf gives a memory to a wide run, which is an unlimited one such as .* or \S+, if backtracking can enter it more
// than once. For any other run it gives nil, for which the methods below write nothing.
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

// enter makes a run fail at once if it begins inside the stretch where it has failed before.
func (w *writer) enter(m *memory, fail label) {
	if m != nil {
		w.jumpIf(m.hasPosition(), fail)
	}
}

// exhausted gives the label that a run jumps to when all its ends have failed. The code there notes the stretch between
// the variables from and last, and goes on to fail.
func (w *writer) exhausted(m *memory, from, last variable, fail label) label {
	if m == nil {
		return fail
	}
	note := m.label("vain")
	w.asides = append(w.asides, jen.Line().Id(string(note)).Op(":"))
	w.asides = append(w.asides, jen.List(m.from.id(), m.to.id()).Op("=").List(from.id(), last.id().Op("+").Lit(1)), w.goTo(fail))
	return note
}

// stopAtStretch makes a lazy run fail once it has grown into the stretch, and extends the stretch back to where the run
// began.
func (w *writer) stopAtStretch(m *memory, from variable, fail label) {
	if m != nil {
		w.add(jen.If(m.hasPosition()).Block(assign(m.from.id(), from.id()), w.goTo(fail)))
	}
}

// skipStretch notes in last how far a greedy run has come. If the run ends where the stretch does, all its ends inside
// the stretch are known to fail, so it backtracks to the start of the stretch at once.
func (w *writer) skipStretch(m *memory, least int, last, end variable, retry label) {
	if m == nil {
		return
	}
	w.keep(last, position())
	// This jump is not noted as a target, since only a failure of later parts is a reason to keep the retry.
	giveBack := jen.Goto().Id(string(retry))
	w.add(jen.If(position().Op("+").Lit(1).Op("==").Add(m.to.id())).Block(assign(end.id(), m.from.id().Op("+").Lit(least)), giveBack))
}
