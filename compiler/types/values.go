package types

import (
	"cmp"
	"encoding/json"
	"iter"
	"math/big"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Quote gives the JSON text of a string.
func Quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}

// Unquote gives the string that JSON text holds. For another kind it gives the text itself, and false.
func Unquote(value string) (string, bool) {
	if !strings.HasPrefix(value, `"`) {
		return value, false
	}
	var text string
	err := json.Unmarshal([]byte(value), &text)
	if err != nil {
		return value, false
	}
	return text, true
}

// Elements gives the elements of a JSON list.
func Elements(value string) ([]string, bool) {
	if !strings.HasPrefix(value, "[") {
		return nil, false
	}
	var raw []json.RawMessage
	err := json.Unmarshal([]byte(value), &raw)
	if err != nil {
		return nil, false
	}
	elements := make([]string, len(raw))
	for i, element := range raw {
		elements[i] = string(element)
	}
	return elements, true
}

// canonical gives one spelling for equal scalars, such as 1 and 1.0.
func canonical(value string) string {
	if text, ok := Unquote(value); ok {
		return Quote(text)
	}
	if number, ok := parseNumber(value); ok {
		if number.IsInt() && number.MantExp(nil) <= numberBits {
			return number.Text('f', 0)
		}
		return number.Text('g', -1)
	}
	return value
}

// numberBits holds every 64-bit integer exactly.
const numberBits = 80

func parseNumber(value string) (*big.Float, bool) {
	number, _, err := big.ParseFloat(value, 10, numberBits, big.ToNearestEven)
	return number, err == nil
}

// kindOf gives the kind of canonical JSON text.
func kindOf(value string) model.Kinds {
	switch {
	case value == "" || value == "null":
		return model.Null
	case value[0] == '"':
		return model.String
	case value[0] == '[':
		return model.List
	case value[0] == '{':
		return model.Record
	case value == "true" || value == "false":
		return model.Bool
	case strings.ContainsAny(value, ".e") && !strings.Contains(value, "e+"):
		return model.Float
	default:
		return model.Int
	}
}

var notInConstant = &Cause{Reason: "the record has no such field"}

// Constant gives the type of compact JSON text.
func Constant(value string) *Type {
	value = canonical(value)
	switch kind := kindOf(value); kind {
	case model.Null:
		return Of(kind)
	case model.List:
		elements, _ := Elements(value)
		return ListOf(OneOf(elements))
	case model.Record:
		var fields map[string]json.RawMessage
		err := json.Unmarshal([]byte(value), &fields)
		if err != nil {
			return OpenRecord
		}
		record := Closed(notInConstant)
		for name, field := range fields {
			record.fields = record.fields.put(name, Constant(string(field)))
		}
		return record
	default:
		return &Type{Kinds: kind, listed: kind, values: (*set)(nil).put(value, struct{}{})}
	}
}

// OneOf gives the type of these constants.
func OneOf(values []string) *Type {
	each := make([]*Type, len(values))
	for i, value := range values {
		each[i] = Constant(value)
	}
	return Union(each...)
}

// Enum is OneOf for declared values, so that comparing with any other is a mistake.
func Enum(values ...string) *Type {
	return OneOf(values).edit(func(t *Type) { t.domain = t.values })
}

// IsListed reports whether Values gives every value but null.
func (t *Type) IsListed() bool { return t.Kinds&^(t.listed|model.Null|model.Bool) == 0 }

// Values gives the listed values as JSON text, sorted.
func (t *Type) Values() iter.Seq[string] {
	return func(yield func(string) bool) {
		for value := range t.values.all() {
			if kindOf(value)&t.Kinds&t.listed != 0 && !yield(value) {
				return
			}
		}
		if t.May(model.Bool &^ t.listed) {
			for _, value := range []string{"false", "true"} {
				if !yield(value) {
					return
				}
			}
		}
	}
}

// Allows reports whether a value can equal the constant.
func (t *Type) Allows(value string) bool {
	value = canonical(value)
	kind := kindOf(value)
	return t.May(kind) && (t.listed&kind == 0 || t.values.has(value))
}

// Outside reports whether the constant is missing from the enum that t was declared with, and if so
// gives the values of that enum.
func (t *Type) Outside(value string) (declared []string, outside bool) {
	value = canonical(value)
	kind := kindOf(value)
	if t.Order != nil && kind&Scalar != 0 && !t.Allows(value) && !slices.Contains(t.Order, value) {
		return t.Order, true
	}
	if t.domain == nil || t.listed&kind == 0 || t.domain.has(value) {
		return nil, false
	}
	for value := range t.domain.all() {
		declared = append(declared, value)
	}
	return declared, true
}

// BoundBrokenBy gives a declared bound of t, such as <=255, that a constant of one of t's kinds does not keep to.
func (t *Type) BoundBrokenBy(value string) (bound model.Bound, isBroken bool) {
	value = canonical(value)
	if kindOf(value)&Scalar == 0 {
		return model.Bound{}, false
	}
	for _, bound := range t.bounds {
		isFact := bound.Op == ""
		if !isFact && !Within(value, bound) {
			return bound, true
		}
	}
	return model.Bound{}, false
}

// Overlaps reports whether t and other can hold equal values besides null.
func (t *Type) Overlaps(other *Type) bool {
	if t.Kinds&other.Kinds&^(model.Null|t.listed) != 0 {
		return true
	}
	for value := range t.Values() {
		if other.Allows(value) {
			return true
		}
	}
	return false
}

// Among gives what is left of t once it is known to equal one of the constants.
func (t *Type) Among(values []string) *Type {
	if t == Unknown {
		return t
	}
	if !t.Assumed {
		values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !t.Allows(value) })
	}
	return OneOf(values).edit(func(among *Type) {
		among.Order = t.Order
		if t.domain != nil && among.listed&^t.listed == 0 {
			among.domain = merge(t.domain, among.values, nil)
		}
	})
}

// maxExcept bounds the enums that Except rebuilds, since it runs for every comparison.
const maxExcept = 64

// Except gives what is left of t once it is known to equal none of the constants.
func (t *Type) Except(values []string) *Type {
	if slices.Contains(values, "null") {
		t = t.Only(model.Any &^ model.Null)
	}
	if t.Assumed || t.listed == 0 || !t.IsListed() {
		return t
	}
	excluded := OneOf(values)
	var left []string
	for value := range t.Values() {
		if !excluded.Allows(value) {
			left = append(left, value)
		}
		if len(left) > maxExcept {
			return t
		}
	}
	if t.May(model.Null) {
		left = append(left, "null")
	}
	return t.Among(left)
}

// maxTested bounds the enums that are tested value by value.
const maxTested = 256

// Matching gives what is left of t once it is known to be a string that passes the test. If t was
// declared as an enum and none of its values passes, it also gives those values.
func (t *Type) Matching(passes func(string) bool) (left *Type, declared []string) {
	if t.Assumed || t.listed&model.String == 0 {
		return t.Only(model.String), nil
	}
	var passing []string
	for value := range cmp.Or(t.domain, t.values).all() {
		declared = append(declared, value)
		if len(declared) > maxTested {
			return t.Only(model.String), nil
		}
		if text, ok := Unquote(value); ok && passes(text) {
			passing = append(passing, value)
		}
	}
	if passing != nil || t.domain == nil {
		declared = nil
	}
	return t.Among(passing), declared
}
