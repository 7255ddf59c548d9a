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

var typeNames = types.Enum(slices.Collect(maps.Keys(kindNames))...)

// resultType refines a row's result by its arguments.
func (t *typer) resultType(row function.Function, args []value) *types.Type {
	switch row.Name {
	case "type_of":
		return typeNames
	case "first", "last", "min", "max":
		return args[0].typ
	case "distinct":
		return types.ListOf(args[0].typ.Only(notNull))
	case "filter", "slice":
		return args[0].typ.Only(row.Result).Parts()
	case "map":
		return types.ListOf(args[1].typ)
	case "abs":
		return computed(numberKinds(args[0], args[0]), args[0])
	case "parse_regex":
		return t.groups(args[1])
	case "parse_kv":
		t.checkPairSyntax(args[1:])
		return texts
	case "parse_csv":
		return t.cells(args)
	case "parse_leef":
		return leefMessage()
	case "parse_xml":
		return xmlDocument
	case "parse_winlog":
		return windowsEvent()
	case "parse_user_agent":
		return partsOf(row, "browser version os").With("device", devices)
	case "compact", "concat", "unique", "values", "flatten", "to_pairs", "from_pairs":
		return t.rearranged(row.Name, args)
	case "parse_url":
		return partsOf(row, "scheme user host path fragment").With("port", types.Of(model.Int|model.Null)).With("query", texts.OrNull())
	case "parse_cef":
		return partsOf(row, "cef_version device_vendor device_product device_version signature_id name severity").With("extension", texts)
	case "parse_syslog":
		return partsOf(row, "timestamp_text facility severity host app procid msgid message").
			With("timestamp", types.Of(model.String|model.Null).WithMeaning(types.Time)).With("structured_data", types.OpenRecord.OrNull())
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
			record = record.With(name, repeatable)
		case name != "":
			record = record.With(name, types.Of(model.String|model.Null))
		}
	}
	if record.Names() == nil {
		t.errorf(diag.TypeMismatch, arg.at, "the pattern has no named group, so parse_regex gives no fields").Help = "name a group: `(?P<user>\\w+)`"
		return types.Unknown
	}
	return record
}
