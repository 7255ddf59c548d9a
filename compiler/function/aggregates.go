package function

import "github.com/pipec-dev/pipec/compiler/model"

var aggregates = []Function{
	{
		Name: "count", Params: []Param{optional(checked(Counted, takes("x", model.Any)))},
		Result: model.Int, NeverNull: true, Aggregate: true,
		Doc: "The number of events, or of those where x is not null.",
	},
	{
		Name: "count_distinct", Params: []Param{takes("x", model.Any)},
		Result: model.Int, NeverNull: true, Aggregate: true,
		Doc: "The number of different values.",
	},
	{
		Name: "sum", Params: []Param{takes("n", model.Number)},
		Result: model.Number, Fails: true, Aggregate: true,
		Doc: "The total.",
	},
	{
		Name: "min", Params: []Param{checked(Ordered, takes("x", model.Number|model.String))},
		Result: model.Number | model.String, Typing: SameAsArgument, Fails: true, Aggregate: true,
		Doc: "The least value.",
	},
	{
		Name: "max", Params: []Param{checked(Ordered, takes("x", model.Number|model.String))},
		Result: model.Number | model.String, Typing: SameAsArgument, Fails: true, Aggregate: true,
		Doc: "The greatest value.",
	},
	{
		Name: "mean", Params: []Param{takes("n", model.Number)},
		Result: model.Number, Fails: true, Aggregate: true,
		Doc: "The average.",
	},
	{
		Name: "first", Params: []Param{takes("x", model.Any)},
		Result: model.Any, Typing: SameAsArgument, Aggregate: true,
		Doc: "The first value.",
	},
	{
		Name: "last", Params: []Param{takes("x", model.Any)},
		Result: model.Any, Typing: SameAsArgument, Aggregate: true,
		Doc: "The last value.",
	},
	{
		Name: "distinct", Params: []Param{takes("x", model.Any)},
		Result: model.List, Typing: ListOfArgument, NeverNull: true, Aggregate: true,
		Doc: "The different values, as a list.",
	},
}
