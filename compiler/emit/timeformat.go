package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/timeformat"
)

// timeFormat gives the *times.Layout of a format, and declares the function that reads it. The empty format gives nil.
func (g *generator) timeFormat(format string) jen.Code {
	if format == "" {
		return jen.Nil()
	}
	id := "time format " + format
	if g.constantNames[id] != "" {
		return jen.Id(g.constantNames[id])
	}
	layout := []jen.Code{keyed("Format", raw(format))}
	reader, compiles := timeformat.Compile(format)
	if compiles {
		name := g.global("read time")
		g.functions = append(g.functions, comment("%s reads the usual spelling of %q.", name, format).Line().Func().Id(name).Add(reader))
		layout = append(layout, keyed("Read", jen.Id(name)))
	}
	return g.constant(id, jen.Op("&").Add(g.qual("fn/times", "Layout")).Values(layout...), "time layout")
}
