package catalog

import (
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

var formPhrases = map[Form]string{
	Secret: `a secret`, Setting: "a string or {env}", Private: "a string, {env} or a secret", Duration: "a duration",
	Size: "a size", Expr: "an expression", Template: "a template", Path: "a path", Regex: "a regular expression",
	Value: "any value", Format: "a format", Steps: "a list of steps", Joining: `"stack_traces" or a struct`,
}

// Describe names the type for a sentence, such as "a list of which each is a path".
func (t *Type) Describe() string {
	switch {
	case formPhrases[t.Form] != "":
		return formPhrases[t.Form]
	case t.Enum != nil:
		return "one of " + strings.Join(t.Enum, ", ")
	case t.Lone:
		return t.Element.Describe() + ", or a list of them"
	case t.Element != nil && t.Rest != nil:
		return "a list or a map"
	case t.Element != nil && t.Keys != nil:
		return "a list or a struct"
	case t.Element != nil:
		return "a list (each " + t.Element.Describe() + ")"
	case t.Rest != nil && t.Keys == nil:
		return "a map (each " + t.Rest.Describe() + ")"
	case t.Kinds == model.Record:
		return "a struct"
	case t.Kinds == model.Any:
		return "any value"
	case t.Kinds&model.Null != 0:
		return types.Describe(t.Kinds) + " or null"
	}
	return types.Describe(t.Kinds)
}

// Choices gives the strings of Enum.
func (t *Type) Choices() []string {
	choices := make([]string, len(t.Enum))
	for i, value := range t.Enum {
		choices[i], _ = types.Unquote(value)
	}
	return choices
}
