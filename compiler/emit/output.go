package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// output writes an op that takes the event out of the code in hand.
func (k *worker) output(b *block, op plan.Op) {
	switch op := op.(type) {
	case plan.Send:
		b.add(k.send(op.Target))
	case plan.Route:
		b.heading(op.Key.Source.Pos, "route_by "+op.Key.Source.Value)
		key := k.evaluate(b, op.Key, false, "key")
		b.add(jen.Id(k.outlet(op.Stage, onWorker("Router", k.member(op.Stage)))).Dot("Send").Call(jen.Id("e"), key))
	case plan.Publish:
		k.publish(b, op)
	case plan.Fold:
		k.fold(b, op.Summary)
	case *plan.Join:
		if k.joins[op] == "" {
			k.joins[op] = k.keep(k.closure(op.Ops), "after if")
		}
		b.add(jen.Id(k.joins[op]).Call(jen.Id("e")))
	case plan.Next:
		b.add(jen.Id("next").Call(jen.Id("e")))
	}
}

func (k *worker) outlet(target plan.Part, initializer jen.Code) string {
	if k.outlets[target] == "" {
		k.outlets[target] = k.keep(initializer, "to", k.members[target])
	}
	return k.outlets[target]
}

func (k *worker) send(target plan.Part) *jen.Statement {
	member := k.member(target)
	if _, isSink := target.(*plan.Sink); isSink && k.ownConnections {
		member.Dot("Connection").Call()
	}
	return jen.Id(k.outlet(target, onWorker("Outlet", member))).Dot("Send").Call(jen.Id("e"))
}

func (k *worker) publish(b *block, op plan.Publish) {
	step := op.Step
	b.heading(step.Pos, "publish "+step.Topic.Source.Value)
	guarded := func(guard model.Guard) jen.Code {
		send := k.send(op.Topics[guard.Topic])
		if guard.Shape == nil {
			return send
		}
		return jen.If(onWorker("Admits", jen.Id("e"), jen.Lit(guard.Topic), k.eventType(op.Topics[guard.Topic].Topic, guard.Shape))).Block(send)
	}
	if !step.Topic.HasExpr() {
		b.add(guarded(step.Targets[0]))
		return
	}

	var parts, cases []jen.Code
	for _, part := range step.Topic.Parts {
		if part.Expr != nil {
			parts = append(parts, k.evaluate(b, part.Expr, false, "part"))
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
		otherwise = jen.Id(k.keep(jen.Id("w").Dot("Component").Dot("Counter").Call(jen.Lit("discarded_events")), "discarded")).Dot("Add").Call(jen.Lit(1))
	default:
		otherwise = onWorker("Reject", jen.Id("e"), jen.Lit(at(step.Pos)+": no declared topic has the event's name"))
	}
	b.add(jen.Switch(k.call("Spell", parts...)).Block(append(cases, jen.Default().Block(otherwise))...))
}

func (k *worker) fold(b *block, summary *plan.Summary) {
	b.heading(summary.Step.Pos, "summarize")
	var by, args []jen.Code
	for _, path := range summary.Step.By {
		by = append(by, k.read(path.Path))
	}
	for _, aggregate := range summary.Step.Aggregates {
		argument := &model.Expr{Source: aggregate.Value.Source, Root: model.Const{JSON: "null"}}
		call := aggregate.Value.Root.(model.Call)
		if len(call.Args) > 0 {
			argument.Root = call.Args[0]
		}
		args = append(args, k.ranked(k.evaluate(b, argument, false, aggregate.Target.Source.Value), call.Order))
	}
	groups := k.keep(k.member(summary).Dot("Folder").Call(jen.Id("w")), "groups")
	method, arguments := "Add", []jen.Code{jen.Id("e")}
	if when := summary.Step.Time; when != nil {
		method = "AddAt"
		arguments = append(arguments, k.evaluate(b, when, false, "when"))
	}
	arguments = append(arguments, jen.Line().Index().Add(valueType()).Values(by...), jen.Line().Index().Add(valueType()).Values(args...))
	b.add(jen.Id(groups).Dot(method).Call(arguments...))
	k.reading.counts = true
}
