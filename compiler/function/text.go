package function

import (
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// textFunctions change text.
var textFunctions = []Function{
	{
		Name: "lower", Params: []Param{text("s")},
		Result: model.String, Meaning: types.LowerCase, Fails: true, Package: textPackage, Symbol: "Lower",
		Doc:     "The string in lower case.",
		Example: `lower('GET')`, Gives: `"get"`,
	},
	{
		Name: "upper", Params: []Param{text("s")},
		Result: model.String, Meaning: types.UpperCase, Fails: true, Package: textPackage, Symbol: "Upper",
		Doc:     "The string in upper case.",
		Example: `upper('tcp')`, Gives: `"TCP"`,
	},
	{
		Name: "trim", Params: []Param{text("s"), optional(text("chars"))},
		Result: model.String, Fails: true, Package: textPackage, Symbol: "Trim",
		Doc:     "Removes white space, or the given characters, from both ends.",
		Example: `trim('/a/', '/')`, Gives: `"a"`,
	},
	{
		Name: "split", Params: []Param{text("s"), text("sep")},
		Result: model.List, Holds: model.String, Fails: true, Package: textPackage, Symbol: "Split",
		Doc:     "The pieces between the separators.",
		Example: `split('a,b', ',')`, Gives: `["a","b"]`,
	},
	{
		Name: "join", Params: []Param{takes("list", model.List), optional(text("sep"))},
		Result: model.String, Fails: true, Package: textPackage, Symbol: "Join",
		Doc:     "The elements in one string, with the separator between them.",
		Example: `join(['a', 1], '-')`, Gives: `"a-1"`,
	},
	{
		Name: "replace", Params: []Param{text("s"), text("old"), text("new")},
		Result: model.String, Fails: true, Package: textPackage, Symbol: "Replace",
		Doc:     "Replaces every occurrence of old.",
		Example: `replace('a.b', '.', '_')`, Gives: `"a_b"`,
	},
	{
		Name: "replace_regex", Params: []Param{text("s"), constant("pattern", Pattern), checked(Replacement, text("with"))},
		Result: model.String, Fails: true, Package: regexPackage, Symbol: "Replace",
		Doc:     "Replaces every match; $1 in with stands for a group.",
		Example: `replace_regex('id=42', '([a-z]+)=.*', '$1')`, Gives: `"id"`,
	},
	{
		Name: "slice", Params: []Param{takes("x", model.String|model.List), takes("start", model.Number), optional(takes("end", model.Number))},
		Result: model.String | model.List, Typing: PartOfArgument, Fails: true, Package: textPackage, Symbol: "Slice",
		Doc:     "Part of a string or list; a negative index counts from the end.",
		Example: `slice('abcdef', 1, -1)`, Gives: `"bcde"`,
	},
}
