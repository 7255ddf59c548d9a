package function

import (
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// Typing says how the checker works out a call's type from its arguments. Package expr has the code for each.
type Typing uint8

// The typings.
const (
	// Fixed is for a result that the row alone describes: with Type, or else with Result, Holds and Meaning.
	Fixed Typing = iota
	// SameAsArgument is the type of the first argument.
	SameAsArgument
	// PartOfArgument is some of the characters or elements of the first argument.
	PartOfArgument
	// NumberLikeArgument is an integer for an integer, and otherwise any number.
	NumberLikeArgument
	// KindName is the name of the argument's kind. A comparison of it narrows the argument's type.
	KindName
	// ListOfArgument is a list of values of the first argument.
	ListOfArgument
	// ListOfPredicate is a list of what the Predicate gives.
	ListOfPredicate
	// Concatenated is a list with the elements of all the arguments.
	Concatenated
	// FieldValues is a list of the values in a record.
	FieldValues
	// FieldPairs is a list of a key and a value for each field of a record.
	FieldPairs
	// RecordOfPairs is the record that a list of such pairs makes.
	RecordOfPairs
	// Flattened is a list or a record without inner ones.
	Flattened
	// Compacted is the argument without nulls and empty containers.
	Compacted
	// NamedGroups is a record of the named groups of the Pattern.
	NamedGroups
	// GrokCaptures is a record of the captures of the Grok patterns.
	GrokCaptures
	// KeyValuePairs is the row's Type, once the separator and the assign are found to go together.
	KeyValuePairs
	// Cells is a list of strings, or a record if the call gives names.
	Cells
)

// RepeatableText is the value of a key that may stand several times in a text, and then gives a list.
var RepeatableText = types.Union(optionalText, types.ListOf(types.Of(model.String)))

// The result types of the parse functions.
var (
	optionalText = types.Of(model.String | model.Null)
	keyValues    = types.RecordOf(RepeatableText)

	// xmlDocument has one field, the root element, which cannot be repeated.
	xmlDocument = types.RecordOf(types.Of(model.String | model.Record | model.Null))

	syslogMessage = resultRecord("parse_syslog", "timestamp_text facility severity host app procid msgid message", optionalText).
			With("timestamp", optionalText.WithMeaning(types.Time)).
			With("structured_data", types.OpenRecord.OrNull())

	cefMessage = resultRecord("parse_cef", "cef_version device_vendor device_product device_version signature_id name severity", optionalText).
			With("extension", keyValues)

	leefMessage = resultRecord("parse_leef", "leef_version vendor product version event_id", types.Of(model.String)).
			With("attributes", keyValues)

	urlParts = resultRecord("parse_url", "scheme user host path fragment", optionalText).
			With("port", types.Of(model.Int|model.Null)).
			With("query", keyValues.OrNull())

	userAgent = resultRecord("parse_user_agent", "browser version os", optionalText).
			With("device", types.Enum(`"Desktop"`, `"Mobile"`, `"Tablet"`, `"TV"`, `"Bot"`).OrNull())
)

// windowsEvent follows Windows' schema of events. It is only assumed, since parse_winlog keeps what else a text has.
func windowsEvent() *types.Type {
	part := func(name, fields string) *types.Type {
		return closedRecord("a Windows event's "+name+" has no such field", fields, optionalText)
	}
	system := part("System", "EventID Qualifiers Version Level Task Opcode Keywords EventRecordID Channel Computer Container").
		With("Provider", part("Provider", "Name Guid EventSourceName").OrNull()).
		With("TimeCreated", part("TimeCreated", "SystemTime RawTime").OrNull()).
		With("Correlation", part("Correlation", "ActivityID RelatedActivityID").OrNull()).
		With("Execution", part("Execution", "ProcessID ThreadID ProcessorID SessionID KernelTime UserTime ProcessorTime").OrNull()).
		With("Security", part("Security", "UserID").OrNull())
	return resultRecord("parse_winlog", "UserData RenderingInfo DebugData ProcessingErrorData", types.OpenRecord.OrNull()).
		With("System", system).
		With("EventData", keyValues.OrNull()).
		With("BinaryEventData", optionalText).
		Assume()
}

// resultRecord is closedRecord for the result of a function.
func resultRecord(function, names string, field *types.Type) *types.Type {
	return closedRecord(function+" gives no such field", names, field)
}

// closedRecord gives a record whose fields have the space-separated names and one type. reason says why it has no others.
func closedRecord(reason, names string, field *types.Type) *types.Type {
	record := types.Closed(&types.Cause{Reason: reason})
	for name := range strings.FieldsSeq(names) {
		record = record.With(name, field)
	}
	return record
}
