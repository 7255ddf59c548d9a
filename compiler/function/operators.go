package function

import (
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// The checker turns + and - on times into calls of these. An expression cannot spell their names.
var (
	AddDuration = Function{
		Name: "time + duration", Params: []Param{instant("time"), takes("duration", model.Number)},
		Result: model.String, Meaning: types.Time, Fails: true, Package: timesPackage, Symbol: "Add",
	}
	SubtractDuration = Function{
		Name: "time - duration", Params: []Param{instant("time"), takes("duration", model.Number)},
		Result: model.String, Meaning: types.Time, Fails: true, Package: timesPackage, Symbol: "Subtract",
	}
	TimeBetween = Function{
		Name: "time - time", Params: []Param{instant("later"), instant("earlier")},
		Result: model.Number, Meaning: types.Duration, Fails: true, Package: timesPackage, Symbol: "Between",
	}

	// Operators has the rows that only the checker can name.
	Operators = []Function{AddDuration, SubtractDuration, TimeBetween, NamedCSV}
)
