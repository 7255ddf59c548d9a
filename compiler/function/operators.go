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
)

// Where a source has a timezone, the checker puts calls of these around values that may be times without an offset.
var (
	// WithOffset is for an operand of <, min or max.
	WithOffset = Function{
		Name: "time with offset", Params: []Param{takes("x", model.Any), optional(checked(Zone, text("zone")))},
		Result: model.Any, Package: timesPackage, Symbol: "WithOffset",
	}
	// KeyWithOffset is for the `time` key of a step or a sink.
	KeyWithOffset = Function{
		Name: "time key with offset", Params: WithOffset.Params,
		Result: model.Any, Package: timesPackage, Symbol: "KeyWithOffset",
	}
)

// Operators has the rows that only the checker can name.
var Operators = []Function{AddDuration, SubtractDuration, TimeBetween, WithOffset, KeyWithOffset, NamedCSV}
