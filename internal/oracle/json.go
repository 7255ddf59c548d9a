package oracle

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// value is compact JSON text. Holding the text keeps key order, digits and escapes as they came.
type value string

const (
	absent      value = ""
	null        value = "null"
	emptyRecord value = "{}"
)

// member is a field of a record. Its key is a JSON string.
type member struct{ key, value value }

func (v value) isNull() bool   { return v == absent || v == null }
func (v value) isText() bool   { return v != absent && v[0] == '"' }
func (v value) isList() bool   { return v != absent && v[0] == '[' }
func (v value) isRecord() bool { return v != absent && v[0] == '{' }
func (v value) isNumber() bool { return v != absent && strings.Contains("-0123456789", string(v[:1])) }

// decoded gives v as encoding/json reads it, which forgets spellings and key order.
func (v value) decoded() any {
	if v == absent {
		return nil
	}
	var decoded any
	err := json.Unmarshal([]byte(v), &decoded)
	if err != nil {
		panic(unmodelled)
	}
	return decoded
}

// identity is the same for two values exactly when they are ==.
func (v value) identity() string { return fmt.Sprintf("%#v", v.decoded()) }

// text gives the content of a string, and fails for any other value.
func (v value) text() string {
	if !v.isText() {
		panic(failure)
	}
	if !strings.Contains(string(v), `\`) {
		return string(v[1 : len(v)-1])
	}
	return v.decoded().(string)
}

// number gives the value of a number, and fails for any other value.
func (v value) number() float64 {
	if !v.isNumber() {
		panic(failure)
	}
	return exact(v.decoded().(float64))
}

// exact gives n if it is a small multiple of 1/4, for which float64 and the program's arithmetic surely agree.
// For any other number, the oracle gives up on the input.
func exact(n float64) float64 {
	const largest = 1e14
	quarters := n * 4
	if math.Abs(n) > largest || quarters != math.Trunc(quarters) {
		panic(unmodelled)
	}
	return n
}

// parts splits a list into its elements, or a record into keys and values in turn.
func (v value) parts() []value {
	var parts []value
	start := 1
	depth := 0
	inString := false
	for i := 1; i < len(v); i++ {
		switch b := v[i]; {
		case inString && b == '\\':
			i++
		case b == '"':
			inString = !inString
		case inString:
		case b == '[' || b == '{':
			depth++
		case depth > 0 && (b == ']' || b == '}'):
			depth--
		case depth == 0 && strings.IndexByte(",:]}", b) >= 0 && i > start:
			parts = append(parts, v[start:i])
			start = i + 1
		}
	}
	return parts
}

// elements gives the elements of a list, and none for any other value.
func (v value) elements() []value {
	if !v.isList() {
		return nil
	}
	return v.parts()
}

// members gives the fields of a record, and none for any other value.
func (v value) members() []member {
	if !v.isRecord() {
		return nil
	}
	var members []member
	for pair := range slices.Chunk(v.parts(), 2) {
		members = append(members, member{pair[0], pair[1]})
	}
	return members
}

func (v value) field(name string) value {
	for _, m := range v.members() {
		if m.key.text() == name {
			return m.value
		}
	}
	return absent
}

// with gives a record in which a key has a value. A known key keeps its place and its spelling, and a
// new one goes last. If v is no record, it counts as an empty one.
func (v value) with(key, content value) value {
	members := v.members()
	for i, m := range members {
		if m.key.text() == key.text() {
			members[i].value = content
			return recordOf(members)
		}
	}
	return recordOf(append(members, member{key, content}))
}

// withMembers writes each field of a record into v.
func (v value) withMembers(record value) value {
	for _, m := range record.members() {
		v = v.with(m.key, m.value)
	}
	return v
}

// withoutRepeats keeps, at any depth, the last value of a repeated key in the place of the first.
func (v value) withoutRepeats() value {
	switch {
	case v.isList():
		return listOf(mapped(v.elements(), value.withoutRepeats))
	case v.isRecord():
		record := emptyRecord
		for _, m := range v.members() {
			record = record.with(m.key, m.value.withoutRepeats())
		}
		return record
	}
	return v
}

// spelled gives the JSON text, which is null for an absent value.
func (v value) spelled() string {
	if v == absent {
		return string(null)
	}
	return string(v)
}

func recordOf(members []member) value {
	texts := mapped(members, func(m member) string { return string(m.key) + ":" + m.value.spelled() })
	return value("{" + strings.Join(texts, ",") + "}")
}

func listOf(elements []value) value {
	return value("[" + strings.Join(mapped(elements, value.spelled), ",") + "]")
}

func boolOf(b bool) value { return value(strconv.FormatBool(b)) }

func numberOf(n float64) value {
	if n == 0 {
		return "0" // never -0
	}
	return value(strconv.FormatFloat(exact(n), 'f', -1, 64))
}

var shortEscapes = map[rune]string{'"': `\"`, '\\': `\\`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

// textOf escapes only what JSON demands. Each byte of invalid UTF-8 becomes U+FFFD.
func textOf(text string) value {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case shortEscapes[r] != "":
			quoted.WriteString(shortEscapes[r])
		case r < ' ':
			fmt.Fprintf(&quoted, `\u%04x`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return value(`"` + quoted.String() + `"`)
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = convert(item)
	}
	return results
}
