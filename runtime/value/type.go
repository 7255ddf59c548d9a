package value

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/pattern"
)

// Type is the part of a topic's #event that is checked at run time. A value fits if it keeps to every
// member. A null is tested against Kinds alone.
type Type struct {
	Kinds Kind
	// Whole restricts numbers to integers.
	Whole bool
	// Ref, if set, takes the place of all the members below. It lets types be shared, and contain themselves.
	Ref *Type

	// Enum, if not empty, lists the scalars that fit.
	Enum   []Value
	Bounds []Bound
	// Sizes bound the number of a string's characters, a list's elements or a record's fields.
	Sizes []Bound
	Forms []Form

	// Leading has the types of a list's first elements, and Element that of the others.
	Leading []Type
	Element *Type

	Fields []FieldType
	// Rest and Patterns are for the fields that are neither in Fields nor in Proved. Proved names the declared fields
	// that the compiler has shown to fit, and that need no test.
	Rest       *Type
	Patterns   []PatternType
	Proved     []string
	Conditions []Condition

	// Choices has groups of types. The value must fit at least one type of each group.
	Choices [][]Type
}

// FieldType is a declared field. An optional one may be absent or null. Any other must be present.
type FieldType struct {
	Name     string
	Optional bool
	Type     Type
}

// PatternType is the type of the fields whose names fit Key.
type PatternType struct {
	Key, Type Type
}

// Condition says that a record which fits If must fit Then.
type Condition struct {
	If, Then Type
}

// Bound is a constraint such as >=0. Pattern is the compiled Operand of =~ and !~.
type Bound struct {
	Op      string
	Operand Value
	Pattern *pattern.Pattern
}

// Violation says how a record breaks the type, without quoting it; "" if it fits. field finds its fields.
func (c *Context) Violation(record Value, t *Type, field func(name string) Value) string {
	if c.fits(record, t, field, nil) {
		return ""
	}
	// Building the message allocates, so only a second pass over a record that does not fit builds it.
	var why violation
	c.fits(record, t, field, &why)
	if why.path == "" {
		return "the event " + why.problem
	}
	return strings.TrimPrefix(why.path, ".") + " " + why.problem
}

// violation collects why a value does not fit. Its methods do nothing on nil. They always give false, so that a test
// can note its reason and return in one statement.
type violation struct{ path, problem string }

func (why *violation) is(words ...string) bool {
	if why != nil {
		why.problem = strings.Join(words, "")
	}
	return false
}

// under prepends a field's name or a list's index to the path, as the test returns from that part to its parent.
func (why *violation) under(words ...string) bool {
	if why != nil {
		why.path = strings.Join(words, "") + why.path
	}
	return false
}

// fits tests a value. If find is not nil, it is a faster way to a record's fields.
func (c *Context) fits(v Value, t *Type, find func(name string) Value, why *violation) bool {
	kind := v.Kind()
	switch {
	case kind&t.Kinds == 0:
		return why.is("must not be ", kind.String())
	case kind == KindNull:
		return true
	case t.Ref != nil:
		return c.fits(v, t.Ref, find, why)
	}
	if t.Sizes != nil && !c.sizeFits(v, t, why) {
		return false
	}
	var fits bool
	switch kind {
	case KindList:
		fits = c.listFits(v, t, why)
	case KindRecord:
		fits = c.recordFits(v, t, find, why)
	default:
		fits = c.scalarFits(v, t, why)
	}
	if !fits || len(t.Forms)+len(t.Choices) == 0 {
		return fits
	}
	return c.formsFit(v, t, why) && c.choicesFit(v, t, find, why)
}

func (c *Context) listFits(list Value, t *Type, why *violation) bool {
	if t.Element == nil && t.Leading == nil {
		return true
	}
	i := 0
	for element := range list.Elements() {
		switch {
		case i < len(t.Leading) && !c.fits(element, &t.Leading[i], nil, why):
			return why != nil && why.under("[", strconv.Itoa(i), "]")
		case i >= len(t.Leading) && t.Element != nil && !c.fits(element, t.Element, nil, why):
			return why.under("[*]")
		}
		i++
	}
	return true
}

func (c *Context) recordFits(record Value, t *Type, find func(name string) Value, why *violation) bool {
	for i := range t.Fields {
		field := &t.Fields[i]
		var v Value
		if find != nil {
			v = find(field.Name)
		} else {
			v = record.Field(field.Name)
		}
		switch {
		case field.Optional && v.IsNull():
		case !v.Exists():
			why.is("is missing")
			return why.under(".", field.Name)
		case !c.fits(v, &field.Type, nil, why):
			return why.under(".", field.Name)
		}
	}
	for i := range t.Conditions {
		condition := &t.Conditions[i]
		applies := c.fits(record, &condition.If, find, nil)
		if applies && !c.fits(record, &condition.Then, find, why) {
			return false
		}
	}
	return t.Rest == nil && t.Patterns == nil || c.undeclaredFit(record, t, why)
}

