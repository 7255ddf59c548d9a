package emit

import (
	"math"
	"reflect"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
)

// chained gives the If of a block that has no other statement, or else nil.
func chained(b ir.Block) *ir.If {
	if len(b) != 1 {
		return nil
	}
	next, _ := b[0].(*ir.If)
	return next
}

// chain prints an if-else-if chain as one switch.
func (s *scope) chain(first *ir.If, leave jen.Code, isLast bool) jen.Code {
	var links []*ir.If
	for link := first; link != nil; link = chained(link.Else) {
		links = append(links, link)
	}
	subject, labels := s.casesOf(links)
	var cases []jen.Code
	for i, link := range links {
		cases = append(cases, jen.Case(labels[i]).Block(s.statements(link.Then, leave, isLast)...))
	}
	if otherwise := links[len(links)-1].Else; len(otherwise) > 0 {
		cases = append(cases, jen.Default().Block(s.statements(otherwise, leave, isLast)...))
	}
	return jen.Switch(subject).Block(cases...)
}

// casesOf switches on a value if all tests compare it with texts, or all with integers. Go then searches the cases,
// rather than trying each.
func (s *scope) casesOf(links []*ir.If) (subject jen.Code, labels []jen.Code) {
	first, _ := links[0].Test.(model.Binary)
	var texts, integers []jen.Code
	seenTexts, seenIntegers := map[string]bool{}, map[int64]bool{}
	for _, link := range links {
		test, _ := link.Test.(model.Binary)
		literal, _ := test.Right.(model.Const)
		text, isText := model.TextOf(literal)
		n, err := strconv.ParseInt(literal.JSON, 10, 64)
		switch {
		case test.Op != "==" || !ir.IsRead(test.Left) || !reflect.DeepEqual(test.Left, first.Left):
		case isText && !seenTexts[text]:
			seenTexts[text] = true
			texts = append(texts, raw(text))
		case err == nil && n != math.MinInt64 && !seenIntegers[n]:
			seenIntegers[n] = true
			integers = append(integers, integer(n))
		}
	}
	switch len(links) {
	case len(texts):
		return s.call("TextCase", s.value(first.Left)), texts
	case len(integers):
		return s.value(first.Left).Dot("IntCase").Call(), integers
	}
	for _, link := range links {
		labels = append(labels, s.condition(link.Test).code)
	}
	return jen.Null(), labels
}
