// Package function is the table of the functions that expressions can call.
//
// At run time a function is func(c *value.Context, a, b value.Value) value.Value. An omitted optional
// argument is passed as null, a Predicate as a func(value.Value) that gives a bool or a value, and
// the other forms but Constant as a pointer to what was prepared from them. The result is a Go bool where ReturnsBool says so.
package function

import (
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// Form says what may be written as an argument.
type Form uint8

// The forms.
const (
	// Value is any expression.
	Value Form = iota
	// Predicate is evaluated once per element, which it reads as #.
	Predicate
	// Pattern is a constant regular expression.
	Pattern
	// Constant is a constant string, such as a unit.
	Constant
	// Networks is one network or a list, which is prepared once if it is constant.
	Networks
	// Table is the constant name of a table.
	Table
	// Secret is a call of secret.
	Secret
	// TimeFormat is a constant strftime format to read times with. If it is omitted or empty, it is passed as nil.
	TimeFormat
	// Grok is one or more constant grok patterns, and comes last. In a checked call, one constant stands for them all.
	Grok
)

// Check is what the checker looks for in an argument, beyond its kinds and its Form.
type Check uint8

// The checks.
const (
	// Field must be a field.
	Field Check = iota + 1
	// Zone is a time zone. If it is omitted, that of the events' source applies.
	Zone
	// Instant is a time. Without an offset, it is in the zone of the events' source.
	Instant
	// Address is an IP address, and no network.
	Address
	// Replacement may refer to the groups of the Pattern before it.
	Replacement
	// Numeral is converted to a number, which a time cannot be.
	Numeral
	// DurationText is a duration as text, such as '90m'.
	DurationText
	// WritingFormat is a strftime format to write times with.
	WritingFormat
	// Ordered is compared with the same argument in other events, as by min and max.
	Ordered
	// Counted is counted whenever it is not null, so a test such as x > 5 is a mistake there.
	Counted
)

// Param is one parameter.
type Param struct {
	Name string
	// Kinds are the kinds that it takes, besides null.
	Kinds    model.Kinds
	Form     Form
	Check    Check
	Optional bool
	// Choices, when not empty, lists the only values of a Constant.
	Choices []string
}

// Function is one row of the table.
type Function struct {
	Name   string
	Params []Param
	// Result has the kinds that a call can give. It includes Null only if arguments that are not null can give null.
	Result model.Kinds
	// Type, if not nil, describes the result more exactly than Result does, such as by the fields of a record.
	Type *types.Type
	// Typing says how the result's type depends on the arguments.
	Typing Typing
	// Holds are the kinds of a result's elements or fields; 0 means any.
	Holds model.Kinds
	// Meaning says what the function's result stands for.
	Meaning types.Meaning
	// NeverNull is set for a function that does not give null for null.
	NeverNull bool
	// Fails is set for a function that can fail at run time.
	Fails bool
	// Volatile is set when equal arguments can give different results.
	Volatile bool
	// SeesAbsence is set for a function that tells an absent field from null.
	SeesAbsence bool
	// GivesBytes is set for a function whose text need not be UTF-8.
	GivesBytes bool
	// Hashes is set for a function whose result is a digest of its first argument, and so may serve as a pseudonym.
	Hashes bool
	// IsSecret is set for the function that names a secret. It is valid only as an argument of the Form Secret.
	IsSecret bool
	// Aggregate is set for a function that is only valid as the whole of a summarize entry.
	Aggregate bool
	Doc       string
	// Example is an expression, and Gives its value as JSON. Both are in the manual, and are tested.
	Example, Gives string
	// Package is the folder under runtime/ that declares Symbol; empty for an aggregate, and for secret.
	Package, Symbol string
	// Picker is nil unless parts of the result can be had without building it.
	Picker *Picker
	// Variant, if not nil, is the row that runs in this one's place for a call with VariantFrom or more arguments.
	Variant     *Function
	VariantFrom int
}

// Picker describes how a parse function can find only the parts of its result that a spec reads, without building the
// result. Constructor names a Go function in the row's Package. It takes the wanted parts, and then the call's constant
// arguments after the first. It returns a picker for one worker, whose Pick(c, text) fails as the function would, and
// gives a value for each wanted part. The values are valid until the next Pick.
type Picker struct {
	Constructor string
	// Depth is the most keys that a wanted scan.Path may have. If it is 0, the wanted parts are list indexes instead.
	Depth int
	// PicksGroups says that the result's fields are the named groups of the second argument, a Pattern.
	PicksGroups bool
	// GivesWhole says that the picker takes two special paths: the empty path gives the whole result, and the path
	// with one empty key gives a value that is null only if the result is null.
	GivesWhole bool
}

// ReturnsBool reports whether the Go function returns a bool instead of a value.
func (f Function) ReturnsBool() bool { return f.NeverNull && f.Result == model.Bool }

// Required is the least number of arguments.
func (f Function) Required() int {
	first := slices.IndexFunc(f.Params, func(p Param) bool { return p.Optional })
	if first >= 0 {
		return first
	}
	return len(f.Params)
}

// Signature gives the call as the manual writes it, such as "trim(s, chars?)".
func (f Function) Signature() string {
	names := make([]string, len(f.Params))
	for i, param := range f.Params {
		names[i] = param.Name
		if param.Optional {
			names[i] += "?"
		}
		if param.Form == Grok {
			names[i] += ", more…"
		}
	}
	return f.Name + "(" + strings.Join(names, ", ") + ")"
}

// All gives every function, in the manual's order.
func All() []Function { return slices.Clone(table) }

// Lookup finds a function by its name in a model.Call.
func Lookup(name string) (Function, bool) {
	row, isKnown := byName[name]
	return row, isKnown
}

var byName = func() map[string]Function {
	rows := map[string]Function{}
	for _, row := range slices.Concat(table, Operators, []Function{GrokOrNull, NamedCSVOrNull, SyslogOrNull}) {
		rows[row.Name] = row
	}
	return rows
}()
