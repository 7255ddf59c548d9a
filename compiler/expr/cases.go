package expr

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// Arm is what is known in one case of a switch.
type Arm struct {
	Scope Scope
	// Mistake, if not nil, says that the case cannot occur here. Another use of a shared step may still need it.
	Mistake *diag.Diagnostic
}

// Switch checks the subject of a switch. It gives an Arm for each case, and the scope of the else.
func (c Checker) Switch(step *model.Switch, scope Scope) (arms []Arm, otherwise Scope) {
	subject := c.run(step.Subject, scope, false, func(t *typer, v *value) { t.expect(*v, types.Scalar, "switch") })
	var taken []string
	for _, each := range step.Cases {
		literals := literalsOf(each.Key.Value)
		taken = append(taken, literals...)
		arm := Arm{Scope: scope.narrowed(subject.node, func(typ *types.Type) *types.Type { return typ.Among(literals) })}
		if !isConstant(subject) && subject.typ != types.Unknown && subject.typ.May(notNull) {
			arm.Mistake = impossibleCase(step.Subject.Source.Value, subject.typ, each.Key)
		}
		if arm.Mistake != nil {
			arm.Scope = scope
		}
		arms = append(arms, arm)
	}
	return arms, scope.narrowed(subject.node, func(typ *types.Type) *types.Type { return typ.Except(taken) })
}

// literalsOf gives, as JSON, the values whose text is a key.
func literalsOf(key string) []string {
	literals := []string{types.Quote(key)}
	isSpelt := json.Valid([]byte(key)) && key == strings.TrimSpace(key)
	if isSpelt && types.Constant(key).May(model.Number|model.Bool) {
		literals = append(literals, key)
	}
	return literals
}

func impossibleCase(subject string, typ *types.Type, key model.Text) *diag.Diagnostic {
	isPossible := false
	for _, literal := range literalsOf(key.Value) {
		_, isOutside := typ.Outside(literal)
		_, breaksBound := typ.BoundBrokenBy(literal)
		isPossible = isPossible || typ.Allows(literal) && !isOutside && !breaksBound
	}
	recased := recase(key.Value, typ.Meaning)
	if isPossible && recased == key.Value {
		return nil
	}
	mistake := &diag.Diagnostic{
		Severity: diag.Error, Code: diag.NeverMatches, Pos: key.Pos,
		Message: fmt.Sprintf("%s is never %q", subject, key.Value), Help: fmt.Sprintf("it is %s; remove this case", typ),
	}
	var texts []string
	for literal := range typ.Values() {
		text, isText := types.Unquote(literal)
		if !isText {
			text = literal
		}
		texts = append(texts, text)
	}
	if recased != key.Value {
		texts = []string{recased}
	}
	nearest, isNear := diag.Nearest(key.Value, texts)
	if isNear {
		mistake.Help = fmt.Sprintf("did you mean %q?", nearest)
	}
	isWrittenPlainly := key.Pos.Length == len(key.Value) || key.Pos.Length == len(types.Quote(key.Value))
	if isNear && isWrittenPlainly && diag.IsTypo(key.Value, nearest) {
		mistake.Fix = diag.Replacing(key.Pos, types.Quote(nearest))
	}
	return mistake
}

// recase gives text as a function with this meaning would leave it.
func recase(text string, meaning types.Meaning) string {
	switch meaning {
	case types.LowerCase:
		return strings.ToLower(text)
	case types.UpperCase:
		return strings.ToUpper(text)
	default:
		return text
	}
}
