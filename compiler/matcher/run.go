package matcher

import "github.com/dave/jennifer/jen"

func (w *writer) run(r *run, follow byteSet, fail label) label {
	if r.source != "" {
		w.add(comment(r.source))
	}
	switch {
	case r.isLazy:
		return w.lazyRun(r, follow, fail)
	case r.least == 1 && r.most == 1:
		w.character(r.class, fail)
		return fail
	}
	return w.greedyRun(r, follow, fail)
}

// character takes one character of a class.
func (w *writer) character(c class, fail label) {
	switch {
	case c.isASCII():
		w.require(c.bytes(), fail)
		w.add(position().Op("++"))
	case c.isBytewise():
		w.require(c.bytes(), fail)
		w.add(assign(position(), runtime("Next", text(), position())))
	default:
		w.take(c, 1, fail)
	}
}

// take decodes a number of characters of a class.
func (w *writer) take(c class, count int, fail label) {
	w.add(assign(position(), w.table(c).Dot("Take").Call(text(), position(), jen.Lit(count))))
	w.jumpIf(position().Op("<").Lit(0), fail)
}

// isPossessive says that giving characters back cannot help: what follows could not match before one of them.
func (r *run) isPossessive(follow byteSet) bool {
	members := r.class.bytes()
	staysInWord := r.least > 0 && members.without(wordBytes()).isEmpty()
	return r.least == r.most || !members.overlaps(follow) || staysInWord && follow.needsBoundary
}

// greedyRun takes as many characters as it can, and gives some back on each retry.
func (w *writer) greedyRun(r *run, follow byteSet, fail label) label {
	n := w.number()
	from, end, last := n.variable("from"), n.variable("end"), n.variable("last")
	retry, resume := n.label("shorter"), n.label("after")
	canRetry := !r.isPossessive(follow) && w.isLive(retry)
	failed := w.memoryOf(r, n, canRetry, fail)
	w.enter(failed, fail)

	// The code below compares least and most with the number of bytes since from. For a class beyond ASCII, that number
	// only tells whether there is any character, so the required characters are decoded first.
	least, most := r.least, r.most
	if !r.class.isASCII() && (least > 1 || least == 1 && most != unlimited) {
		w.take(r.class, least, fail)
		if most != unlimited {
			most -= least
		}
		least = 0
	}
	if most == 0 {
		return fail
	}
	isCharged := most == unlimited && w.isLive(giveUp)
	if canRetry || isCharged || least > 0 || most != unlimited && r.class.isASCII() {
		w.keep(from, position())
	}
	w.scan(r.class, most, from)
	if isCharged {
		w.charge(from)
	}
	w.cover(r)
	floor := from.id()
	if least > 0 {
		floor = floor.Op("+").Lit(least)
		w.jumpIf(position().Op("<").Add(floor), fail)
	}
	if r.isPossessive(follow) {
		return fail
	}
	w.skipStretch(failed, least, last, end, retry)
	exhausted := w.exhausted(failed, from, last, fail)
	if canRetry {
		w.label(resume)
		w.keep(end, position())
	}
	w.aside(retry, func() {
		w.spend()
		w.giveBack(r.class, follow, end, floor)
		w.jumpIf(position().Op("<").Add(floor), exhausted)
		w.jump(resume)
	})
	return retry
}

// scan passes up to most characters of a class.
func (w *writer) scan(c class, most int, from variable) {
	switch {
	case most == unlimited && c.isBytewise():
		w.skip(position, c.bytes())
	case most == unlimited:
		w.add(assign(position(), w.table(c).Dot("Skip").Call(text(), position(), jen.Len(text()))))
	case c.isASCII():
		limit := jen.Min(jen.Len(text()), from.id().Op("+").Lit(most))
		w.add(jen.For(position().Op("<").Add(limit).Op("&&").Add(w.has(c.bytes(), position))).Block(position().Op("++")))
	default:
		w.add(assign(position(), w.table(c).Dot("Skip").Call(text(), position(), jen.Lit(most))))
	}
}

// giveBack moves to the last position before end where what follows may match, or else below floor.
func (w *writer) giveBack(c class, follow byteSet, end variable, floor jen.Code) {
	if follow.hasHigh && !c.isASCII() {
		w.add(assign(position(), runtime("Previous", text(), end.id())))
		return
	}
	w.add(assign(position(), end.id().Op("-").Lit(1)))
	if !c.bytes().without(follow).isEmpty() {
		w.add(jen.For(position().Op(">=").Add(floor).Op("&&").Add(w.lacks(follow, position))).Block(position().Op("--")))
	}
}

// lazyRun skips only the characters with which the rest of the expression cannot begin, and takes one more on each
// retry.
func (w *writer) lazyRun(r *run, follow byteSet, fail label) label {
	n := w.number()
	from, end := n.variable("from"), n.variable("end")
	retry, resume := n.label("longer"), n.label("lazy")
	canRetry := w.isLive(retry)
	failed := w.memoryOf(r, n, canRetry, fail)
	w.enter(failed, fail)
	if failed != nil {
		w.keep(from, position())
	}
	if canRetry {
		w.keep(end, position())
		w.label(resume)
	}
	passed := r.class.bytes().without(follow)
	passed.hasHigh = passed.hasHigh && r.class.isBytewise()
	w.skip(position, passed)
	w.cover(r)
	if canRetry {
		w.charge(end)
		w.add(assign(end.id(), position()))
	}
	w.stopAtStretch(failed, from, fail)
	exhausted := w.exhausted(failed, from, end, fail)
	w.aside(retry, func() {
		w.spend()
		w.add(assign(position(), end.id()))
		w.character(r.class, exhausted)
		w.jump(resume)
	})
	return retry
}

// cover notes how far the leading run has come, so that the next attempt starts no earlier.
func (w *writer) cover(r *run) {
	if r == w.leader && w.isLive(nextStart) {
		w.hasCovered = true
		w.add(assign(covered(), position()))
	}
}
