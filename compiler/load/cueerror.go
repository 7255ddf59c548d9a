package load

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue/errors"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/types"
)

// reportCUE reports CUE's own errors, reworded. An error without a position is put at fallback. If fallback is zero too,
// the spec's text is not at fault, and reportCUE gives false.
func (l *loader) reportCUE(err error, code diag.Code, fallback diag.Pos) bool {
	all := errors.Errors(errors.Sanitize(errors.Promote(err, "")))
	if code == diag.Syntax && len(all) > 1 && !strings.Contains(all[0].Error(), "reference") {
		all = all[:1] // the parser has lost its way after the first
	}
	for _, cause := range all {
		var places []diag.Pos
		for _, pos := range errors.Positions(cause) {
			if pos.IsValid() {
				places = append(places, l.syntax.pos(pos))
			}
		}
		if places == nil && fallback.Line == 0 {
			return false
		}
		if places == nil {
			places = []diag.Pos{fallback}
		}
		d := reword(cause, code, places)
		path := cause.Path()
		if len(path) > 1 {
			name, _ := types.Unquote(path[1])
			d.Pos.Owner = l.generatedComponent(path[0], name)
		}
		if !slices.ContainsFunc(l.diags, func(other diag.Diagnostic) bool { return other.Pos == d.Pos && other.Message == d.Message }) {
			l.diags = append(l.diags, d)
		}
		if strings.Contains(cause.Error(), "disjunction") {
			break // the rest say why each choice failed
		}
	}
	return true
}

func reword(cause errors.Error, code diag.Code, places []diag.Pos) diag.Diagnostic {
	format, args := cause.Msg()
	subject := strings.Join(cause.Path(), ".")
	d := diag.Diagnostic{Severity: diag.Error, Code: code, Pos: places[0], Message: strings.TrimPrefix(cause.Error(), subject+": ")}
	d.Message = insertedSyntax.ReplaceAllString(d.Message, "")
	if subject == "" {
		subject = "the spec"
	}
	switch {
	case strings.HasPrefix(format, "conflicting values") && len(args) >= 2:
		d.Message = fmt.Sprintf("%s is given two different values: %v and %v", subject, brief(args[0]), brief(args[1]))
		d.Help = "CUE merges every mention of a key, and none overrides another: remove one, or make it a default with *value | _"
	case strings.HasPrefix(format, "incompatible list lengths"):
		d.Message = subject + " is given two different lists"
		d.Help = "CUE does not append lists: give each its own name, or write one list"
	case strings.Contains(format, "disjunction"):
		d.Message = subject + " fits none of the choices that the spec allows for it"
		d.Help = "give it one of them"
	case strings.HasPrefix(format, "invalid value") && len(args) >= 2:
		d.Message = fmt.Sprintf("%s is %v, which breaks the spec's own constraint %v", subject, brief(args[0]), brief(args[1]))
	case strings.HasPrefix(format, "field not allowed"):
		d.Message = subject + " is not allowed by one of the spec's own definitions"
		d.Help = "add the key to the definition, or open that with ..."
		if strings.Contains(subject, ".#event.") {
			d.Message = subject + " is not allowed by the definition that it narrows"
			d.Help = "check its spelling; add the key to a definition of your own, or open that with ...\nan OCSF type takes only OCSF's attributes, and others go in unmapped"
		}
	case strings.HasPrefix(format, "field is required"):
		d.Message = subject + " is marked as required with !, and has no value"
	case strings.HasPrefix(format, "reference %q not found"):
		d.Code = diag.Syntax
		d.Pos.Length = len(fmt.Sprint(args[0]))
		d.Message = fmt.Sprintf("nothing in the spec is named %v", args[0])
		d.Help = fmt.Sprintf("to mean the text, put it in quotes: %q", args[0])
		return d
	case strings.Contains(d.Message, "invalid interpolation: non-concrete value"):
		d.Help = "a value in it is not set: give it a default, or pass its @tag with -t name=value"
	case strings.Contains(format, "unknown escape"):
		d.Help = `a backslash stands for itself in a raw string: #"\d+"#`
	case strings.Contains(format, "missing ','"):
		d.Help = "separate the elements with commas, close each bracket, and put a key that is a number in quotes"
	case strings.Contains(d.Message, "illegal character U+201"):
		d.Help = "replace the typographic quotes with plain ones"
	}
	if code == diag.Schema && len(places) > 1 {
		d.Pos = places[len(places)-1]
		d.Notes = []diag.Note{{Pos: places[0], Message: "it conflicts with this"}}
	}
	return d
}

// brief prints a value on one line, cut short if it is long.
func brief[T any](value T) string {
	const longest = 40
	written := insertedSyntax.ReplaceAllString(fmt.Sprint(value), "")
	text := []rune(strings.Join(strings.Fields(written), " "))
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	return string(text)
}
