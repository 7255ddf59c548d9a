package explain

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// steps lists steps, each with the type after it where that differs from the last one shown.
func (p *page) steps(depth int, steps []model.Step, shown *types.Type) {
	for _, step := range steps {
		p.line(depth, "%s", strings.TrimSpace(model.Operator(step)+" "+strings.Join(strings.Fields(operand(step)), " ")))
		for i, nested := range model.Nested(step) {
			choice, isSwitch := step.(*model.Switch)
			if isSwitch && i < len(choice.Cases) {
				p.line(depth, "case %s", quoted(choice.Cases[i].Key))
			} else if nested != nil && (i > 0 || isSwitch) {
				p.line(depth, "else")
			}
			p.steps(depth+1, nested, shown)
		}
		if publish, ok := step.(*model.Publish); ok {
			p.publish(depth+1, publish)
		}
		rules, isSigma := step.(*model.Sigma)
		if isSigma {
			p.sigma(depth+1, rules)
		}
		if after := p.result.After[step]; after != nil && (shown == nil || after.String() != shown.String()) {
			p.event(depth+1, after)
			shown = after
		}
	}
}

func (p *page) publish(depth int, step *model.Publish) {
	topic := func(lead string, guard model.Guard) {
		if guard.Shape == nil && step.Topic.HasExpr() {
			p.line(depth, "%s %q", lead, guard.Topic)
		} else if guard.Shape != nil {
			p.line(depth, "%s %q, after a run-time check for %s", lead, guard.Topic, types.FromShape(guard.Shape, types.Any).Brief())
		}
	}
	for _, guard := range step.Targets {
		topic("to topic", guard)
	}
	if step.Fallback != nil {
		topic("otherwise to topic", *step.Fallback)
	} else if step.Otherwise != nil {
		p.line(depth, "otherwise discard, and count it")
	}
}

// sigma lists the rules that a step has taken.
func (p *page) sigma(depth int, step *model.Sigma) {
	for _, field := range step.Fields {
		p.line(depth, "field %s = %s", field.Name.Value, field.Value.Source.Value)
	}
	for _, rule := range step.Rules.Rules {
		p.line(depth, "rule %q (%s, %s, %s:%d)", rule.Title, cmp.Or(rule.Level, "no level"), cmp.Or(rule.ID, "no id"), rule.Pos.File, rule.Pos.Line)
	}
}

// Subject gives the one expression, path or name that a step is about, as the spec has it. It is empty for a step that
// has no single one, such as set.
func Subject(step model.Step) string {
	switch step := step.(type) {
	case *model.Where:
		return step.Condition.Source.Value
	case *model.If:
		return step.Condition.Source.Value
	case *model.Switch:
		return step.Subject.Source.Value
	case *model.Merge:
		return step.Record.Source.Value
	case *model.Replace:
		return step.Record.Source.Value
	case *model.Unroll:
		return path(step.Path)
	case *model.OCSF:
		return step.Class.Value
	case *model.Publish:
		return step.Topic.Source.Value
	}
	return list(model.SinksOf(step), func(sink model.Text) string { return sink.Value })
}

// operand gives all that follows a step's operator in its line.
func operand(step model.Step) string {
	switch step := step.(type) {
	case *model.From:
		return strconv.Quote(step.Source.Value)
	case *model.Subscribe:
		return list(step.Topics, quoted) + fmt.Sprintf(" (buffer: %s)", step.Buffer)
	case *model.Fail:
		return quoted(step.Reason.Source)
	case *model.Let:
		return list(step.Bindings, func(b *model.Binding) string { return "$" + b.Name.Value + " = " + b.Value.Source.Value })
	case *model.Set:
		return list(step.Fields, assignment)
	case *model.Select:
		return list(step.Fields, assignment) + list(step.Paths, path)
	case *model.OCSF:
		return strings.TrimSuffix(quoted(step.Class)+": "+list(step.Map, assignment), ": ")
	case *model.Sigma:
		return list(step.Globs, quoted)
	case *model.Drop:
		return list(step.Paths, path)
	case *model.Redact:
		return list(step.Patterns, quoted)
	case *model.Rename:
		return list(step.Moves, func(move model.Move) string { return path(move.From) + " to " + path(move.To) })
	case *model.Sample:
		return fmt.Sprint("1 in ", step.Rate) + option(" by ", step.By)
	case *model.Deduplicate:
		return list(step.Keys, func(key *model.Expr) string { return key.Source.Value }) + option(", at the time ", step.Time)
	case *model.Summarize:
		return strings.TrimSuffix(list(step.Aggregates, assignment)+" by "+list(step.By, path), " by ") + option(", at the time ", step.Time)
	case *model.Parallel:
		if step.Jobs == 0 {
			return "on every core" + option(", routed by ", step.RouteBy)
		}
		return fmt.Sprintf("on %d workers", step.Jobs) + option(", routed by ", step.RouteBy)
	case *model.Publish:
		return quoted(step.Topic.Source)
	case *model.To, *model.LoadBalance:
		return list(model.SinksOf(step), quoted)
	}
	return Subject(step)
}

func list[T any](elements []T, text func(T) string) string {
	texts := make([]string, len(elements))
	for i, element := range elements {
		texts[i] = text(element)
	}
	return strings.Join(texts, ", ")
}

func quoted(text model.Text) string { return strconv.Quote(text.Value) }

func path(field model.FieldPath) string { return field.Source.Value }

func assignment(a model.Assignment) string { return path(a.Target) + " = " + a.Value.Source.Value }

func option(lead string, expr *model.Expr) string {
	if expr == nil {
		return ""
	}
	return lead + expr.Source.Value
}