// undeclaredFit tests the fields that the type does not name. Their names are data, so a path shows * for them.
func (c *Context) undeclaredFit(record Value, t *Type, why *violation) bool {
	for quoted, member := range lex.Members(record.text) {
		if t.declares(lex.KeyText(quoted)) {
			continue
		}
		if t.Rest != nil && !c.fits(JSON(member), t.Rest, nil, why) {
			return why.under(".*")
		}
		for i := range t.Patterns {
			each := &t.Patterns[i]
			if c.fits(JSON(quoted), &each.Key, nil, nil) && !c.fits(JSON(member), &each.Type, nil, why) {
				return why != nil && why.under(".", c.keyText(&each.Key))
			}
		}
	}
	return true
}

// keyText names the fields that a pattern matches, by its first bound.
func (c *Context) keyText(key *Type) string {
	if len(key.Bounds) == 0 {
		return "*"
	}
	return "[" + key.Bounds[0].Op + c.Encode(key.Bounds[0].Operand) + "]"
}

func (t *Type) declares(name string) bool {
	for i := range t.Fields {
		if t.Fields[i].Name == name {
			return true
		}
	}
	return slices.Contains(t.Proved, name)
}

func (c *Context) scalarFits(v Value, t *Type, why *violation) bool {
	if t.Whole {
		n, isNumber := v.Number()
		if isNumber && !n.IsInteger() {
			return why.is("must be a whole number")
		}
	}
	if len(t.Enum) > 0 && c.Rank(v, t.Enum).IsNull() {
		return why != nil && why.is("is not one of ", c.Encode(c.List(t.Enum...)))
	}
	for _, bound := range t.Bounds {
		if !c.within(v, bound) {
			return why != nil && why.is("must be ", bound.Op, c.Encode(bound.Operand))
		}
	}
	return true
}

func (c *Context) sizeFits(v Value, t *Type, why *violation) bool {
	size := v.Count()
	text, isText := c.Text(v)
	if isText {
		size = utf8.RuneCountInString(text)
	}
	for _, bound := range t.Sizes {
		if !c.within(Int(int64(size)), bound) {
			return why != nil && why.is("must have a length ", bound.Op, c.Encode(bound.Operand))
		}
	}
	return true
}

func (c *Context) formsFit(v Value, t *Type, why *violation) bool {
	for _, form := range t.Forms {
		if !form.Test(c, v) {
			return why.is("does not satisfy ", form.Name)
		}
	}
	return true
}

func (c *Context) choicesFit(v Value, t *Type, find func(name string) Value, why *violation) bool {
	for _, group := range t.Choices {
		if !c.oneFits(v, group, find) {
			return why != nil && c.explainChoices(v, group, find, why)
		}
	}
	return true
}

func (c *Context) oneFits(v Value, choices []Type, find func(name string) Value) bool {
	for i := range choices {
		if c.fits(v, &choices[i], find, nil) {
			return true
		}
	}
	return false
}

// explainChoices says why a value fits none of the choices of its own kind, and gives false.
func (c *Context) explainChoices(v Value, choices []Type, find func(name string) Value, why *violation) bool {
	const mostShown = 4
	var reasons []string
	for i := range choices {
		if choices[i].Kinds&v.Kind() == 0 {
			continue
		}
		if len(reasons) == mostShown {
			reasons = append(reasons, "…")
			break
		}
		*why = violation{}
		c.fits(v, &choices[i], find, why)
		reasons = append(reasons, strings.TrimLeft(why.path+" "+why.problem, ". "))
	}
	if len(reasons) != 1 {
		*why = violation{problem: "fits none of its choices: " + strings.Join(reasons, ", or ")}
	}
	return false
}

// within reports whether v keeps to a bound.
func (c *Context) within(v Value, bound Bound) bool {
	order, comparable := c.Order(v, bound.Operand)
	switch {
	case bound.Op == "!=":
		return !c.Equal(v, bound.Operand)
	case !comparable: // the bound is for another kind, as >0 in `string | >0` is for a string
		return true
	case bound.Pattern != nil:
		return c.Matches(v, bound.Pattern) == (bound.Op == "=~")
	case order == 0:
		return strings.HasSuffix(bound.Op, "=")
	}
	return (order < 0) == (bound.Op[0] == '<')
}
