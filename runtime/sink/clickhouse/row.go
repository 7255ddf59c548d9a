package clickhouse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/column"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/fn/times"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// rowWriter turns events into rows of JSONEachRow. Its methods take valid, compact JSON.
type rowWriter struct {
	table   *table
	context *value.Context
	// ignoresDefaults says that the server gives an absent column a zero, whatever its DEFAULT is.
	ignoresDefaults bool
	// hasZones says that a source has a timezone. zone is then the current event's, as Config.Zone gives it.
	hasZones bool
	zone     value.Value

	// row is the output, which ends in the row that is being written. rest is the JSON object for that row's column
	// _rest, which collects the fields that have no column.
	row, rest []byte
	// isFilled says which columns the row has, since both {"a.b":1} and {"a":{"b":1}} lead to the column a.b.
	isFilled []bool
	// nulled counts the values that did not fit, and became NULL. The field that has one is kept in rest.
	nulled int
}

// misfit is why an event is no row.
type misfit struct {
	// path leads to the field, from the inside out.
	path    []string
	problem string
}

func (m *misfit) String() string {
	path := slices.Clone(m.path)
	slices.Reverse(path)
	if len(path) == 0 {
		return "the event " + m.problem
	}
	return fmt.Sprintf("the field %.100q %s", strings.Join(path, "."), m.problem)
}

func doesNotFit(t *dataType) *misfit { return &misfit{problem: "does not fit the type " + t.name} }

// appendRow appends an event's row, or says why it has none.
func (w *rowWriter) appendRow(dst []byte, event string) (_ []byte, problem string) {
	if event[0] != '{' {
		return dst, "the event is no record"
	}
	w.row = append(slices.Grow(dst, len(event)), '{')
	w.rest = append(driver.Reuse(w.rest), '{')
	w.isFilled = append(w.isFilled[:0], make([]bool, w.table.count+1)...)
	bad := w.writeFields(w.table.columns, event)
	if bad == nil && len(w.rest) > len("{") {
		w.rest = append(w.rest, '}')
		w.row = lex.AppendKey(w.row, `"`+column.Rest+`"`)
		bad = w.writeValue(w.table.rest, lex.View(w.rest))
	}
	row := w.row
	w.row = nil
	if bad != nil {
		return dst, bad.String()
	}
	return append(row, '}', '\n'), ""
}

// writeFields adds a record's fields to the unfinished records in row and rest.
func (w *rowWriter) writeFields(places fields, record string) *misfit {
	for key, json := range lex.Members(record) {
		name := lex.KeyText(key)
		bad := w.writeField(places[name], key, json)
		if bad != nil {
			bad.path = append(bad.path, name)
			return bad
		}
	}
	return nil
}

// writeField writes a field to its column or tuple element, to rest, or to both. place is nil if the table has no
// column for it.
func (w *rowWriter) writeField(place *field, key, json string) *misfit {
	isNull := json == "null"
	switch {
	case place == nil:
		return w.writeToRest(key, json)
	case json[0] == '{' && (place.dataType == nil || len(place.dotted) > 0 && place.dataType.scalar != nil):
		// The record's fields go to columns with dotted names.
		mark := w.openRest(key)
		bad := w.writeFields(place.dotted, json)
		w.closeRest(mark)
		return bad
	case place.dataType == nil || place.index > 0 && w.isFilled[place.index]:
		return w.writeToRest(key, json)
	case isNull && place.hasDefault && !w.ignoresDefaults && !place.dataType.isNullable:
		return nil // left out, so that the column gets its DEFAULT
	case isNull && !place.dataType.isNullable && place.dataType.scalar == nil && w.table.rest != nil:
		// No Array or Map can be Nullable, so this is how a table keeps such a null.
		return w.writeToRest(key, json)
	}
	w.isFilled[place.index] = true
	w.row = lex.AppendKey(w.row, place.key)
	nulledBefore := w.nulled
	if place.dataType.scalar != nil {
		bad := w.writeValue(place.dataType, json)
		if w.nulled > nulledBefore {
			return w.writeToRest(key, json)
		}
		return bad
	}
	mark := w.openRest(key)
	bad := w.writeValue(place.dataType, json)
	hasLeftovers := len(w.rest) > mark.inside || w.nulled > nulledBefore
	if hasLeftovers && (place.dataType.named == nil || json[0] != '{') {
		// Leftovers of a list's or a map's records make sense only in their places, so the whole value is kept.
		w.rest = w.rest[:mark.before]
		w.rest = append(lex.AppendKey(w.rest, key), json...)
		return bad
	}
	w.closeRest(mark)
	return bad
}

