package expr

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// constantLast gives the operands with a constant, if there is one, second.
func (op operation) constantLast() (subject, other value) {
	if isConstant(op.left) {
		return op.right, op.left
	}
	return op.left, op.right
}

// expectAlike reports operands that share none of these kinds.
func (t *typer) expectAlike(op operation, kinds model.Kinds) bool {
	subject, other := op.constantLast()
	if !subject.typ.May(notNull) || !other.typ.Excludes(subject.typ.Kinds&kinds) {
		return true
	}
	mistake := t.errorf(diag.TypeMismatch, other.at, "%s is %s, but %s is %s",
		t.text(subject.at), types.Describe(subject.typ.Kinds), t.text(other.at), types.Describe(other.typ.Kinds))
	t.advise(mistake, t.likenessAdvice(op, subject, other, kinds))
	return false
}

// likenessAdvice suggests how to make operands of different kinds comparable. other is the constant, if there is one.
func (t *typer) likenessAdvice(op operation, subject, other value, kinds model.Kinds) advice {
	text, number := subject, other
	if subject.isNumber() {
		text, number = other, subject
	}
	_, isTextConstant := text.constant()
	isComparison := op.name != "+"
	switch {
	case subject.hint.help != "":
		return subject.hint
	case isBracketedField(subject):
		return t.withoutBrackets(op, subject)
	case subject.typ.Kinds&notNull == model.List:
		return t.testAdvice(op, subject, "contains", other).saying("to look for an element")
	case other.typ.Kinds == model.List:
		return t.testAdvice(op, subject, "in", other).saying("to allow any of them")
	case isComparison && text.isTime() && number.isNumber():
		return t.epochAdvice(op, text, number)
	case number.isNumber() && text.typ.May(model.String) && !isTextConstant:
		return t.numberAdvice(op, text, number)
	case other.typ.Kinds == model.Bool && subject.typ.May(model.String):
		return t.writing(op.span(), t.wrap(subject.at, "bool(", ")"))
	}
	return t.conversion(other, subject.typ.Kinds&kinds)
}

// testAdvice puts another test in place of == or !=.
func (t *typer) testAdvice(op operation, subject value, operator string, other value) advice {
	if op.name == "!=" {
		operator = "not " + operator
	}
	return t.writing(op.span(), t.replace(op.span(), t.text(subject.at)+" "+operator+" "+t.text(other.at)))
}

// numberAdvice is for text beside a number. It converts the text and not the number, since as text 99 would come after 100.
func (t *typer) numberAdvice(op operation, text, number value) advice {
	if op.name == "+" {
		return advice{help: fmt.Sprintf("to add, write int(%[1]s) or float(%[1]s); to join them as text, write string(%s)", t.text(text.at), t.text(number.at))}
	}
	conversion := "int("
	if number.typ.May(model.Float) {
		conversion = "float("
	}
	return t.writing(op.span(), t.wrap(text.at, conversion, ")"))
}

func (t *typer) equality(op operation) value {
	result := t.result(op, boolean)
	subject, other := op.constantLast()
	if isConstant(subject) {
		// Both sides are constants. CUE interpolation makes such tests on purpose.
		return result
	}
	if !t.expectAlike(op, model.Any) || !t.expectPossible(subject, other) || !t.expectWithinBounds(subject, other) || !t.expectTimeConstant(op, subject, other) {
		return result
	}
	t.expectQuotes(op.left, op.right)
	t.expectQuotes(op.right, op.left)
	t.doubtNetworks(op, subject, other)
	if literal, ok := other.constant(); ok {
		t.learnAmong(&result, op.scope, subject, []string{literal})
	}
	if op.name == "!=" {
		result.whenTrue, result.whenFalse = result.whenFalse, result.whenTrue
	}
	return result
}

// expectPossible reports a constant outside the enum that subject was declared with.
func (t *typer) expectPossible(subject, other value) bool {
	literal, ok := other.constant()
	if !ok || subject.typ.Excludes(other.typ.Kinds) {
		return true
	}
	declared, outside := subject.typ.Outside(literal)
	if outside {
		t.advise(t.errorf(diag.NeverMatches, other.at, "%s is never %s", t.text(subject.at), literal), t.enumAdvice(other, declared))
	}
	return !outside && t.expectCase(subject, other)
}

// expectWithinBounds reports a constant that breaks a bound of subject's declared type, such as 300 for a uint8.
func (t *typer) expectWithinBounds(subject, other value) bool {
	literal, isConstant := other.constant()
	bound, isBroken := subject.typ.BoundBrokenBy(literal)
	if !isConstant || !isBroken {
		return true
	}
	t.errorf(diag.NeverMatches, other.at, "%s is never %s", t.text(subject.at), literal).Help = boundHelp(bound)
	return false
}

