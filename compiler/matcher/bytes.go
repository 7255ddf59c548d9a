package matcher

import (
	"fmt"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"
)

// cursor gives the name of a variable that holds a position.
type cursor func() *jen.Statement

// table gives the package variable that holds a class as a pattern.Class.
func (w *writer) table(c class) *jen.Statement {
	bounds := make([]jen.Code, len(c))
	for i, r := range c {
		bounds[i] = jen.LitRune(r)
		if r >= utf8.RuneSelf {
			bounds[i] = jen.Id(fmt.Sprintf("%#x", r))
		}
	}
	return w.declare(fmt.Sprint("class ", c), runtime("NewClass", bounds...))
}

// has is the condition that the byte at the cursor is in the set.
func (w *writer) has(set byteSet, at cursor) *jen.Statement {
	b, c := text().Index(at()), set.class()
	members, others := set.few(), set.complement().few()
	switch {
	case len(members) == 1:
		return b.Op("==").LitRune(members[0])
	case len(others) == 1:
		return b.Op("!=").LitRune(others[0])
	case len(c) == 2 && c.isASCII():
		return b.Op("-").LitRune(c[0]).Op("<=").LitRune(c[1]).Op("-").LitRune(c[0])
	}
	return w.table(c).Dot("Has").Call(b)
}

// lacks is the opposite of has.
func (w *writer) lacks(set byteSet, at cursor) *jen.Statement {
	c := set.class()
	switch {
	case len(set.few()) == 1 || len(set.complement().few()) == 1:
		return w.has(set.complement(), at)
	case len(c) == 2 && c.isASCII():
		return text().Index(at()).Op("-").LitRune(c[0]).Op(">").LitRune(c[1]).Op("-").LitRune(c[0])
	}
	return jen.Op("!").Add(w.has(set, at))
}

// require jumps to otherwise unless the byte at the position, or the end of the text, is in the set.
func (w *writer) require(set byteSet, otherwise label) {
	switch {
	case set.atEnd && set.isEmpty():
		w.jumpIf(position().Op("<").Len(text()), otherwise)
	case set.atEnd:
		w.jumpIf(position().Op("<").Len(text()).Op("&&").Add(w.lacks(set, position)), otherwise)
	case set.isFull():
		w.jumpIf(position().Op(">=").Len(text()), otherwise)
	default:
		w.jumpIf(position().Op(">=").Len(text()).Op("||").Add(w.lacks(set, position)), otherwise)
	}
}

// skip moves the cursor past all bytes of the set, in the quickest way that the set allows.
func (w *writer) skip(at cursor, set byteSet) {
	stops := set.complement().few()
	switch {
	case set.isEmpty():
	case set.isFull():
		w.add(assign(at(), jen.Len(text())))
	case len(stops) == 1:
		w.add(assign(at(), runtime("Until", text(), at(), jen.LitRune(stops[0]))))
	case len(stops) == 2:
		w.add(assign(at(), runtime("UntilEither", text(), at(), jen.LitRune(stops[0]), jen.LitRune(stops[1]))))
	default:
		w.add(jen.For(at().Op("<").Len(text()).Op("&&").Add(w.has(set, at))).Block(at().Op("++")))
	}
}
