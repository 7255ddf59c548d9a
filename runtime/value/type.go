package value

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/pattern"
)

// Type is the part of a topic's #event that is checked at run time.
type Type struct {
	Kinds Kind
	// Whole restricts numbers to integers.
	Whole bool
	// Enum, if not empty, lists the scalars that fit.
	Enum    []Value
	Bounds  []Bound
	Element *Type
	Fields  []FieldType
	// Rest is the type of the fields that are neither in Fields nor in Proved.
	Rest   *Type
	Proved []string
}

// FieldType is a declared field. An optional one may be absent or null.
type FieldType struct {
	Name     string
	Optional bool
	Type     Type
}

// Bound is a constraint such as >=0. Pattern is the compiled Operand of =~ and !~.
type Bound struct {
	Op      string
	Operand Value
	Pattern *pattern.Pattern
}

// Violation says how a record breaks the type, without quoting it; "" if it fits. field finds its fields.
func (c *Context) Violation(record Value, t *Type, field func(name string) Value) string {
	path, problem := c.recordViolation(record, t, field)
	if problem == "" {
		return ""
	}
	return strings.TrimPrefix(path, ".") + " " + problem
}

func (c *Context) violation(v Value, t *Type) (path, problem string) {
	kind := v.Kind()
	switch {
	case t == nil:
		return "", ""
	case kind&t.Kinds == 0 && !v.Exists():
		return "", "is missing"
	case kind&t.Kinds == 0:
		return "", "must not be " + kind.String()
	case kind == KindList && t.Element != nil:
		for element := range v.Elements() {
			if path, problem = c.violation(element, t.Element); problem != "" {
				return "[*]" + path, problem
			}
		}
	case kind == KindRecord:
		return c.recordViolation(v, t, v.Field)
	case kind&(KindNull|KindList) == 0:
		return "", c.scalarViolation(v, t)
	}
	return "", ""
}

func (c *Context) recordViolation(record Value, t *Type, find func(name string) Value) (path, problem string) {
	for i := range t.Fields {
		field := &t.Fields[i]
		if v := find(field.Name); !field.Optional || !v.IsNull() {
			if path, problem = c.violation(v, &field.Type); problem != "" {
				return "." + field.Name + path, problem
			}
		}
	}
	if t.Rest == nil {
		return "", ""
	}
	for quoted, member := range lex.Members(record.text) {
		key := lex.KeyText(quoted)
		if slices.Contains(t.Proved, key) || slices.ContainsFunc(t.Fields, func(f FieldType) bool { return f.Name == key }) {
			continue
		}
		if path, problem = c.violation(JSON(member), t.Rest); problem != "" {
			return ".*" + path, problem
		}
	}
	return "", ""
}

func (c *Context) scalarViolation(v Value, t *Type) string {
	if n, isNumber := v.Number(); isNumber && t.Whole && !n.IsInteger() {
		return "must be a whole number"
	}
	if len(t.Enum) > 0 && c.Rank(v, t.Enum).IsNull() {
		return "is not one of " + c.Encode(c.List(t.Enum...))
	}
	for _, bound := range t.Bounds {
		if !c.within(v, bound) {
			return fmt.Sprintf("must be %s%s", bound.Op, c.Encode(bound.Operand))
		}
	}
	return ""
}

func (c *Context) within(v Value, bound Bound) bool {
	order, comparable := c.Order(v, bound.Operand)
	switch {
	case bound.Op == "!=":
		return !c.Equal(v, bound.Operand)
	case !comparable: // it bounds another member of a union
		return true
	case bound.Pattern != nil:
		return c.Matches(v, bound.Pattern) == (bound.Op == "=~")
	case order == 0:
		return strings.HasSuffix(bound.Op, "=")
	}
	return (order < 0) == (bound.Op[0] == '<')
}
