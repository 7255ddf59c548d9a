package function

import "github.com/pipec-dev/pipec/compiler/model"

// listFunctions work on lists and records.
var listFunctions = []Function{
	{
		Name: "keys", Params: []Param{takes("record", model.Record)},
		Result: model.List, Holds: model.String, Fails: true, Package: corePackage, Symbol: "Keys",
		Doc:     "The names of the fields.",
		Example: `keys({a: 1, b: 2})`, Gives: `["a","b"]`,
	},
	{
		Name: "values", Params: []Param{takes("record", model.Record)},
		Result: model.List, Typing: FieldValues, Fails: true, Package: listPackage, Symbol: "Values",
		Doc:     "The values of the fields.",
		Example: `values({a: 1, b: 2})`, Gives: `[1,2]`,
	},
	{
		Name: "any", Params: []Param{takes("list", model.List), predicate("predicate", model.Bool)},
		Result: model.Bool, NeverNull: true, Fails: true, Package: corePackage, Symbol: "Any",
		Doc:     "Whether the predicate is true for some element.",
		Example: `any([1, 5], # > 4)`, Gives: `true`,
	},
	{
		Name: "all", Params: []Param{takes("list", model.List), predicate("predicate", model.Bool)},
		Result: model.Bool, NeverNull: true, Fails: true, Package: corePackage, Symbol: "All",
		Doc:     "Whether the predicate is true for every element.",
		Example: `all([1, 5], # > 4)`, Gives: `false`,
	},
	{
		Name: "filter", Params: []Param{takes("list", model.List), predicate("predicate", model.Bool)},
		Result: model.List, Typing: PartOfArgument, Fails: true, Package: corePackage, Symbol: "Filter",
		Doc:     "The elements for which the predicate is true.",
		Example: `filter([1, 5], # > 4)`, Gives: `[5]`,
	},
	{
		Name: "map", Params: []Param{takes("list", model.List), predicate("expression", model.Any)},
		Result: model.List, Typing: ListOfPredicate, Fails: true, Package: corePackage, Symbol: "Map",
		Doc:     "The value of the expression for each element.",
		Example: `map([1, 5], # * 2)`, Gives: `[2,10]`,
	},
	{
		Name: "concat", Params: []Param{list("a"), list("b"), optional(list("c")), optional(list("d")), optional(list("e")), optional(list("f"))},
		Result: model.List, Typing: Concatenated, Fails: true, Package: listPackage, Symbol: "Concat",
		Doc:     "The elements of up to six lists, in order. A null adds nothing.",
		Example: `concat([1], [2, 3])`, Gives: `[1,2,3]`,
	},
	{
		Name: "unique", Params: []Param{list("list")},
		Result: model.List, Typing: PartOfArgument, Fails: true, Package: listPackage, Symbol: "Unique",
		Doc:     "The list without the elements that equal an earlier one.",
		Example: `unique([2, 1, 2])`, Gives: `[2,1]`,
	},
	{
		Name: "flatten", Params: []Param{takes("x", model.List|model.Record)},
		Result: model.List | model.Record, Typing: Flattened, Fails: true, Package: listPackage, Symbol: "Flatten",
		Doc:     "A list without inner lists, or a record with dotted keys for its inner records, at any depth.",
		Example: `[flatten([1, [2, [3]]]), flatten({a: {b: 1}})]`, Gives: `[[1,2,3],{"a.b":1}]`,
	},
	{
		Name: "compact", Params: []Param{takes("x", model.Any)},
		Result: model.Any, Typing: Compacted, Package: listPackage, Symbol: "Compact",
		Doc:     "The value without nulls, empty lists and empty records, at any depth. Empty strings stay.",
		Example: `compact({a: null, b: {c: []}, d: 0})`, Gives: `{"d":0}`,
	},
	{
		Name: "to_pairs", Params: []Param{takes("record", model.Record)},
		Result: model.List, Typing: FieldPairs, Fails: true, Package: listPackage, Symbol: "ToPairs",
		Doc:     "A list of a key and a value for each field.",
		Example: `to_pairs({a: 1})`, Gives: `[["a",1]]`,
	},
	{
		Name: "from_pairs", Params: []Param{list("pairs")},
		Result: model.Record, Typing: RecordOfPairs, Fails: true, Package: listPackage, Symbol: "FromPairs",
		Doc:     "The record of a list of keys and values. Of a repeated key, the last value counts.",
		Example: `from_pairs([['a' + 'b', 1]])`, Gives: `{"ab":1}`,
	},
}
