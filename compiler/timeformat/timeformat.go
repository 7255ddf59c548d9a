// Package timeformat finds the mistakes in a strftime format, and compiles it to a Go function that reads it: the Read
// of a times.Layout.
//
// The function takes the usual spelling, in which a number has all its digits, so most fields lie at known places.
// It declines any other text, which package times then reads by interpreting the format. So the function may accept
// fewer texts than the interpreter, but must give the same time for each that it accepts.
package timeformat

import (
	"slices"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"
)

// Runtime is the package that compiled formats call.
const Runtime = "github.com/pipec-dev/pipec/runtime/fn/times"

// Compile gives the parameters, results and body of the function for a format, to follow "func name". It reports false
// for a format with a rare directive, such as a week number, with a part given twice, or with %p before the hour.
func Compile(format string) (jen.Code, bool) {
	pieces, given, ok := split(format)
	if !ok {
		return nil, false
	}
	body := defaults(given)
	for len(pieces) > 0 {
		fixed := slices.IndexFunc(pieces, func(p piece) bool { return p.width == 0 })
		if fixed < 0 {
			body = append(body, readFixed(pieces, "!=")...)
			body = append(body, jen.Return(jen.Id("t"), jen.True()))
			return function(body), true
		}
		rest := text()
		if fixed > 0 {
			body = append(body, readFixed(pieces[:fixed], "<")...)
			rest.Index(jen.Lit(widthOf(pieces[:fixed])), jen.Empty())
		}
		body = append(body, readVarying(pieces[fixed], rest)...)
		pieces = pieces[fixed+1:]
	}
	body = append(body, jen.Return(jen.Id("t"), text().Op("==").Lit("")))
	return function(body), true
}

func function(body []jen.Code) jen.Code {
	return jen.Params(text().String()).Params(jen.Id("t").Qual(Runtime, "Fields"), jen.Id("ok").Bool()).Block(body...)
}

func text() *jen.Statement { return jen.Id("text") }

func field(name string) *jen.Statement { return jen.Id("t").Dot(name) }

func giveUpIf(condition jen.Code) jen.Code {
	return jen.If(condition).Block(jen.Return(jen.Id("t"), jen.False()))
}

// defaults sets the fields that the format does not give, where zero will not do.
func defaults(given parts) (statements []jen.Code) {
	for _, each := range []struct {
		part  parts
		field string
		value jen.Code
	}{
		{year, "Year", jen.Qual(Runtime, "NoYear")},
		{month, "Month", jen.Lit(1)},
		{day, "Day", jen.Lit(1)},
		{offset, "Offset", jen.Qual(Runtime, "NoOffset")},
	} {
		if given&each.part == 0 {
			statements = append(statements, field(each.field).Op("=").Add(each.value))
		}
	}
	return statements
}

func widthOf(pieces []piece) (width int) {
	for _, p := range pieces {
		width += p.width
	}
	return width
}

// readFixed reads pieces of fixed width from the start of the text: one test of its length and its literals, and then
// a line for each field. wrongLength is the operator that compares the length with the pieces' width.
func readFixed(pieces []piece, wrongLength string) []jen.Code {
	misfit := jen.Len(text()).Op(wrongLength).Lit(widthOf(pieces))
	var assignments []jen.Code
	start := 0
	for _, p := range pieces {
		bytes := text().Index(jen.Lit(start), jen.Lit(start+p.width))
		switch {
		case p.isLiteral() && p.width == 1 && p.text[0] < utf8.RuneSelf:
			misfit.Op("||").Add(text()).Index(jen.Lit(start)).Op("!=").LitRune(rune(p.text[0]))
		case p.isLiteral():
			misfit.Op("||").Add(bytes).Op("!=").Lit(p.text)
		case p.shape == checks:
			misfit.Op("||").Op("!").Qual(Runtime, p.reader).Call(bytes)
		default:
			assignments = append(assignments, field(p.field).Op("=").Qual(Runtime, p.reader).Call(p.arguments(bytes)...).Comment(p.text))
		}
		start += p.width
	}
	return append([]jen.Code{giveUpIf(misfit)}, assignments...)
}

// readVarying reads a directive of varying width from the start of rest, and leaves what follows it in text.
func readVarying(p piece, rest jen.Code) []jen.Code {
	call := jen.Qual(Runtime, p.reader).Call(p.arguments(rest)...).Comment(p.text)
	switch p.shape {
	case assigns, adjusts:
		return []jen.Code{jen.List(field(p.field), text()).Op("=").Add(call)}
	case checks:
		return []jen.Code{jen.List(text(), jen.Id("ok")).Op("=").Add(call), giveUpIf(jen.Op("!").Id("ok"))}
	default:
		return []jen.Code{text().Op("=").Id("t").Dot(p.reader).Call(rest).Comment(p.text)}
	}
}
