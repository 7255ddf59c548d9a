package function

import "github.com/pipec-dev/pipec/compiler/model"

// valueFunctions test, convert and round single values.
var valueFunctions = []Function{
	{
		Name: "has", Params: []Param{checked(Field, takes("field", model.Any))},
		Result: model.Bool, NeverNull: true, SeesAbsence: true, Package: corePackage, Symbol: "Has",
		Doc:     "Whether the field is present, even if it is null.",
		Example: `has(({a: null}).a)`, Gives: `true`,
	},
	{
		Name: "len", Params: []Param{takes("x", model.String|model.List|model.Record)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Len",
		Doc:     "The number of characters, elements or fields.",
		Example: `len('né')`, Gives: `2`,
	},
	{
		Name: "type_of", Params: []Param{takes("x", model.Any)},
		Result: model.String, Typing: KindName, NeverNull: true, Package: corePackage, Symbol: "TypeOf",
		Doc:     "One of null, bool, int, float, string, list and record.",
		Example: `type_of(1.5)`, Gives: `"float"`,
	},
	{
		Name: "int", Params: []Param{checked(Numeral, takes("x", scalar))},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Int",
		Doc:     "Converts to an integer.",
		Example: `int('42')`, Gives: `42`,
	},
	{
		Name: "float", Params: []Param{checked(Numeral, takes("x", scalar))},
		Result: model.Number, Fails: true, Package: corePackage, Symbol: "Float",
		Doc:     "Converts to a float.",
		Example: `float('0.5')`, Gives: `0.5`,
	},
	{
		Name: "string", Params: []Param{takes("x", model.Any)},
		Result: model.String, Package: corePackage, Symbol: "String",
		Doc:     "A string as it is; any other value as its JSON text.",
		Example: `string([1, 'a'])`, Gives: `"[1,\"a\"]"`,
	},
	{
		Name: "bool", Params: []Param{takes("x", scalar)},
		Result: model.Bool, Fails: true, Package: corePackage, Symbol: "Bool",
		Doc:     "Converts to a boolean.",
		Example: `bool('yes')`, Gives: `true`,
	},
	{
		Name: "abs", Params: []Param{takes("n", model.Number)},
		Result: model.Number, Typing: NumberLikeArgument, Fails: true, Package: corePackage, Symbol: "Abs",
		Doc:     "The absolute value.",
		Example: `abs(-2)`, Gives: `2`,
	},
	{
		Name: "round", Params: []Param{takes("n", model.Number)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Round",
		Doc:     "The nearest whole number.",
		Example: `round(2.5)`, Gives: `3`,
	},
	{
		Name: "floor", Params: []Param{takes("n", model.Number)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Floor",
		Doc:     "Rounds down.",
		Example: `floor(2.9)`, Gives: `2`,
	},
	{
		Name: "ceil", Params: []Param{takes("n", model.Number)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Ceil",
		Doc:     "Rounds up.",
		Example: `ceil(2.1)`, Gives: `3`,
	},
}
