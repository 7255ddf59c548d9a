package clickhouse

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/column"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// table is the columns that an insert can fill.
type table struct {
	columns fields
	count   int
	// rest is the type of the column for fields that have no other, or nil.
	rest *dataType
}

// fields says where the fields of a record go, by their names.
type fields map[string]*field

// field is a column, or an element of a named Tuple.
type field struct {
	// key is its name in JSON.
	key string
	// index numbers a table's columns from 1, and is 0 for an element.
	index int
	// dataType is nil if the name is only the start of dotted columns.
	dataType   *dataType
	hasDefault bool
	// dotted has the columns whose names go on after this one and a dot. A record's fields go there.
	dotted fields
}

// newTable reads the answer to DESCRIBE TABLE: each column's name, type and kind of default.
func newTable(description [][]string) (*table, error) {
	t := &table{columns: fields{}}
	for _, row := range description {
		if len(row) < 3 {
			return nil, errors.New("the table's description is not ClickHouse's: " + portAdvice)
		}
		name := row[0]
		typ := parseType(row[1])
		defaultKind := row[2]
		switch {
		case defaultKind != "" && defaultKind != "DEFAULT":
			// The server computes such a column.
		case name != column.Rest:
			t.count++
			t.columns.add(name, field{key: quote(name), index: t.count, dataType: typ, hasDefault: defaultKind != ""})
		case typ.name == "String":
			t.rest = typ
		default:
			// The type JSON would infer types, and so rewrite times, round integers and drop nulls.
			return nil, errors.New("the column _rest must be a String, which keeps values as they came: " +
				"run ALTER TABLE with MODIFY COLUMN _rest String")
		}
	}
	return t, nil
}

// add enters a column under its whole name, and under the parts of that before each dot.
func (f fields) add(name string, added field) {
	whole := f.entry(name)
	added.dotted = whole.dotted
	*whole = added
	first, others, isDotted := strings.Cut(name, ".")
	if isDotted {
		added.dotted = nil
		f.entry(first).dotted.add(others, added)
	}
}

func (f fields) entry(name string) *field {
	if f[name] == nil {
		f[name] = &field{dotted: fields{}}
	}
	return f[name]
}

func quote(text string) string { return string(lex.AppendQuoted(nil, text)) }

// dataType is a type of ClickHouse, without the wrappers that make no difference to its values.
type dataType struct {
	name       string
	isNullable bool
	// scalar is nil for an Array, a Map and a Tuple.
	scalar scalar
	// arguments are a scalar type's, such as its precision.
	arguments []string
	// parts has an Array's element, a Map's key and value, or the elements of a Tuple without names.
	parts []*dataType
	// named has the elements of a Tuple with names.
	named fields
}

// parseType reads a type as DESCRIBE writes it, such as Array(Nullable(DateTime64(3, 'UTC'))).
func parseType(text string) *dataType {
	name, inside, _ := strings.Cut(strings.TrimSpace(text), "(")
	arguments := splitArguments(strings.TrimSuffix(inside, ")"))
	last := arguments[len(arguments)-1]
	t := &dataType{name: name}
	switch name {
	case "LowCardinality", "SimpleAggregateFunction":
		return parseType(last)
	case "Nullable":
		t = parseType(last)
		t.isNullable = true
	case "Nested":
		t.name = "Array"
		t.parts = []*dataType{parseType("Tuple(" + inside)}
	case "Array", "Map", "Tuple":
		for _, argument := range arguments {
			t.addPart(argument)
		}
	default:
		t.scalar = scalarFor(name, arguments)
		t.arguments = arguments
		t.isNullable = name == "Dynamic" || name == "Variant"
	}
	return t
}

// addPart adds an argument, which is a type with or without a name in front.
func (t *dataType) addPart(argument string) {
	name, typ, _ := strings.Cut(argument, " ")
	if strings.HasPrefix(argument, "`") {
		name, typ = cutQuoted(argument)
	} else if typ == "" || strings.Contains(name, "(") {
		t.parts = append(t.parts, parseType(argument))
		return
	}
	if t.named == nil {
		t.named = fields{}
	}
	t.named[name] = &field{key: quote(name), dataType: parseType(typ)}
}

// splitArguments cuts at the commas outside of parentheses and quotes. It gives at least one argument.
func splitArguments(text string) (arguments []string) {
	start, depth := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\'', '`':
			_, after := cutQuoted(text[i:])
			i = len(text) - len(after) - 1
		case '(':
			depth++
		case ')':
			depth--
		case ',':
			if depth == 0 {
				arguments = append(arguments, strings.TrimSpace(text[start:i]))
				start = i + 1
			}
		}
	}
	return append(arguments, strings.TrimSpace(text[start:]))
}

// escapes has the letters that stand for another byte after a backslash in SQL.
var escapes = map[byte]string{'b': "\b", 'f': "\f", 'n': "\n", 'r': "\r", 't': "\t", '0': "\x00"}

// cutQuoted reads the string or identifier at the start of some SQL, and gives what follows it.
func cutQuoted(text string) (content, after string) {
	var plain strings.Builder
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == text[0]:
			return plain.String(), text[i+1:]
		case text[i] == '\\' && i+1 < len(text):
			i++
			plain.WriteString(cmp.Or(escapes[text[i]], text[i:i+1]))
		default:
			plain.WriteByte(text[i])
		}
	}
	return plain.String(), ""
}

// numberAt gives a type's numeric argument, or 0.
func numberAt(arguments []string, i int) int {
	if i >= len(arguments) {
		return 0
	}
	n, _ := strconv.ParseUint(arguments[i], 10, 31) // the server has checked it
	return int(n)
}
