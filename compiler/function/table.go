package function

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

const (
	corePackage  = "fn/core"
	textPackage  = "fn/text"
	regexPackage = "fn/regex"
	listPackage  = "fn/list"
	timesPackage = "fn/times"

	scalar = model.Bool | model.Number | model.String
	// numeral is a number, or text that spells or names one.
	numeral = model.Number | model.String
)

var unit = Param{Name: "unit", Kinds: model.String, Form: Constant, Choices: []string{"s", "ms", "us", "ns"}}

func takes(name string, kinds model.Kinds) Param { return Param{Name: name, Kinds: kinds} }

func text(name string) Param { return takes(name, model.String) }

func list(name string) Param { return takes(name, model.List) }

func constant(name string, form Form) Param {
	return Param{Name: name, Kinds: model.String, Form: form}
}

func predicate(name string, kinds model.Kinds) Param {
	return Param{Name: name, Kinds: kinds, Form: Predicate}
}

func checked(check Check, param Param) Param {
	param.Check = check
	return param
}

func instant(name string) Param { return checked(Instant, text(name)) }

func optional(param Param) Param {
	param.Optional = true
	return param
}

var table = slices.Concat(
	valueFunctions, textFunctions, listFunctions, parsingFunctions, grokFunctions,
	timeFunctions, enrichingFunctions, codingFunctions, aggregates,
)
