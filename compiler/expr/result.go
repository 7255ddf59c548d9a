package expr

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// typeNames is the result of type_of.
var typeNames = types.Enum(slices.Collect(maps.Keys(kindNames))...)

// resultType gives the type of a call whose arguments have no mistakes. The caller adds the null that a null argument gives.
func (t *typer) resultType(row function.Function, args []value) *types.Type {
	switch row.Typing {
	case function.KindName:
		return typeNames
	case function.SameAsArgument:
		return args[0].typ
	case function.PartOfArgument:
		return args[0].typ.Only(row.Result).Parts()
	case function.NumberLikeArgument:
		return computed(numberKinds(args[0], args[0]), args[0])
	case function.ListOfArgument:
		return types.ListOf(args[0].typ.Only(notNull))
	case function.ListOfPredicate:
		return types.ListOf(args[1].typ)
	case function.Concatenated:
		return concatenated(args)
	case function.FieldValues:
		return types.ListOf(fieldsOf(args[0].typ))
	case function.FieldPairs:
		return types.ListOf(types.ListOf(types.Union(types.Of(model.String), fieldsOf(args[0].typ))))
	case function.RecordOfPairs:
		return t.fromPairs(args[0])
	case function.Flattened:
		return flattened(args[0].typ)
	case function.Compacted:
		return compacted(args[0].typ)
	case function.NamedGroups:
		return t.groups(args[1])
	case function.Cells:
		return t.cells(args)
	case function.KeyValuePairs:
		t.checkPairSyntax(args[1:])
	}
	return fixedResult(row)
}

// fixedResult gives the type of a result that does not depend on the arguments.
func fixedResult(row function.Function) *types.Type {
	if row.Type != nil {
		return row.Type
	}
	holds := types.Of(cmp.Or(row.Holds, model.Any))
	switch row.Result &^ model.Null {
	case model.List:
		return types.ListOf(holds)
	case model.Record:
		return types.RecordOf(holds.OrNull())
	default:
		return types.Of(row.Result).WithMeaning(row.Meaning)
	}
}

// groups gives the record of a pattern's named groups. A group may take no part in a match.
func (t *typer) groups(arg value) *types.Type {
	record := types.Closed(&types.Cause{
		Reason: "the pattern of parse_regex has no such group",
		Note:   diag.Note{Pos: t.pos(arg.at), Message: "the pattern is here"},
	})
	for _, name := range t.pattern(arg, "parse_regex").SubexpNames() {
		switch {
		case record.Knows(name):
			record = record.With(name, function.RepeatableText)
		case name != "":
			record = record.With(name, optionalText)
		}
	}
	if record.Names() == nil {
		t.errorf(diag.TypeMismatch, arg.at, "the pattern has no named group, so parse_regex gives no fields").Help = "name a group: `(?P<user>\\w+)`"
		return types.Unknown
	}
	return record
}
