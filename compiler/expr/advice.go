package expr

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// advice is what to do about a mistake.
type advice struct {
	// help describes the changes. It is shown only if they are found to mend the mistake, or if there are none.
	help    string
	changes []model.Change
	// more is further help, which is shown whether or not the changes work.
	more string
}

// mostTrials bounds the fixes that are tried out on one expression, since each trial checks all of it again.
const mostTrials = 16

// advise gives a mistake its help and its fix.
func (t *typer) advise(mistake *diag.Diagnostic, a advice) {
	switch {
	case a.changes == nil:
	case t.mends(a.changes):
		mistake.Fix = t.Fix(a.changes...)
	default:
		a.help = ""
	}
	mistake.Help = strings.Trim(a.help+"\n"+a.more, "\n")
}

// mends reports whether the expression parses with some changes, and has no finding where they are.
func (t *typer) mends(changes []model.Change) bool {
	if t.recheck == nil || t.trials == mostTrials {
		return false
	}
	t.trials++
	mended := t.Changed(changes...)
	start := changes[0].Start
	end := changes[len(changes)-1].End + len(mended) - len(t.Value)
	findings, parses := t.recheck(mended)
	return parses && !slices.ContainsFunc(findings, func(d diag.Diagnostic) bool {
		return d.Pos.Column <= end && start <= d.Pos.Column+d.Pos.Length
	})
}

// replace gives the change that puts text in place of a part of the expression.
func (t *typer) replace(at span, text string) []model.Change {
	at = t.balanced(at)
	return []model.Change{{Start: at.start, End: at.end, Text: text}}
}

// correct gives the change that puts spelling in place of a name, but only if the name is an evident typo of nearest.
func (t *typer) correct(at span, name, nearest, spelling string) []model.Change {
	if !diag.IsTypo(name, nearest) {
		return nil
	}
	return t.replace(at, spelling)
}

// wrap gives the changes that put text before and after a part of the expression.
func (t *typer) wrap(at span, before, after string) []model.Change {
	at = t.balanced(at)
	return []model.Change{{Start: at.start, End: at.start, Text: before}, {Start: at.end, End: at.end, Text: after}}
}

// writing gives the advice "write …", which shows a part of the expression as it is after some changes inside it.
func (t *typer) writing(part span, changes []model.Change) advice {
	part = t.balanced(part)
	changed := t.Changed(changes...)
	return advice{help: "write " + strings.TrimSpace(changed[part.start:part.end+len(changed)-len(t.Value)]), changes: changes}
}

// saying puts the purpose of a change before its help, as in "for a default, write x ?? y".
func (a advice) saying(intention string) advice {
	a.help = intention + ", " + a.help
	return a
}

// or adds help that is shown whether or not the changes work.
func (a advice) or(more string) advice {
	a.more = more
	return a
}

// quote writes text as a string of an expression.
func quote(text string) string {
	if strings.ContainsAny(text, "'\\\n\t") {
		return types.Quote(text)
	}
	return "'" + text + "'"
}

// spell writes a JSON constant as an expression.
func spell(literal string) string {
	text, isText := types.Unquote(literal)
	if isText {
		return quote(text)
	}
	return literal
}

// conversion suggests how to make v one of these kinds.
func (t *typer) conversion(v value, kinds model.Kinds) advice {
	text, isText := v.constantText()
	literal, isConstant := v.constant()
	written := t.text(v.at)
	switch {
	case v.hint.help != "":
		return v.hint
	case isText && json.Valid([]byte(text)) && types.Constant(text).May(kinds&(model.Number|model.Bool)):
		return advice{help: "leave out the quotes: " + text, changes: t.replace(v.at, text)}
	case kinds == model.Bool && v.typ.May(model.String) && !isConstant:
		return advice{help: fmt.Sprintf("compare it with something, such as %[1]s != null; for text such as 'true', write bool(%[1]s)", written)}
	case kinds == model.Bool && !isConstant:
		return advice{help: fmt.Sprintf("compare it with something, such as %s != null", written)}
	case kinds&model.String != 0 && isConstant && v.typ.May(types.Scalar):
		return advice{help: "put it in quotes: " + quote(literal), changes: t.replace(v.at, quote(literal))}
	case kinds&model.String != 0 && v.typ.May(types.Scalar):
		return advice{help: fmt.Sprintf("convert it with string(%s)", written), changes: t.wrap(v.at, "string(", ")")}
	case kinds&model.Number != 0 && v.typ.Meaning == types.Time:
		return advice{help: fmt.Sprintf("for a time as a number, write to_epoch(%s, 's')", written), changes: t.wrap(v.at, "to_epoch(", ", 's')")}
	case kinds&model.Number != 0 && v.typ.May(model.String) && !isConstant:
		// float reads every number, where int would cut off a fraction.
		return advice{help: fmt.Sprintf("convert it with int(%[1]s) or float(%[1]s)", written), changes: t.wrap(v.at, "float(", ")")}
	case kinds&(model.List|model.Record) != 0 && v.typ.May(model.String) && !isConstant:
		return advice{help: fmt.Sprintf("if it holds JSON, write parse_json(%s)", written)}
	}
	return advice{}
}

// NameHelp suggests the nearest of the names that the spec declares under key, or lists them.
func NameHelp(name string, declared []string, key string) string {
	nearest, isNear := diag.Nearest(name, declared)
	switch {
	case isNear:
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(declared) == 0:
		return "declare it under " + key
	}
	return fmt.Sprintf("declare it under %s, or use one of %s", key, types.ShowValues(declared, ", "))
}

// NameFix gives the fix that puts a name in place of a typo of it, or nil.
func NameFix(name model.Text, names []string) diag.Fix {
	nearest, isNear := diag.Nearest(name.Value, names)
	if !isNear || !diag.IsTypo(name.Value, nearest) {
		return nil
	}
	return name.FixTo(nearest)
}

// nearestValue gives the declared value that a constant is most likely a misspelling of. All are JSON text.
func nearestValue(literal string, declared []string) (string, bool) {
	text, _ := types.Unquote(literal)
	texts := make([]string, len(declared))
	for i, value := range declared {
		texts[i], _ = types.Unquote(value)
	}
	nearest, isNear := diag.Nearest(text, texts)
	if !isNear {
		return "", false
	}
	return declared[slices.Index(texts, nearest)], true
}

// EnumHelp suggests the nearest of the declared values, and lists them. All are JSON text.
func EnumHelp(literal string, declared []string) string {
	values := "the values are " + types.ShowValues(declared, ", ")
	nearest, isNear := nearestValue(literal, declared)
	if isNear {
		return fmt.Sprintf("did you mean %s?\n%s", nearest, values)
	}
	return values
}

// enumAdvice is EnumHelp for a constant in the expression.
func (t *typer) enumAdvice(constant value, declared []string) advice {
	literal, _ := constant.constant()
	a := advice{more: EnumHelp(literal, declared)}
	nearest, isNear := nearestValue(literal, declared)
	if isNear && diag.IsTypo(literal, nearest) {
		a.changes = t.replace(constant.at, spell(nearest))
	}
	return a
}
