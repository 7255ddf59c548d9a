package function

import (
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// timeFunctions read, write and convert times.
var timeFunctions = []Function{
	{
		Name:   "now",
		Result: model.String, Meaning: types.Time, NeverNull: true, Volatile: true, Package: timesPackage, Symbol: "Now",
		Doc:     "The current time.",
		Example: `now() > '2026-01-01'`, Gives: `true`,
	},
	{
		Name: "parse_time", Params: []Param{text("s"), optional(constant("format", TimeFormat)), optional(checked(Zone, text("zone")))},
		Result: model.String, Meaning: types.Time, Fails: true, Package: timesPackage, Symbol: "Parse",
		Doc:     "Reads RFC 3339, or a strftime format. The zone, by default the source's timezone or else UTC, applies to text without an offset. Text without a year is in the last twelve months.",
		Example: `parse_time('01.07.2026 12:00', '%d.%m.%Y %H:%M', 'Europe/Berlin')`, Gives: `"2026-07-01T10:00:00Z"`,
	},
	{
		Name: "format_time", Params: []Param{instant("t"), checked(WritingFormat, constant("format", Constant))},
		Result: model.String, Fails: true, Package: timesPackage, Symbol: "Format",
		Doc:     "Writes a time in a strftime format.",
		Example: `format_time('2026-01-31T08:00:00Z', '%Y/%m')`, Gives: `"2026/01"`,
	},
	{
		Name: "from_epoch", Params: []Param{takes("n", model.Number), unit},
		Result: model.String, Meaning: types.Time, Fails: true, Package: timesPackage, Symbol: "FromEpoch",
		Doc:     "The time that is n units after the start of 1970.",
		Example: `from_epoch(1767225600.25, 's')`, Gives: `"2026-01-01T00:00:00.25Z"`,
	},
	{
		Name: "to_epoch", Params: []Param{instant("t"), unit},
		Result: model.Int, Fails: true, Package: timesPackage, Symbol: "ToEpoch",
		Doc:     "The number of units from the start of 1970 to the time.",
		Example: `to_epoch('2026-01-01T00:00:00Z', 'ms')`, Gives: `1767225600000`,
	},
	{
		Name: "duration", Params: []Param{checked(DurationText, text("s"))},
		Result: model.Number, Meaning: types.Duration, Fails: true, Package: timesPackage, Symbol: "Duration",
		Doc:     "A length of time, in seconds, to add to a time or take from it. The units are ns, us, ms, s, m, h, d and w.",
		Example: `parse_time('2026-01-01T00:00:00Z') + duration('1h30m')`, Gives: `"2026-01-01T01:30:00Z"`,
	},
}
