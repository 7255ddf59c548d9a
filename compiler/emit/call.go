package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
)

func (s *scope) function(node model.Call) *jen.Statement {
	row, _ := function.Lookup(node.Name)
	if node.Name == "now" && s.isTrial {
		return s.qual("trial", "Now").Call(s.context(), s.qual(row.Package, row.Symbol))
	}
	return s.qual(row.Package, row.Symbol).Call(append([]jen.Code{s.context()}, s.arguments(row.Params, node.Args)...)...)
}

// arguments gives an argument for each of a function's parameters. One that the call omits is null.
func (s *scope) arguments(params []function.Param, nodes []model.Node) (args []jen.Code) {
	for i, param := range params {
		switch {
		case i < len(nodes):
			args = append(args, s.argument(param, nodes[i]))
		case param.Form == function.TimeFormat:
			args = append(args, jen.Nil())
		default:
			args = append(args, constant("null"))
		}
	}
	return args
}

// argument gives one argument. A pattern, a time format, a table or a key is prepared once, in a package variable.
func (s *scope) argument(param function.Param, node model.Node) jen.Code {
	text, _ := model.TextOf(node)
	switch param.Form {
	case function.Pattern:
		return s.pattern(text)
	case function.Grok:
		return s.grok(node)
	case function.TimeFormat:
		return s.timeFormat(text)
	case function.Table:
		return s.table(text)
	case function.Secret:
		name, _ := model.TextOf(node.(model.Call).Args[0])
		return s.key(name)
	case function.Networks:
		if list, ok := node.(model.Const); ok {
			return s.constant("networks "+list.JSON, s.qual("fn/ip", "MustNetworks").Call(raw(list.JSON)), "networks")
		}
		return s.qual("fn/ip", "NetworksOf").Call(s.context(), s.value(node))
	}
	predicate, ok := node.(ir.Lambda)
	if !ok {
		return s.value(node)
	}
	if param.Kinds == model.Bool {
		return s.predicate(predicate, ir.Bool)
	}
	return s.predicate(predicate, ir.Value)
}
