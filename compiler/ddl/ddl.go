// Package ddl prints a ClickHouse table for the checked type of a sink's events.
package ddl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/columns"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/column"
	"github.com/pipec-dev/pipec/runtime/sqlname"
)

// ForSink gives the statement for a name such as "logs" or "sinks.logs". The name may be empty if there is one sink.
func ForSink(spec *model.Spec, result *check.Result, name string) (string, error) {
	var names []string
	for _, sink := range spec.Sinks {
		if name == sink.Name || name == "sinks."+sink.Name || name == "" && len(spec.Sinks) == 1 {
			return forSink(sink, result.Sinks[sink.Name]), nil
		}
		names = append(names, sink.Name)
	}
	nearest, isNear := diag.Nearest(name, names)
	if isNear && name != "" {
		return "", fmt.Errorf("the spec has no sink named %q: did you mean %q?", name, nearest)
	}
	return "", fmt.Errorf("--ddl needs the name of a sink: the spec has %s", types.ShowValues(names, ", "))
}

func forSink(sink *model.Sink, event *types.Type) string {
	var fields []column.Column
	if event != nil {
		fields = columns.Of(event).Fields
	}
	database, _ := model.Lookup(sink.Config, "database").(model.ConfigString)
	table, isLiteral := model.Lookup(sink.Config, "table").(model.ConfigString)
	if isLiteral {
		return Table(sqlname.Table(database.Value, table.Value), fields)
	}
	return "-- The spec does not spell out a table, so this one has the sink's name.\n" + Table(sqlname.Table(database.Value, sink.Name), fields)
}

// deduplicationWindow is how many inserts a table remembers. Without it, a plain MergeTree ignores the sink's tokens.
const deduplicationWindow = 1000

// Table gives the CREATE TABLE for a quoted name and an event's fields. Those that get no column go to _rest.
func Table(name string, fields []column.Column) string {
	const indent = "    "
	lines := append(definitions(fields, indent), indent+sqlname.Quote(column.Rest)+" String DEFAULT '{}'")
	var comments strings.Builder
	for _, omission := range omissions("", fields) {
		comments.WriteString("-- " + omission + "\n")
	}
	return comments.String() + fmt.Sprintf("CREATE TABLE %s\n(\n%s\n)\nENGINE = MergeTree\nORDER BY %s\nSETTINGS non_replicated_deduplication_window = %d;\n",
		name, strings.Join(lines, ",\n"), sortingKey(fields), deduplicationWindow)
}

// reserved has the names that cannot be a column or an element of a Tuple, since ClickHouse or the sink uses them.
var reserved = []string{"", "null", column.Rest, "_row_exists", "_block_number", "_block_offset"}

// definitions gives a name and a type for each field that can have them.
func definitions(fields []column.Column, indent string) (lines []string) {
	for _, field := range fields {
		typ := typeOf(field, indent)
		if typ != "" && isUsable(field, fields) {
			lines = append(lines, indent+sqlname.Quote(field.Name)+" "+typ)
		}
	}
	return lines
}

// omissions says which fields get no column, and why. Names are quoted, so that none can end its comment.
func omissions(prefix string, fields []column.Column) (lines []string) {
	for _, field := range fields {
		path := prefix + field.Name
		switch {
		case !isUsable(field, fields):
			lines = append(lines, fmt.Sprintf("%q goes to _rest: its name means something else to ClickHouse, so rename it to get a column.", path))
		case typeOf(field, "") == "":
			lines = append(lines, fmt.Sprintf("%q goes to _rest: no one type holds all its values.", path))
		default:
			for field.Kind == column.List {
				field = *field.Element
			}
			lines = append(lines, omissions(path+".", field.Fields)...)
		}
	}
	return lines
}

// isUsable reports whether a field's name can be a column's. To ClickHouse, a.b also means a part of the column a, and
// the arrays a.b and a.c must have the same length.
func isUsable(field column.Column, siblings []column.Column) bool {
	isParent := func(sibling column.Column) bool { return strings.HasPrefix(field.Name, sibling.Name+".") }
	isDottedList := field.Kind == column.List && strings.Contains(field.Name, ".")
	return !slices.Contains(reserved, field.Name) && !isDottedList && !slices.ContainsFunc(siblings, isParent)
}

var scalars = map[column.Kind]string{
	column.Text: "String", column.Int: "Int64", column.Float: "Float64", column.Bool: "Bool", column.Time: "DateTime64(9, 'UTC')",
}

// typeOf gives "" if no type holds all the values.
func typeOf(c column.Column, indent string) string {
	switch c.Kind {
	case column.Mixed:
		return ""
	case column.Record:
		elements := definitions(elementsOf(c), indent+"    ")
		if len(elements) == 0 {
			return ""
		}
		return "Tuple(\n" + strings.Join(elements, ",\n") + "\n" + indent + ")"
	case column.List:
		element := typeOf(*c.Element, indent)
		// Only a scalar can be Nullable.
		if element == "" || c.Element.IsOptional && scalars[c.Element.Kind] == "" {
			return ""
		}
		return "Array(" + element + ")"
	}
	if c.IsOptional {
		return "Nullable(" + scalars[c.Kind] + ")"
	}
	return scalars[c.Kind]
}

// elementsOf gives a record's fields. Those of an optional record are optional, so that they read as NULL without it.
func elementsOf(record column.Column) []column.Column {
	fields := slices.Clone(record.Fields)
	for i := range fields {
		fields[i].IsOptional = fields[i].IsOptional || record.IsOptional
	}
	return fields
}

// sortingKey chooses a time that every event has, and prefers the usual names.
func sortingKey(fields []column.Column) string {
	key := "tuple()"
	for _, field := range slices.Backward(fields) {
		if field.Kind != column.Time || field.IsOptional || !isUsable(field, fields) {
			continue
		}
		key = sqlname.Quote(field.Name)
		if slices.Contains([]string{"time", "timestamp", "@timestamp"}, field.Name) {
			break
		}
	}
	return key
}
