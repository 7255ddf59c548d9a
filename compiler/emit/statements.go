package emit

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
)

// block collects statements as they are generated. leave is the statement that ends the work on the current event.
type block struct {
	statements []jen.Code
	leave      jen.Code
}

func (b *block) add(statements ...jen.Code) { b.statements = append(b.statements, statements...) }

// statements prints a block. isLast says that no code follows it in its function or loop.
func (s *scope) statements(statements ir.Block, leave jen.Code, isLast bool) []jen.Code {
	b := &block{leave: leave}
	for i, statement := range statements {
		rest := statements[i+1:]
		switch statement := statement.(type) {
		case *ir.Leave:
			if !isLast {
				b.add(leave)
			}
		case *ir.If:
			b.add(s.branch(statement, leave, isLast && len(rest) == 0 && !onlyLeaves(statement.Then)))
		case *ir.Switch:
			b.add(s.cases(statement, leave, isLast && len(rest) == 0))
		case *ir.Unroll:
			s.unroll(b, statement)
		case *ir.Detect:
			s.detect(b, statement)
		case *ir.Effect:
			s.effect(b, statement)
		case *ir.Heading:
			b.heading(statement, rest)
		default:
			b.add(s.simple(statement, leave))
		}
	}
	return b.statements
}

func onlyLeaves(b ir.Block) bool {
	if len(b) != 1 {
		return false
	}
	_, isLeave := b[0].(*ir.Leave)
	return isLeave
}

// heading starts a step's code with a comment on its place in the spec. rest is the statements after the heading. A
// step whose statements the passes have all removed gets no comment.
func (b *block) heading(heading *ir.Heading, rest ir.Block) {
	if len(rest) == 0 {
		return
	}
	if _, isEmpty := rest[0].(*ir.Heading); isEmpty {
		return
	}
	text := comment("%s: %s", at(heading.Pos), heading.Text)
	if len(b.statements) > 0 {
		text = jen.Line().Add(text)
	}
	b.add(text)
}

// simple prints a statement that has no block inside it.
func (s *scope) simple(statement ir.Statement, leave jen.Code) jen.Code {
	switch statement := statement.(type) {
	case *ir.Let:
		return s.let(statement)
	case *ir.Assign:
		return jen.Id(s.nameOf(statement.Local)).Op("=").Add(s.typed(statement.Value, statement.Local.Type))
	case *ir.Pick:
		return jen.Id(s.nameOf(statement.Local)).Op(":=").Add(s.pick(statement))
	case *ir.Check:
		place := placeOf(statement.Pos, statement.Via)
		if statement.Step != "" {
			place += ": " + statement.Step
		}
		return jen.If(onWorker("Failed", jen.Id("e"), jen.Lit(place))).Block(leave)
	case *ir.Reject:
		return s.reject(statement)
	case *ir.Store:
		if statement.KeepsNull {
			return s.onDraft("Put", s.slot(statement.Path), s.value(statement.Value))
		}
		return s.onDraft("Set", s.slot(statement.Path), s.value(statement.Value))
	case *ir.Absorb:
		return s.onDraft("Merge", s.value(statement.Record))
	case *ir.Give:
		return s.give(statement)
	case *ir.Map:
		return jen.Id(s.mapper(statement.Mapping)).Dot("Write").Call(jen.Id("e"), s.value(statement.Tag))
	case *ir.Remove:
		return s.onDraft("Drop", s.slot(statement.Path))
	case *ir.Clear:
		return s.onDraft("Clear")
	case *ir.Begin:
		return s.onDraft("Begin", jen.Id("e"))
	default:
		return s.onDraft("Write")
	}
}

// placeOf says where a step stands, and through which references the spec gets to it.
func placeOf(pos diag.Pos, via []diag.Pos) string {
	places := []string{at(pos)}
	for _, reference := range via {
		places = append(places, at(reference))
	}
	return strings.Join(slices.Compact(places), ", from ")
}

func (s *scope) reject(reject *ir.Reject) jen.Code {
	step := reject.Step
	lead := placeOf(step.Pos, step.Via) + ": fail: "
	if !step.Reason.HasExpr() {
		return onWorker("Reject", jen.Id("e"), jen.Lit(lead+step.Reason.Parts[0].Text))
	}
	filled := s.call("Sentence", s.values(reject.Parts)...)
	return onWorker("RejectOnPurpose", jen.Id("e"), jen.Lit(lead+step.Reason.Source.Value), jen.Lit(lead).Op("+").Add(filled))
}

