package matcher

import (
	"slices"

	"github.com/dave/jennifer/jen"
)

// The generated function saves the rounds of a loop on a stack of ints.
const (
	// usualStack is how many fit without allocating.
	usualStack = 96
	// deepestStack is the size past which the function gives up, and leaves the text to regexp.
	deepestStack = 1 << 16
)

// round is the code for one round of a loop.
type round struct {
	number
	loop
	code []jen.Code
	// undo is where the round jumps when it cannot match in any further way. retry is where a later failure jumps, to
	// have the round match in its next way.
	undo, retry label
	// variables record how the round matched. They go on the stack before the next round overwrites them.
	variables []variable
}

func (w *writer) loop(l loop, follow byteSet, fail label) label {
	r := round{number: w.number(), loop: l}
	r.undo = r.label("undo")
	known := len(w.variables)
	first := l.body.first(follow)
	w.loopDepth++
	r.code = w.capture(func() { r.retry = w.sequence(l.body, first.union(follow), r.undo) })
	w.loopDepth--
	r.variables = slices.Clone(w.variables[known:])
	switch {
	case r.retry == r.undo && !first.overlaps(follow):
		w.decisiveLoop(r, first, fail)
		return fail
	case l.isLazy:
		return w.lazyLoop(r, fail)
	}
	return w.greedyLoop(r, first, fail)
}

// decisiveLoop is for a body with one way to match, where the next byte says whether another round comes.
func (w *writer) decisiveLoop(r round, first byteSet, fail label) {
	again, done := r.label("again"), r.label("done")
	rounds := r.variable("rounds")
	if r.isCounted() {
		w.keep(rounds, jen.Lit(0))
	}
	w.label(again)
	w.skipPlainRounds(r)
	w.requireRoom(r, rounds, done)
	w.require(first, done)
	if w.isLive(giveUp) {
		w.add(work().Op("--"))
	}
	if r.isCounted() {
		w.add(rounds.id().Op("++"))
	}
	w.add(r.code...)
	w.jump(again)
	w.label(done)
	w.requireEnough(r, rounds, fail)
	w.aside(r.undo, func() { w.jump(fail) })
}

// skipPlainRounds skips, in one search, all the rounds that would each take a single character, such as those of the
// first branch of (?:[^"\\]|\\.)*. The loop is decisive, so no other branch could take those characters.
func (w *writer) skipPlainRounds(r round) {
	branches, isChoice := r.body[0].(choice)
	if !isChoice || len(r.body) > 1 || r.isCounted() {
		return
	}
	var plain byteSet
	for _, branch := range branches {
		only, isRun := branch.leader().(*run)
		if isRun && len(branch) == 1 && only.least == 1 && only.most == 1 && only.class.isBytewise() {
			plain = plain.union(only.class.bytes())
		}
	}
	if plain.isEmpty() {
		return
	}
	from := r.variable("from")
	if w.isLive(giveUp) {
		w.keep(from, position())
	}
	w.skip(position, plain)
	w.charge(from)
}

func (l loop) isCounted() bool { return l.least > 0 || l.most != unlimited }

// requireRoom jumps if the loop may have no more rounds.
func (w *writer) requireRoom(r round, rounds variable, otherwise label) {
	if r.most != unlimited {
		w.jumpIf(rounds.id().Op("==").Lit(r.most), otherwise)
	}
}

// requireEnough jumps if the loop has had too few rounds.
func (w *writer) requireEnough(r round, rounds variable, otherwise label) {
	if r.least > 0 {
		w.jumpIf(rounds.id().Op("<").Lit(r.least), otherwise)
	}
}

// greedyLoop repeats its body as often as it can. On a retry, the last round tries its next way to match. If it has
// none, it is undone, and the loop ends a round earlier.
func (w *writer) greedyLoop(r round, first byteSet, fail label) label {
	again, done, retry := r.label("again"), r.label("done"), r.label("fewer")
	rounds, from := r.variable("rounds"), r.variable("from")
	frame := append(r.variables, "i")
	canRetry := w.isLive(retry) || r.isCounted()
	if canRetry {
		w.keep(rounds, jen.Lit(0))
	}
	w.label(again)
	w.requireRoom(r, rounds, done)
	w.require(first, done)
	w.spend()
	if canRetry {
		w.push(frame, rounds)
	} else if w.isLive(r.undo) {
		w.keep(from, position())
	}
	w.add(r.code...)
	w.jump(again)
	w.label(done)
	w.requireEnough(r, rounds, retry)
	w.aside(r.undo, func() {
		if canRetry {
			w.pop(frame, rounds)
		} else {
			w.add(assign(position(), from.id()))
		}
		w.jump(done)
	})
	w.aside(retry, func() { w.reenter(r, rounds, fail) })
	return retry
}

// lazyLoop starts with no round, and adds one on each retry.
func (w *writer) lazyLoop(r round, fail label) label {
	done, retry := r.label("done"), r.label("more")
	rounds, end := r.variable("rounds"), r.variable("end")
	// The body is written even if nothing retries, since its labels and variables exist.
	w.keep(rounds, jen.Lit(0))
	w.jump(done)
	w.label(retry)
	w.spend()
	w.add(assign(position(), end.id()))
	w.push(r.variables, rounds)
	w.add(r.code...)
	w.label(done)
	w.keep(end, position())
	w.aside(r.undo, func() {
		w.pop(r.variables, rounds)
		w.reenter(r, rounds, fail)
	})
	return retry
}

// reenter jumps back into the last round, to have it match in another way, or to fail if there has been no round.
func (w *writer) reenter(r round, rounds variable, fail label) {
	w.jumpIf(rounds.id().Op("==").Lit(0), fail)
	w.jump(r.retry)
}

// push counts a round, and saves the variables of the round before on the stack.
func (w *writer) push(frame []variable, rounds variable) {
	w.add(rounds.id().Op("++"))
	if len(frame) == 0 {
		return
	}
	w.hasStack = true
	w.jumpIf(jen.Len(stack()).Op(">").Lit(deepestStack), giveUp)
	w.add(assign(stack(), jen.Append(append([]jen.Code{stack()}, identifiers(frame)...)...)))
}

// pop undoes a push.
func (w *writer) pop(frame []variable, rounds variable) {
	w.add(rounds.id().Op("--"))
	if len(frame) == 0 {
		return
	}
	fromTop := func(depth int) *jen.Statement { return jen.Len(stack()).Op("-").Lit(depth) }
	for i, v := range frame {
		w.add(assign(v.id(), stack().Index(fromTop(len(frame)-i))))
	}
	w.add(assign(stack(), stack().Index(jen.Op(":").Add(fromTop(len(frame))))))
}