func (w *rowWriter) writeToRest(key, json string) *misfit {
	if w.table.rest == nil {
		return &misfit{problem: "has no column: add one, or `_rest String` for all such fields, or drop the field"}
	}
	w.rest = append(lex.AppendKey(w.rest, key), json...)
	return nil
}

// restMark has the lengths of rest before a nested record's key, and after its brace.
type restMark struct{ before, inside int }

func (w *rowWriter) openRest(key string) restMark {
	before := len(w.rest)
	w.rest = append(lex.AppendKey(w.rest, key), '{')
	return restMark{before: before, inside: len(w.rest)}
}

// closeRest ends the nested record, or takes it back if it is empty.
func (w *rowWriter) closeRest(mark restMark) {
	if len(w.rest) == mark.inside {
		w.rest = w.rest[:mark.before]
		return
	}
	w.rest = append(w.rest, '}')
}

func (w *rowWriter) writeValue(t *dataType, json string) *misfit {
	switch {
	case json == "null" && t.isNullable:
		w.row = append(w.row, json...)
		return nil
	case json == "null":
		return &misfit{problem: "has a null, and the type " + t.name + " is not Nullable"}
	case t.scalar != nil:
		return w.writeScalar(t, json)
	case json[0] == '{' && t.named != nil:
		w.row = append(w.row, '{')
		bad := w.writeFields(t.named, json)
		w.row = append(w.row, '}')
		return bad
	case json[0] == '{' && t.name == "Map" && len(t.parts) == 2:
		return w.writeMap(t.parts[0], t.parts[1], json)
	case json[0] == '[' && t.name == "Array" && len(t.parts) == 1:
		return w.writeList(json, func(int) *dataType { return t.parts[0] })
	case json[0] == '[' && t.name == "Tuple" && t.named == nil && value.JSON(json).Count() == len(t.parts):
		return w.writeList(json, func(i int) *dataType { return t.parts[i] })
	}
	return doesNotFit(t)
}

// withOffset gives the JSON of a time that lacks an offset, with that of the event's zone.
func (w *rowWriter) withOffset(json string) string {
	at := times.KeyWithOffset(w.context, value.JSON(json), w.zone)
	zone, _ := w.context.Text(w.zone)
	if zone == "UTC" {
		// KeyWithOffset adds nothing for UTC, but a column in another zone must be told.
		text, _ := w.context.Text(at)
		at = w.context.Concat(text, "Z")
	}
	return w.context.Encode(at)
}

func (w *rowWriter) writeScalar(t *dataType, json string) *misfit {
	needsZone := w.hasZones && t.dependsOnZone(json)
	lacksZone := needsZone && w.zone.IsNull()
	if needsZone {
		json = w.withOffset(json)
	}
	row, fits := t.scalar(w.context, w.row, json)
	switch {
	case fits && !lacksZone:
		w.row = row
	case t.isNullable && w.table.rest != nil:
		w.row = append(w.row, "null"...)
		w.nulled++
	case lacksZone:
		return &misfit{problem: "has no offset, and the event no longer tells whose timezone applies: call parse_time before the summarize or the Kafka topic, " +
			"and add the offset in this letter before you replay it"}
	default:
		bad := doesNotFit(t)
		bad.problem += ": " + t.whyNot(w.context, json)
		return bad
	}
	return nil
}

func (w *rowWriter) writeList(list string, typeAt func(int) *dataType) *misfit {
	w.row = append(w.row, '[')
	i := 0
	for element := range lex.Elements(list) {
		w.row = lex.Separate(w.row)
		bad := w.writeValue(typeAt(i), element)
		if bad != nil {
			return bad
		}
		i++
	}
	w.row = append(w.row, ']')
	return nil
}

func (w *rowWriter) writeMap(keyType, valueType *dataType, record string) *misfit {
	w.row = append(w.row, '{')
	for key, json := range lex.Members(record) {
		w.row = lex.Separate(w.row)
		start := len(w.row)
		bad := w.writeValue(keyType, key)
		if bad != nil {
			return bad
		}
		if w.row[start] != '"' {
			w.row = append(slices.Insert(w.row, start, '"'), '"')
		}
		w.row = append(w.row, ':')
		bad = w.writeValue(valueType, json)
		if bad != nil {
			return bad
		}
	}
	w.row = append(w.row, '}')
	return nil
}
