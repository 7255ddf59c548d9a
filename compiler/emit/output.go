package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// effect writes a statement that hands the event to the runtime.
func (s *scope) effect(b *block, effect *ir.Effect) {
	args := s.values(effect.Args)
	switch op := effect.Op.(type) {
	case plan.Do:
		s.step(b, op.Step, effect.Args, args)
	case plan.Send:
		b.add(s.send(op.Target))
	case plan.Route:
		b.add(jen.Id(s.outlet(op.Stage, onWorker("Router", s.member(op.Stage)))).Dot("Send").Call(jen.Id("e"), args[0]))
	case plan.Publish:
		s.publish(b, op, args)
	case plan.Fold:
		s.fold(b, op.Summary, args)
	case plan.Fork:
		s.fork(b, effect.Function, args)
	case *plan.Join:
		if s.joins[effect.Function] == "" {
			s.joins[effect.Function] = s.keep(s.closure(effect.Function, effect.Function.Params, "after"), "after branches")
		}
		b.add(jen.Id(s.joins[effect.Function]).Call(append([]jen.Code{jen.Id("e")}, args...)...))
	case plan.Next:
		b.add(jen.Id("next").Call(jen.Id("e")))
	}
}

// fork runs a function on a copy of the event. args are the locals that it reads.
func (s *scope) fork(b *block, f *ir.Function, args []jen.Code) {
	branch := s.closure(f, f.Params, "fork")
	if len(args) == 0 {
		b.add(jen.Id(s.keep(jen.Qual(flowPackage, "Fork").Call(branch), "fork")).Call(jen.Id("e")))
		return
	}
	copied := s.keep(jen.New(jen.Qual(eventPackage, "Event")), "copied")
	b.add(jen.Op("*").Id(copied).Op("=").Op("*").Id("e"))
	b.add(jen.Id(s.keep(branch, "fork")).Call(append([]jen.Code{jen.Id(copied)}, args...)...))
}

// outlet gives the name of the worker's outlet to a part, and declares it at its first use.
func (s *scope) outlet(target plan.Part, initializer jen.Code) string {
	if s.outlets[target] == "" {
		s.outlets[target] = s.keep(initializer, "to", s.members[target])
	}
	return s.outlets[target]
}

func (s *scope) send(target plan.Part) *jen.Statement {
	member := s.member(target)
	if _, isSink := target.(*plan.Sink); isSink && s.ownConnections {
		member.Dot("Connection").Call()
	}
	return jen.Id(s.outlet(target, onWorker("Outlet", member))).Dot("Send").Call(jen.Id("e"))
}

func (s *scope) publish(b *block, op plan.Publish, args []jen.Code) {
	step := op.Step
	guarded := func(guard model.Guard) jen.Code {
		send := s.send(op.Topics[guard.Topic])
		if guard.Shape == nil {
			return send
		}
		return jen.If(onWorker("Admits", jen.Id("e"), jen.Lit(guard.Topic), s.eventType(op.Topics[guard.Topic].Topic, guard.Shape))).Block(send)
	}
	if !step.Topic.HasExpr() {
		b.add(guarded(step.Targets[0]))
		return
	}

	var parts, cases []jen.Code
	for _, part := range step.Topic.Parts {
		if part.Expr != nil {
			parts = append(parts, args[0])
			args = args[1:]
		} else {
			parts = append(parts, jen.Qual(valuePackage, "String").Call(jen.Lit(part.Text)))
		}
	}
	for _, guard := range step.Targets {
		cases = append(cases, jen.Case(jen.Lit(guard.Topic)).Block(guarded(guard)))
	}
	var otherwise jen.Code
	switch {
	case step.Fallback != nil:
		otherwise = guarded(*step.Fallback)
	case step.Otherwise != nil:
		otherwise = jen.Id(s.keep(jen.Id("w").Dot("Component").Dot("Counter").Call(jen.Lit("discarded_events")), "discarded")).Dot("Add").Call(jen.Lit(1))
	default:
		otherwise = onWorker("Reject", jen.Id("e"), jen.Lit(at(step.Pos)+": no declared topic has the event's name"))
	}
	b.add(jen.Switch(s.call("Spell", parts...)).Block(append(cases, jen.Default().Block(otherwise))...))
}

// fold adds the event to a summary. args has the values of by, then one for each aggregate, and then the time, if any.
func (s *scope) fold(b *block, summary *plan.Summary, args []jen.Code) {
	step := summary.Step
	by := args[:len(step.By)]
	args = args[len(step.By):]
	var aggregated []jen.Code
	for i, aggregate := range step.Aggregates {
		aggregated = append(aggregated, s.ranked(args[i], aggregate.Value.Root.(model.Call).Order))
	}
	groups := s.keep(s.member(summary).Dot("Folder").Call(jen.Id("w")), "groups")
	method := "Add"
	arguments := []jen.Code{jen.Id("e")}
	if step.Time != nil {
		method = "AddAt"
		arguments = append(arguments, args[len(args)-1])
	}
	arguments = append(arguments, jen.Line().Index().Add(valueType()).Values(by...), jen.Line().Index().Add(valueType()).Values(aggregated...))
	b.add(jen.Id(groups).Dot(method).Call(arguments...))
	s.reading.counts = true
}
