package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/matcher"
)

// pattern names a *pattern.Pattern, and writes its matcher unless the expression is left to regexp.
func (g *generator) pattern(source string) *jen.Statement {
	identity := "pattern " + source
	if g.constantNames[identity] != "" {
		return jen.Id(g.constantNames[identity])
	}
	compiled := matcher.New(source)
	if compiled == nil {
		return g.constant(identity, g.qual("pattern", "MustCompile").Call(raw(source)), "regex")
	}
	return g.constant(identity, g.qual("pattern", "Compiled").Call(raw(source), g.finder(compiled, "regex")), "regex")
}

// finder declares the function of a matcher, with the tables of characters that it uses, and gives its name.
func (g *generator) finder(compiled *matcher.Matcher, kind string) *jen.Statement {
	name := g.global("find", kind)
	declareClass := func(identity string, initializer jen.Code) *jen.Statement {
		return g.constant(identity, initializer, "class")
	}
	g.functions = append(g.functions, compiled.Function(name, declareClass))
	return jen.Id(name)
}
