package emit

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
)

// scope translates expressions for one Go function, in which c is the value.Context and e the event.
type scope struct {
	*generator
	// pos is where the expression in hand stands.
	pos         diag.Pos
	usesContext bool
	// canFail is set by code that can fail at run time, until someone handles that.
	canFail bool
}

func (g *generator) newScope() *scope { return &scope{generator: g} }

func contextParam() jen.Code { return jen.Id("c").Op("*").Qual(valuePackage, "Context") }

func eventParam() jen.Code { return jen.Id("e").Op("*").Qual(eventPackage, "Event") }

func valueType() *jen.Statement { return jen.Qual(valuePackage, "Value") }

func call(method string, args ...jen.Code) *jen.Statement {
	return jen.Id("c").Dot(method).Call(args...)
}

func (s *scope) context() *jen.Statement {
	s.usesContext = true
	return jen.Id("c")
}

func (s *scope) call(method string, args ...jen.Code) *jen.Statement {
	return s.context().Dot(method).Call(args...)
}

func (s *scope) valueOf(expr *model.Expr) *jen.Statement {
	s.pos = expr.Source.Pos
	return s.value(expr.Root)
}

var arithmetic = map[string]string{"+": "Add", "-": "Subtract", "*": "Multiply", "/": "Divide", "%": "Remainder", "**": "Power"}

// value gives Go code of type value.Value.
func (s *scope) value(node model.Node) *jen.Statement {
	if isCondition(node) {
		return jen.Qual(valuePackage, "Bool").Call(s.condition(node).code)
	}
	switch node := node.(type) {
	case model.Const:
		return constant(node.JSON)
	case model.Field:
		return s.fieldValue(node)
	case model.Member:
		if key, ok := constantText(node.Key); ok {
			return s.value(node.Of).Dot("Field").Call(jen.Lit(key))
		}
		return s.call("Member", s.value(node.Of), s.value(node.Key))
	case model.Unary:
		s.canFail = true
		return s.call("Negate", s.value(node.X))
	case model.Binary:
		if node.Op == "??" {
			return s.coalesce(node)
		}
		s.canFail = true
		return s.call(arithmetic[node.Op], s.value(node.Left), s.value(node.Right))
	case model.Conditional:
		return s.conditional(node)
	case model.ListOf:
		return s.call("List", s.values(node.Elements)...)
	case model.RecordOf:
		record := s.call("NewRecord")
		for i, key := range node.Keys {
			record.Dot("Put").Call(jen.Lit(key), s.value(node.Values[i]))
		}
		return record.Dot("Done").Call()
	default:
		return s.function(node.(model.Call))
	}
}

func (s *scope) values(nodes []model.Node) []jen.Code {
	codes := make([]jen.Code, len(nodes))
	for i, node := range nodes {
		codes[i] = s.value(node)
	}
	return codes
}

func constant(text string) *jen.Statement {
	construct := func(name string, args ...jen.Code) *jen.Statement { return jen.Qual(valuePackage, name).Call(args...) }
	if unquoted, ok := constantText(model.Const{JSON: text}); ok {
		return construct("String", raw(unquoted))
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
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

func constantText(node model.Node) (text string, ok bool) {
	literal, ok := node.(model.Const)
	ok = ok && strings.HasPrefix(literal.JSON, `"`) && json.Unmarshal([]byte(literal.JSON), &text) == nil
	return text, ok
}

func (s *scope) fieldValue(node model.Field) *jen.Statement {
	switch node.Root {
	case model.Meta:
		s.reading.add(reads{meta: keysOf(node.Path[:min(1, len(node.Path))]), allMeta: len(node.Path) == 0})
		return navigate(jen.Id("e").Dot("Meta").Call(), node.Path)
	case model.Raw:
		s.reading.raw = true
		return navigate(jen.Id("e").Dot("Payload").Call(), node.Path)
	case model.Element:
		return navigate(jen.Id("element"), node.Path)
	default:
		return s.read(node.Path)
	}
}

// read gives a path of the event: by its span as far as that reaches, and from there by searching.
func (g *generator) read(path model.Path) *jen.Statement {
	keys, rest := splitKeys(path)
	if len(keys) == 0 {
		return navigate(jen.Id("e").Dot("This").Call(), rest)
	}
	return navigate(jen.Id("e").Dot("Get").Call(g.field(keys)), rest)
}

func navigate(from *jen.Statement, path model.Path) *jen.Statement {
	for _, segment := range path {
		if segment.Kind == model.Key {
			from.Dot("Field").Call(jen.Lit(segment.Key))
		} else {
			from.Dot("Index").Call(jen.Lit(segment.Index))
		}
	}
	return from
}

// isTrivial reports whether a node may be evaluated even when its value is not needed.
func isTrivial(node model.Node) bool {
	switch node.(type) {
	case model.Const, model.Field:
		return true
	}
	return false
}

func deferred(v jen.Code) *jen.Statement {
	return jen.Func().Params().Add(valueType()).Block(jen.Return(v))
}

func (s *scope) coalesce(node model.Binary) *jen.Statement {
	earlier := s.canFail
	s.canFail = false
	left := s.value(node.Left)
	if s.canFail {
		left = s.call("Try", deferred(left))
	}
	if s.canFail = earlier; isTrivial(node.Right) {
		return left.Dot("Or").Call(s.value(node.Right))
	}
	return left.Dot("OrElse").Call(deferred(s.value(node.Right)))
}

func (s *scope) conditional(node model.Conditional) *jen.Statement {
	condition, then, otherwise := s.condition(node.If).code, s.value(node.Then), s.value(node.Else)
	if isTrivial(node.Then) && isTrivial(node.Else) {
		return jen.Qual(valuePackage, "If").Call(condition, then, otherwise)
	}
	return jen.Func().Params().Add(valueType()).Block(jen.If(condition).Block(jen.Return(then)), jen.Return(otherwise)).Call()
}

func (s *scope) function(node model.Call) *jen.Statement {
	row, _ := function.Lookup(node.Name)
	if node.Name == "now" && s.isTrial {
		return s.qual("trial", "Now").Call(s.context(), s.qual(row.Package, row.Symbol))
	}
	args := []jen.Code{s.context()}
	for i, param := range row.Params {
		if i < len(node.Args) {
			args = append(args, s.argument(param, node.Args[i]))
		} else if param.Form == function.TimeFormat {
			args = append(args, jen.Nil())
		} else {
			args = append(args, constant("null"))
		}
	}
	s.canFail = s.canFail || row.Fails
	return s.qual(row.Package, row.Symbol).Call(args...)
}

func (s *scope) argument(param function.Param, node model.Node) jen.Code {
	switch text, _ := constantText(node); param.Form {
	case function.Pattern:
		return s.pattern(text)
	case function.TimeFormat:
		return s.timeFormat(text)
	case function.Table:
		return s.table(text)
	case function.Secret:
		name, _ := constantText(node.(model.Call).Args[0])
		return s.key(name)
	case function.Networks:
		if list, ok := node.(model.Const); ok {
			return s.constant("networks "+list.JSON, s.qual("fn/ip", "MustNetworks").Call(raw(list.JSON)), "networks")
		}
		return s.qual("fn/ip", "NetworksOf").Call(s.context(), s.value(node))
	}
	predicate, ok := node.(model.Predicate)
	if !ok {
		return s.value(node)
	}
	closure := jen.Func().Params(jen.Id("element").Add(valueType()))
	if param.Kinds == model.Bool {
		return closure.Bool().Block(jen.Return(s.condition(predicate.Body).code))
	}
	return closure.Add(valueType()).Block(jen.Return(s.value(predicate.Body)))
}