func (s *scope) cases(choice *ir.Switch, leave jen.Code, isLast bool) jen.Code {
	subject := s.call("Case", append([]jen.Code{s.value(choice.Subject)}, literals(fractionsAmong(choice.Keys))...)...)
	var cases []jen.Code
	for i, key := range choice.Keys {
		cases = append(cases, jen.Case(raw(key)).Block(s.statements(choice.Arms[i], leave, isLast)...))
	}
	otherwise := s.statements(choice.Arms[len(choice.Keys)], leave, isLast)
	if len(otherwise) > 0 {
		cases = append(cases, jen.Default().Block(otherwise...))
	}
	return jen.Switch(subject).Block(cases...)
}

// fractionsAmong gives the keys of a switch that spell a number with a fraction or an exponent, which the runtime must
// compare by value. It leaves out one such as 2.0 if there is also a key 2.
func fractionsAmong(keys []string) (fractions []string) {
	for _, key := range keys {
		number, err := strconv.ParseFloat(key, 64)
		if err != nil || !json.Valid([]byte(key)) || !strings.ContainsAny(key, ".eE") {
			continue
		}
		shortest := strconv.FormatFloat(number, 'f', -1, 64)
		if shortest == key || !slices.Contains(keys, shortest) {
			fractions = append(fractions, key)
		}
	}
	return fractions
}

func (s *scope) nameOf(local *ir.Local) string {
	if s.localNames[local] == "" {
		s.localNames[local] = s.variable(local.Words...)
	}
	return s.localNames[local]
}

func (s *scope) let(let *ir.Let) jen.Code {
	switch {
	case let.Local == nil:
		return jen.Id("_").Op("=").Add(s.value(let.Value))
	case let.Value == nil:
		return jen.Var().Id(s.nameOf(let.Local)).Add(valueType())
	}
	return jen.Id(s.nameOf(let.Local)).Op(":=").Add(s.typed(let.Value, let.Local.Type))
}

func (s *scope) typed(node model.Node, t ir.Type) jen.Code {
	if t == ir.Bool {
		return s.condition(node).code
	}
	return s.value(node)
}

func (s *scope) branch(statement *ir.If, leave jen.Code, isLast bool) jen.Code {
	if chained(statement.Else) != nil {
		return s.chain(statement, leave, isLast)
	}
	test := s.condition(statement.Test)
	then := s.statements(statement.Then, leave, isLast)
	otherwise := s.statements(statement.Else, leave, isLast)
	switch {
	case len(otherwise) == 0:
		return jen.If(test.code).Block(then...)
	case len(then) == 0:
		return jen.If(test.not().code).Block(otherwise...)
	}
	return jen.If(test.code).Block(then...).Else().Block(otherwise...)
}

func (s *scope) unroll(b *block, unroll *ir.Unroll) {
	unroller := s.keep(onWorker("NewUnroller", jen.Qual(scanPackage, "Path").Values(literals(unroll.Path.Keys())...)), "elements")
	b.add(jen.Id(unroller).Dot("Begin").Call(jen.Id("e")))
	b.add(jen.For(jen.Id(unroller).Dot("Next").Call()).Block(s.statements(unroll.Body, jen.Continue(), true)...))
}

// predicate prints a function of an element.
func (s *scope) predicate(lambda ir.Lambda, t ir.Type) jen.Code {
	name := "element"
	if len(s.elements) > 0 {
		name = s.variable("element")
	}
	s.elements = append(s.elements, name)
	body := s.lambda(lambda, t)
	s.elements = s.elements[:len(s.elements)-1]
	closure := jen.Func().Params(jen.Id(name).Add(valueType()))
	if t == ir.Bool {
		return closure.Bool().Add(body)
	}
	return closure.Add(valueType(), body)
}

// lambda prints the body of a function that gives an operand.
func (s *scope) lambda(lambda ir.Lambda, t ir.Type) *jen.Statement {
	statements := s.statements(lambda.Body, nil, false)
	return jen.Block(append(statements, jen.Return(s.typed(lambda.Result, t)))...)
}
