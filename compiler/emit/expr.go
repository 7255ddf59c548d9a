package emit

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
)

func contextParam() jen.Code { return jen.Id("c").Op("*").Qual(valuePackage, "Context") }

func eventParam() jen.Code { return jen.Id("e").Op("*").Qual(eventPackage, "Event") }

func valueType() *jen.Statement { return jen.Qual(valuePackage, "Value") }

// context gives the variable c, and notes that the function must declare it.
func (s *scope) context() *jen.Statement {
	s.usesContext = true
	return jen.Id("c")
}

func (s *scope) call(method string, args ...jen.Code) *jen.Statement {
	return s.context().Dot(method).Call(args...)
}

var arithmetic = map[string]string{"+": "Add", "-": "Subtract", "*": "Multiply", "/": "Divide", "%": "Remainder", "**": "Power"}

// value gives the Go expression of type value.Value for an operand.
func (s *scope) value(node model.Node) *jen.Statement {
	if ir.IsCondition(node) {
		return jen.Qual(valuePackage, "Bool").Call(s.condition(node).code)
	}
	switch node := node.(type) {
	case model.Const:
		return constant(node.JSON)
	case model.Field:
		return s.fieldValue(node)
	case model.Member:
		record, _ := node.Of.(model.Const)
		if strings.HasPrefix(record.JSON, "{") {
			lookup := s.constant("lookup "+record.JSON, jen.Qual(valuePackage, "NewLookup").Call(raw(record.JSON)), "by key")
			return lookup.Dot("Member").Call(s.context(), s.value(node.Key))
		}
		return s.call("Member", s.value(node.Of), s.value(node.Key))
	case model.Unary:
		return s.call("Negate", s.value(node.X))
	case model.Binary:
		if node.Op == "??" {
			return s.value(node.Left).Dot("Or").Call(s.value(node.Right))
		}
		return s.call(arithmetic[node.Op], s.value(node.Left), s.value(node.Right))
	case model.Conditional:
		return jen.Qual(valuePackage, "If").Call(s.condition(node.If).code, s.value(node.Then), s.value(node.Else))
	case model.ListOf:
		return s.call("List", s.values(node.Elements)...)
	case model.RecordOf:
		record := s.call("NewRecord")
		for i, key := range node.Keys {
			record.Dot("Put").Call(jen.Lit(key), s.value(node.Values[i]))
		}
		return record.Dot("Done").Call()
	case model.Call:
		return s.function(node)
	default:
		return s.extension(node)
	}
}

// extension is value for the nodes of package ir.
func (s *scope) extension(node model.Node) *jen.Statement {
	switch node := node.(type) {
	case ir.Ref:
		return jen.Id(s.nameOf(node.Local))
	case ir.Drafted:
		return s.onDraft("Get", s.slot(node.Path))
	case ir.Part:
		return navigate(s.value(node.Of), node.Path)
	case ir.Picked:
		return jen.Id(s.nameOf(node.Pick.Local)).Index(jen.Id(s.pickIndexes[node.Pick][node.Index]))
	case ir.Narrowed:
		if node.Keeps {
			return s.call("Only", s.value(node.Of), s.selection(node.Paths))
		}
		return s.call("Without", s.value(node.Of), s.selection(node.Paths))
	case ir.Repaired:
		return s.call("Repaired", s.value(node.Of))
	case ir.Present:
		return s.value(node.Of).Dot("Or").Call(jen.Qual(valuePackage, "JSON").Call(jen.Lit("null")))
	case ir.WholeEvent:
		return s.call("NeedRecord", jen.Lit("replace"), s.value(node.Of))
	case ir.Computed:
		return s.value(node.Of)
	case ir.Suspend:
		return s.call("TakeFailure")
	case ir.Recovered:
		return s.call("Recover", s.value(node.Of), jen.Id(s.nameOf(node.Suspended)))
	}
	panic(fmt.Sprintf("emit: an operand has a %T", node))
}

func (s *scope) values(nodes []model.Node) []jen.Code {
	codes := make([]jen.Code, len(nodes))
	for i, node := range nodes {
		codes[i] = s.value(node)
	}
	return codes
}

// constant gives the value.Value of some JSON.
func constant(text string) *jen.Statement {
	construct := func(name string, args ...jen.Code) *jen.Statement { return jen.Qual(valuePackage, name).Call(args...) }
	if unquoted, ok := model.TextOf(model.Const{JSON: text}); ok {
		return construct("String", raw(unquoted))
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err == nil {
		return construct("Int", integer(n))
	}
	switch text {
	case "null":
		return construct("Null")
	case "true", "false":
		return construct("Bool", jen.Id(text))
	}
	return construct("JSON", raw(text))
}

func (s *scope) fieldValue(node model.Field) *jen.Statement {
	switch node.Root {
	case model.Meta:
		s.reading.add(reads{meta: node.Path[:min(1, len(node.Path))].Keys(), allMeta: len(node.Path) == 0})
		return navigate(jen.Id("e").Dot("Meta").Call(), node.Path)
	case model.Raw:
		s.reading.raw = true
		return navigate(jen.Id("e").Dot("Payload").Call(), node.Path)
	case model.SourceName:
		return jen.Id("e").Dot("SourceName").Call()
	case model.Element:
		return navigate(jen.Id(s.elements[len(s.elements)-1-node.Outer]), node.Path)
	default:
		return s.read(node.Path)
	}
}

// read gives a path of the event: by its span as far as that reaches, and from there by searching.
func (g *generator) read(path model.Path) *jen.Statement {
	keys, rest := path.SplitKeys()
	if len(keys) == 0 {
		return navigate(jen.Id("e").Dot("This").Call(), rest)
	}
	return navigate(jen.Id("e").Dot("Get").Call(g.field(keys)), rest)
}

// navigate appends the calls that follow a path inside a value.
func navigate(from *jen.Statement, path model.Path) *jen.Statement {
	for _, segment := range path {
		if segment.Kind == model.Key {
			from.Dot("Field").Call(jen.Lit(segment.Key))
		} else {
			from.Dot("At").Call(jen.Lit(segment.Index))
		}
	}
	return from
}
