package check

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
)

func (t *typer) ifStep(step *model.If, s stream) *stream {
	whenTrue, whenFalse := t.Condition(step.Condition, s.Scope)
	return t.branches(step, s, []expr.Scope{whenTrue, whenFalse})
}

func (t *typer) switchStep(step *model.Switch, s stream) *stream {
	arms, otherwise := t.Switch(step, s.Scope)
	var scopes []expr.Scope
	for i, arm := range arms {
		scopes = append(scopes, arm.Scope)
		switch {
		case t.isDryRun:
		case arm.Mistake != nil:
			t.idleCases = append(t.idleCases, *arm.Mistake)
		default:
			t.usefulCases[expr.Place(step.Cases[i].Key.Pos)] = true
		}
	}
	return t.branches(step, s, append(scopes, otherwise))
}

// reportIdleCases reports the cases that cannot occur in any use of their switch.
func (c *checker) reportIdleCases() {
	for _, mistake := range c.idleCases {
		if !c.usefulCases[expr.Place(mistake.Pos)] || mistake.Pos.Owner != (diag.Owner{}) {
			*c.Diags = append(*c.Diags, mistake)
		}
	}
}

// branches types each branch of a step in its scope, and gives what leaves them.
func (t *typer) branches(step model.Step, s stream, scopes []expr.Scope) *stream {
	var leaving []stream
	var inner []expr.Scope
	for i, steps := range model.Nested(step) {
		start := s
		start.Scope = scopes[i]
		end := t.steps(steps, &start)
		if end != nil {
			leaving = append(leaving, *end)
			inner = append(inner, end.Scope)
		}
		if end != nil && len(leaving) == 1 {
			s.Scope = scopes[i] // if no other branch goes on, what this one knows of the locals still holds
		}
	}
	if leaving == nil {
		return nil
	}
	after := leaving[0]
	if len(leaving) > 1 {
		s.Scope = expr.JoinLocals(scopes...)
		after = join(leaving)
		after.workers = s.workers
		after.partitionings = s.partitionings
		after = after.after(changesOf(step))
	}
	after.Scope = after.WithLocalsOf(s.Scope, expr.EndsWithBranch, inner...)
	return &after
}