// expectReachable reports an ordering that a bound of subject's declared type makes always false, such as uint8 > 300.
func (t *typer) expectReachable(op operation, subject, other value) {
	literal, isConstant := other.constant()
	bound, isBroken := subject.typ.BoundBrokenBy(literal)
	if !isConstant || !isBroken || subject.typ.May(model.String) {
		return
	}
	asksForGreater := strings.HasPrefix(op.name, ">") == (subject.at == op.left.at)
	if asksForGreater && strings.HasPrefix(bound.Op, "<") || !asksForGreater && strings.HasPrefix(bound.Op, ">") {
		t.errorf(diag.NeverMatches, other.at, "%s is never true", t.text(op.span())).Help = boundHelp(bound)
	}
}

func boundHelp(bound model.Bound) string {
	return fmt.Sprintf("its declared type has the bound %s%s: change the value, or the type", bound.Op, bound.Operand)
}

// learnAmong records in test how it narrows subject's type, given that it is true when subject equals one of the constants.
func (t *typer) learnAmong(test *value, scope Scope, subject value, literals []string) {
	// Values that earlier steps set or let through may differ from build to build, or between the uses
	// of a shared step, so missing them is no error.
	isEnum := subject.typ.IsListed() && subject.typ.May(notNull)
	mayEqual := slices.Contains(literals, "null") || slices.ContainsFunc(literals, subject.typ.Allows)
	if isEnum && len(literals) > 0 && !mayEqual {
		t.doubtf(diag.NeverMatches, test.at, "%s can only be %s here", t.text(subject.at), subject.typ)
	}
	call, _ := subject.node.(model.Call)
	if RowOf(call).Typing == function.KindName && len(call.Args) == 1 {
		var kinds model.Kinds
		for _, literal := range literals {
			kinds |= kindNames[literal]
		}
		passing, failing := kinds, model.Any&^kinds
		// Whether 2.0 is an int is left to the run time.
		if kinds&model.Number != 0 && kinds&model.Number != model.Number {
			passing |= model.Number
			failing |= model.Number
		}
		test.learn(scope, call.Args[0], only(passing), only(failing))
		return
	}
	test.learn(scope, subject.node,
		func(typ *types.Type) *types.Type { return typ.Among(literals) },
		func(typ *types.Type) *types.Type { return typ.Except(literals) })
}

// kindNames has the kind for each result of type_of, as JSON text.
var kindNames = map[string]model.Kinds{
	`"null"`: model.Null, `"bool"`: model.Bool, `"int"`: model.Int, `"float"`: model.Float,
	`"string"`: model.String, `"list"`: model.List, `"record"`: model.Record,
}

// narrowing gives what is left of a type once the outcome of a test is known.
type narrowing func(*types.Type) *types.Type

func only(kinds model.Kinds) narrowing {
	return func(typ *types.Type) *types.Type { return typ.Only(kinds) }
}

// learn records the scopes in which the test v is true and false, if subject is a field. passing and failing give the
// field's type in each.
func (v *value) learn(scope Scope, subject model.Node, passing, failing narrowing) {
	_, isField := subject.(model.Field)
	if isField {
		v.whenTrue = new(scope.narrowed(subject, passing))
		v.whenFalse = new(scope.narrowed(subject, failing))
	}
}

// ordering types <, <=, > and >=. The cases of its switch are checks in order, of which the first that fails ends it.
func (t *typer) ordering(op operation) value {
	subject, other := op.constantLast()
	op.order = subject.typ.Order
	if op.order == nil {
		op.order = other.typ.Order
	}
	result := t.result(t.operandsInZone(op), boolean)
	const takes = model.Number | model.String
	text, _ := other.constantText()
	switch {
	case other.node == model.Node(null):
		t.errorf(diag.TypeMismatch, other.at, "%s is always false on null", op.name).Help = "test for null with == or !="
	case !t.expect(subject, takes, op.name) || !t.expect(other, takes, op.name) || !t.expectAlike(op, takes):
	case other.typ.Order != nil && !slices.Equal(op.order, other.typ.Order):
		t.errorf(diag.TypeMismatch, result.at, "%s and %s are declared with different orders", t.text(subject.at), t.text(other.at))
	case op.order != nil:
		t.expectPossible(subject, other)
	case !t.expectWholeOrder(subject) || !t.expectWholeOrder(other):
	case other.isNumber():
		t.expectReachable(op, subject, other)
	case subject.isTime():
		t.expectTimeConstant(op, subject, other)
	case numeral.MatchString(text) && other.typ.May(model.String) && subject.typ != types.Unknown:
		t.doubtNumeral(op, subject, other)
	case isWord(text) && !t.expectPossible(subject, other):
	case other.typ.May(model.String) && isWord(text) && subject.typ != types.Unknown && subject.typ.May(model.String):
		t.errorf(diag.Unordered, result.at, "%s would compare %s with %q alphabetically", op.name, t.text(subject.at), text).Help =
			fmt.Sprintf("list the values that you want: %s in [%s, …]\n", t.text(subject.at), t.text(other.at)) +
				`or declare their order in a topic's #event: "low" | "medium" | "high" @ordered()`
	}
	result.learn(op.scope, subject.node, only(notNull), only(model.Any))
	return result
}

func isWord(text string) bool {
	return text != "" && strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }) < 0
}

