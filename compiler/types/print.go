package types

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
)

var kindNames = []struct {
	kinds        model.Kinds
	name, phrase string
}{
	{model.Bool, "bool", "a boolean"},
	{model.Number, "number", "a number"},
	{model.Int, "int", "an integer"},
	{model.Float, "float", "a float"},
	{model.String, "string", "a string"},
	{model.List, "list", "a list"},
	{model.Record, "record", "a record"},
}

// Describe names kinds for a sentence, such as "a number or a string". It names null only if it is alone.
func Describe(kinds model.Kinds) string {
	var phrases []string
	for _, kind := range kindNames {
		if kinds&kind.kinds == kind.kinds {
			kinds &^= kind.kinds
			phrases = append(phrases, kind.phrase)
		}
	}
	if phrases == nil {
		return "null"
	}
	return strings.Join(phrases, " or ")
}

// String writes the type much as CUE would, with `name?` for a field that may be absent or null.
func (t *Type) String() string { return t.text(t.Kinds) }

// maxBrief is the most bytes of a type that one line of a message shows.
const maxBrief = 300

// Brief is String, but leaves out the end of a type that is too long to read.
func (t *Type) Brief() string {
	text := t.String()
	if len(text) > maxBrief {
		return strings.ToValidUTF8(text[:maxBrief], "") + "…"
	}
	return text
}

// maxShown bounds the values that one enum prints.
const maxShown = 12

// ShowValues joins values, and leaves out the end of a long list.
func ShowValues(values []string, separator string) string {
	if len(values) > maxShown {
		values = append(values[:maxShown:maxShown], "… "+strconv.Itoa(len(values)-maxShown)+" more")
	}
	return strings.Join(values, separator)
}

func (t *Type) text(kinds model.Kinds) string {
	switch {
	case kinds == 0:
		return "never"
	case kinds|model.Null == model.Any && t.fields == nil:
		return "any"
	}
	var choices []string
	if t.listed&kinds != 0 {
		choices = append(choices, t.valuesText())
		kinds &^= t.listed | model.Bool
	}
	for _, kind := range kindNames {
		if kinds&kind.kinds == kind.kinds {
			kinds &^= kind.kinds
			choices = append(choices, t.kindText(kind.kinds, kind.name))
		}
	}
	if kinds&model.Null != 0 {
		choices = append(choices, "null")
	}
	text := strings.Join(choices, " | ")
	if t.Order != nil {
		text += " @ordered()"
	}
	return text
}

func (t *Type) valuesText() string {
	values := slices.Collect(t.Values())
	slices.SortStableFunc(values, func(a, b string) int { return slices.Index(t.Order, a) - slices.Index(t.Order, b) })
	return ShowValues(values, " | ")
}

func (t *Type) kindText(kind model.Kinds, name string) string {
	switch kind {
	case model.List:
		return "[..." + orAny(t.element).String() + "]"
	case model.Record:
		return "{" + strings.Join(t.FieldTexts(), ", ") + "}"
	}
	switch t.Meaning {
	case Time:
		return "time"
	case Duration:
		return "duration"
	default:
	}
	parts := []string{name}
	for _, bound := range t.bounds {
		parts = append(parts, bound.Op+bound.Operand)
	}
	return strings.Join(parts, " & ")
}

// FieldTexts gives the entries that String writes between a record's braces.
func (t *Type) FieldTexts() []string {
	var entries []string
	rest := orAny(t.rest)
	for name, field := range t.fields.all() {
		if !IsName(name) {
			name = Quote(name)
		}
		switch {
		case field.Gone != nil && rest.Gone == nil:
			entries = append(entries, name+": absent")
		case field.Gone != nil:
		case field.May(model.Null) && field.Kinds != model.Null:
			entries = append(entries, name+"?: "+field.text(field.Kinds&^model.Null))
		default:
			entries = append(entries, name+": "+field.String())
		}
	}
	switch {
	case rest.Kinds == model.Any:
		entries = append(entries, "...")
	case rest.Gone == nil:
		entries = append(entries, "[string]: "+rest.text(rest.Kinds&^model.Null))
	}
	return entries
}

var namePattern = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// IsName reports whether a key needs no quotes.
func IsName(key string) bool { return namePattern.MatchString(key) }

// PathText writes a path as an expression would, without its root.
func PathText(path model.Path) string {
	var text strings.Builder
	for i, segment := range path {
		switch {
		case segment.Kind == model.Every:
			text.WriteString("[*]")
		case segment.Kind == model.Index:
			text.WriteString("[" + strconv.Itoa(segment.Index) + "]")
		case !IsName(segment.Key):
			text.WriteString("[" + Quote(segment.Key) + "]")
		case i > 0:
			text.WriteString("." + segment.Key)
		default:
			text.WriteString(segment.Key)
		}
	}
	return text.String()
}
