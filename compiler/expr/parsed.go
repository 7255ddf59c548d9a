package expr

import (
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

var (
	optionalText = types.Of(model.String | model.Null)
	// xmlDocument has one field, the root element, which cannot be repeated.
	xmlDocument = types.RecordOf(types.Of(model.String | model.Record | model.Null))
	devices     = types.Enum(`"Desktop"`, `"Mobile"`, `"Tablet"`, `"TV"`, `"Bot"`).OrNull()
)

// checkPairSyntax checks the separator and the assign of parse_kv.
func (t *typer) checkPairSyntax(args []value) {
	marks := []string{"", "="}
	for i, arg := range args {
		marks[i], _ = arg.constantText()
		if marks[i] == "" {
			t.errorf(diag.TypeMismatch, arg.at, "the separator and the assign of parse_kv cannot be empty").Help =
				"write what stands between the pairs, and then what follows a key, as in parse_kv(s, ' ', ':')"
			return
		}
	}
	separator, assign := marks[0], marks[1]
	if separator != "" && strings.Contains(assign, separator) {
		t.errorf(diag.TypeMismatch, args[0].at, "the separator %q would also split %q, so parse_kv finds no pair", separator, assign).Help =
			"write what stands between the pairs first, and then what follows a key, as in parse_kv(s, ',', '=')"
	}
}

// cells gives the result of parse_csv. A row may have fewer cells than there are names.
func (t *typer) cells(args []value) *types.Type {
	const namesAt = 2
	if len(args) <= namesAt {
		return types.ListOf(types.Of(model.String))
	}
	names := args[namesAt]
	record := types.Closed(&types.Cause{
		Reason: "parse_csv is given no such name",
		Note:   diag.Note{Pos: t.pos(names.at), Message: "the names are here"},
	})
	literal, _ := names.constant()
	elements, _ := types.Elements(literal)
	areTexts := true
	for _, element := range elements {
		name, isText := types.Unquote(element)
		areTexts = areTexts && isText
		if record.Knows(name) {
			t.errorf(diag.TypeMismatch, names.at, "parse_csv has the name %q twice", name).Help = "rename one, or write '' to skip its cell"
			return types.Unknown
		}
		if name != "" {
			record = record.With(name, optionalText)
		}
	}
	if !areTexts || record.Names() == nil {
		t.errorf(diag.TypeMismatch, names.at, "the names of parse_csv must be a list of quoted strings, with one that is not empty").Help =
			"write parse_csv(s, ',', ['time', '', 'user']), where '' skips a cell"
		return types.Unknown
	}
	return record
}

// recordOf gives the closed record whose fields have these names and one type.
func recordOf(reason, names string, field *types.Type) *types.Type {
	record := types.Closed(&types.Cause{Reason: reason})
	for name := range strings.FieldsSeq(names) {
		record = record.With(name, field)
	}
	return record
}

func leefMessage() *types.Type {
	return recordOf("parse_leef gives no such field", "leef_version vendor product version event_id", types.Of(model.String)).
		With("attributes", texts)
}

// windowsEvent follows Windows' schema of events. It is only assumed, since parse_winlog keeps what else a text has.
func windowsEvent() *types.Type {
	part := func(name, fields string) *types.Type {
		return recordOf("a Windows event's "+name+" has no such field", fields, optionalText)
	}
	system := part("System", "EventID Qualifiers Version Level Task Opcode Keywords EventRecordID Channel Computer Container").
		With("Provider", part("Provider", "Name Guid EventSourceName").OrNull()).
		With("TimeCreated", part("TimeCreated", "SystemTime RawTime").OrNull()).
		With("Correlation", part("Correlation", "ActivityID RelatedActivityID").OrNull()).
		With("Execution", part("Execution", "ProcessID ThreadID ProcessorID SessionID KernelTime UserTime ProcessorTime").OrNull()).
		With("Security", part("Security", "UserID").OrNull())
	return recordOf("parse_winlog gives no such field", "UserData RenderingInfo DebugData ProcessingErrorData", types.OpenRecord.OrNull()).
		With("System", system).With("EventData", texts.OrNull()).With("BinaryEventData", optionalText).Assume()
}
