package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/grok"
	"github.com/pipec-dev/pipec/compiler/matcher"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/runtime/pattern"
)

var captureTypes = map[model.Kinds]string{model.Int: "Int", model.Float: "Float", model.Bool: "Bool"}

// grok names the *grok.Parser for the patterns of a call.
func (g *generator) grok(node model.Node) *jen.Statement {
	parser := grok.FromNode(node)
	var fields []jen.Code
	for _, field := range parser.Fields {
		fields = append(fields, jen.Values(literals(field.Path)...))
	}
	arguments := []jen.Code{jen.Index().Qual(scanPackage, "Path").Values(fields...)}
	for _, each := range parser.Patterns {
		var captures []jen.Code
		for _, capture := range each.Captures {
			members := []jen.Code{keyed("Field", jen.Lit(parser.IndexOf(capture)))}
			if capture.Kind != model.String {
				members = append(members, keyed("Type", g.qual("fn/grok", captureTypes[capture.Kind])))
			}
			captures = append(captures, jen.Values(members...))
		}
		list := jen.Index().Add(g.qual("fn/grok", "Capture")).Values(captures...)
		arguments = append(arguments, jen.Line().Add(g.qual("fn/grok", "Pattern")).Values(keyed("Regex", g.marked(each)), keyed("Captures", list)))
	}
	return g.constant("grok "+node.(model.Const).JSON, g.qual("fn/grok", "New").Call(arguments...), "grok", "parser")
}

// marked names a *pattern.Marked, and writes its matcher if it can have one.
func (g *generator) marked(expanded grok.Pattern) *jen.Statement {
	identity := "marked " + expanded.Source
	if g.constantNames[identity] != "" {
		return jen.Id(g.constantNames[identity])
	}
	tree := expanded.Tree()
	find := jen.Nil()
	compiled := matcher.NewMarked(tree, expanded.Written)
	if compiled != nil {
		find = g.finder(compiled, "grok")
	}
	// The runtime first searches the text for a literal that every match has, unless the matcher refuses sooner.
	literal := pattern.LiteralOf(tree)
	if compiled != nil && compiled.RefusesAtOnce() {
		literal = ""
	}
	return g.constant(identity, g.qual("pattern", "NewMarked").Call(raw(expanded.Source), raw(literal), find), "grok", "regex")
}