// membership types `in`.
func (t *typer) membership(op operation) value {
	result := t.result(op, boolean)
	op.right.hint = advice{}
	text, _ := op.right.constantText()
	switch {
	case isNetwork(text):
		op.right.hint = t.networkAdvice(op, op.left, op.right)
	case text != "" && strings.HasPrefix(strings.TrimSpace(t.Value[op.at.end:]), "("):
		op.right.hint = advice{help: "a list stands in square brackets: [" + t.text(op.right.at) + "]"}
	case op.right.typ.Kinds&notNull == model.String && t.isNegated(op):
		op.right.hint = advice{help: fmt.Sprintf("to look inside a string, write %s not contains %s", t.text(op.right.at), t.text(op.left.at))}
	case op.right.typ.Kinds&notNull == model.String:
		op.right.hint = advice{help: fmt.Sprintf("to look inside a string, write %s contains %s", t.text(op.right.at), t.text(op.left.at))}
	}
	switch {
	case !t.expect(op.right, model.List|model.Record, "in"):
	case op.right.typ.Kinds&notNull == model.Record:
		t.expect(op.left, model.String, "in, on a record,")
	case isBracketedField(op.right) && isConstant(op.left):
		doubt := t.doubtf(diag.TypeMismatch, op.right.at, "%s is a list with one element, not a field", t.text(op.right.at))
		t.advise(doubt, t.withoutBrackets(op, op.right))
	case op.right.elements != nil:
		if t.expectSomeElement(op) {
			t.doubtNetworks(op, op.left, op.right)
			literal, _ := op.right.constant()
			if literals, ok := types.Elements(literal); ok {
				t.learnAmong(&result, op.scope, op.left, literals)
			}
		}
	case op.right.typ.Kinds&notNull == model.List:
		t.expectElement(op.right, op.left)
	}
	return result
}

// expectSomeElement checks `x in [a, b]`. A list may mix kinds, as long as one can match.
func (t *typer) expectSomeElement(op operation) bool {
	if isConstant(op.left) {
		return false
	}
	elements := op.right.elements
	if op.right.typ.Element().Excludes(op.left.typ.Kinds) {
		op.extent = op.span()
		op.right = elements[slices.IndexFunc(elements, func(e value) bool { return e.typ.May(notNull) })]
		return t.expectAlike(op, model.Any)
	}
	possible := true
	for _, element := range elements {
		if !t.expectPossible(op.left, element) || !t.expectWithinBounds(op.left, element) {
			possible = false
		}
		t.expectQuotes(element, op.left)
	}
	return possible
}

// expectElement reports a search for something that the list cannot hold.
func (t *typer) expectElement(list, sought value) {
	element := list.typ.Element()
	literal, isConstant := sought.constant()
	if element.May(notNull) && sought.typ.Excludes(element.Kinds) {
		mistake := t.errorf(diag.TypeMismatch, sought.at, "each element of %s is %s, but %s is %s", t.text(list.at),
			types.Describe(element.Kinds), t.text(sought.at), types.Describe(sought.typ.Kinds))
		t.advise(mistake, t.conversion(sought, element.Kinds))
		return
	}
	declared, outside := element.Outside(literal)
	if isConstant && outside {
		t.advise(t.errorf(diag.NeverMatches, sought.at, "%s never holds %s", t.text(list.at), literal), t.enumAdvice(sought, declared))
	}
}

// textTest types contains, startsWith, endsWith and matches.
func (t *typer) textTest(op operation) value {
	result := t.result(op, boolean)
	if op.name == "contains" && op.left.typ.May(model.List) {
		if !op.left.typ.May(model.String) {
			t.expectElement(op.left, op.right)
		}
		result.learn(op.scope, op.left.node, only(notNull), only(model.Any))
		return result
	}
	takes := model.String
	if op.name == "contains" {
		takes |= model.List
	}
	leftFits := t.expect(op.left, takes, op.name)
	passes := t.stringTest(op)
	if !leftFits || passes == nil || op.name != "matches" && !t.expectCase(op.left, op.right) {
		return result
	}
	_, declared := op.left.typ.Matching(passes)
	if declared != nil {
		literal, _ := op.right.constant()
		t.advise(t.errorf(diag.NeverMatches, op.right.at, "no value of %s %s %s", t.text(op.left.at), op.name, literal), t.enumAdvice(op.right, declared))
		return result
	}
	result.learn(op.scope, op.left.node, func(typ *types.Type) *types.Type {
		left, _ := typ.Matching(passes)
		return left
	}, only(model.Any))
	return result
}

var stringTests = map[string]func(s, part string) bool{
	"contains": strings.Contains, "startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix,
}

// stringTest checks the right side of a test on a string, and gives the test if it is constant.
func (t *typer) stringTest(op operation) func(string) bool {
	if op.name == "matches" {
		pattern := t.pattern(op.right, "matches")
		if pattern != nil {
			return pattern.MatchString
		}
		return nil
	}
	part, isConstant := op.right.constantText()
	if !t.expect(op.right, model.String, op.name) || !isConstant {
		return nil
	}
	return func(text string) bool { return stringTests[op.name](text, part) }
}
