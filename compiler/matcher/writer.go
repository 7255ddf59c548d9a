package matcher

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
)

// label is a place in the generated function.
type label string

const (
	attempt   label = "attempt"
	nextStart label = "nextStart"
	noMatch   label = "noMatch"
	giveUp    label = "giveUp"
)

// variable is an int of the generated function.
type variable string

func (v variable) id() *jen.Statement { return jen.Id(string(v)) }

// number is the suffix that tells the labels and variables of one part from those of the others.
type number int

func (n number) label(role string) label { return label(role + strconv.Itoa(int(n))) }

func (n number) variable(role string) variable { return variable(n.label(role)) }

// writer collects the statements of one function.
type writer struct {
	declare Declare
	// live has the labels to write, or is nil to write all. targets has the labels that the code so far jumps to.
	live, targets map[label]bool
	// code is the statements that match forward. asides are the statements for backtracking, which are printed after
	// those.
	code, asides []jen.Code
	variables    []variable
	numbered     number
	// certainSlots are the offsets that every match sets.
	certainSlots map[int]bool
	// leader is the leading run of an unanchored expression, or nil.
	leader *run
	// hasCovered and hasStack say that the function needs the variables covered and stack.
	hasCovered, hasStack bool
	// remembers is copied from the Matcher. loopDepth counts the loops around the part being written.
	remembers bool
	loopDepth int
}

func newWriter(live map[label]bool, declare Declare) *writer {
	return &writer{declare: declare, live: live, targets: map[label]bool{}, certainSlots: map[int]bool{}}
}

func (w *writer) number() number {
	w.numbered++
	return w.numbered
}

func (w *writer) isLive(l label) bool { return w.live == nil || w.live[l] }

func (w *writer) add(code ...jen.Code) { w.code = append(w.code, code...) }

// keep declares a variable and sets it. Go refuses an unused variable, so some code that is written must read it.
func (w *writer) keep(v variable, value jen.Code) {
	w.variables = append(w.variables, v)
	w.add(assign(v.id(), value))
}

func (w *writer) label(l label) {
	if w.isLive(l) {
		w.add(jen.Id(string(l)).Op(":"))
	}
}

func (w *writer) goTo(l label) jen.Code {
	w.targets[l] = true
	return jen.Goto().Id(string(l))
}

func (w *writer) jump(l label) { w.add(w.goTo(l)) }

func (w *writer) jumpIf(condition jen.Code, l label) { w.add(jen.If(condition).Block(w.goTo(l))) }

// capture gives the statements that write adds, instead of keeping them.
func (w *writer) capture(write func()) []jen.Code {
	outer := w.code
	w.code = nil
	write()
	captured := w.code
	w.code = outer
	return captured
}

// aside writes a label and its code after the main code, if anything jumps to the label. The code must end in a jump or
// a return.
func (w *writer) aside(l label, write func()) {
	if w.isLive(l) {
		w.asides = append(w.asides, jen.Line().Id(string(l)).Op(":"))
		w.asides = append(w.asides, w.capture(write)...)
	}
}

// spend takes one step of backtracking from the budget, and gives up if that is used up. Every cycle of jumps that does
// not move forward must have one.
func (w *writer) spend() {
	w.add(work().Op("--"))
	w.jumpIf(work().Op("<").Lit(0), giveUp)
}

// charge pays for the bytes passed since from. Code that never goes back passes each byte once, and needs no budget.
func (w *writer) charge(from variable) {
	if w.isLive(giveUp) {
		w.add(work().Op("-=").Add(position()).Op("-").Add(from.id()))
	}
}

// The names that every generated function uses.

func text() *jen.Statement           { return jen.Id("s") }
func position() *jen.Statement       { return jen.Id("i") }
func start() *jen.Statement          { return jen.Id("start") }
func work() *jen.Statement           { return jen.Id("work") }
func covered() *jen.Statement        { return jen.Id("covered") }
func stack() *jen.Statement          { return jen.Id("stack") }
func offset(slot int) *jen.Statement { return jen.Id("offsets").Index(jen.Lit(slot)) }

func assign(target *jen.Statement, value jen.Code) jen.Code { return target.Op("=").Add(value) }

func runtime(function string, arguments ...jen.Code) *jen.Statement {
	return jen.Qual(patternPackage, function).Call(arguments...)
}

func identifiers(variables []variable) []jen.Code {
	code := make([]jen.Code, len(variables))
	for i, v := range variables {
		code[i] = v.id()
	}
	return code
}

// comment is always one line of printable text.
func comment(words string) *jen.Statement {
	const longest = 140
	printable := []rune(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, words))
	if len(printable) > longest {
		printable = append(printable[:longest], '…')
	}
	return jen.Comment("// " + string(printable))
}
