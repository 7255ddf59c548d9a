package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// worker writes a function that makes one worker's Step: first what the worker keeps between events,
// then the steps fused into one closure.
type worker struct {
	*scope
	ownConnections bool
	locals         names
	setup          []jen.Code
	outlets        map[plan.Part]string
	joins          map[*plan.Join]string
}

func (g *generator) newWorker() *worker {
	return &worker{scope: g.newScope(), locals: localNames(), outlets: map[plan.Part]string{}, joins: map[*plan.Join]string{}}
}

func workerParam() jen.Code { return jen.Id("w").Op("*").Qual(flowPackage, "Worker") }

func onWorker(method string, args ...jen.Code) *jen.Statement {
	return jen.Id("w").Dot(method).Call(args...)
}

// stage declares a stage's method, and gives it as a flow.Steps.
func (g *generator) stage(stage *plan.Stage) jen.Code {
	suffix := map[plan.Mode]string{plan.Serial: "serial", plan.Parallel: "parallel", plan.Keyed: "parallel"}[stage.Mode]
	name := g.global("pipeline", stage.Pipeline.Name, suffix)
	k := g.newWorker()
	k.ownConnections = stage.OwnConnections
	g.functions = append(g.functions, comment("%s runs steps of pipelines.%s (%s).", name, stage.Pipeline.Name, at(stage.Pipeline.Pos)).Line().
		Func().Params(jen.Id("p").Op("*").Id("components")).Id(name).Params(workerParam()).Qual(flowPackage, "Step").Add(k.body(stage.Ops)))
	return jen.Id("p").Dot(name)
}

// parser declares a parser's function once, and gives it.
func (g *generator) parser(parser *model.Parser) jen.Code {
	if g.parserNames[parser] == "" {
		name := g.global("parse", parser.Name)
		g.parserNames[parser] = name
		g.functions = append(g.functions, comment("%s runs the steps of parsers.%s (%s).", name, parser.Name, at(parser.Pos)).Line().
			Func().Id(name).Params(workerParam(), jen.Id("next").Qual(flowPackage, "Step")).Qual(flowPackage, "Step").
			Add(g.newWorker().body(plan.Parser(parser))))
		g.parserReads[parser] = g.reading
	}
	g.reading.add(g.parserReads[parser])
	return jen.Id(g.parserNames[parser])
}

func (k *worker) body(ops []plan.Op) jen.Code {
	step := k.closure(ops)
	if k.usesContext {
		k.setup = append([]jen.Code{jen.Id("c").Op(":=").Op("&").Id("w").Dot("Context")}, k.setup...)
	}
	return jen.Block(append(k.setup, jen.Return(step))...)
}

func (k *worker) closure(ops []plan.Op) jen.Code {
	return jen.Func().Params(eventParam()).Block(k.ops(ops, jen.Return(), true)...)
}

// local gives a variable name that hides none of the package's.
func (k *worker) local(words ...string) string {
	for {
		if name := k.locals.fresh(words...); k.names[name] == 0 {
			k.usedLocals[name] = true
			return name
		}
	}
}

// keep declares something that the worker keeps between events.
func (k *worker) keep(initializer jen.Code, words ...string) string {
	name := k.local(words...)
	k.setup = append(k.setup, jen.Id(name).Op(":=").Add(initializer))
	return name
}

// block is statements being written. leave is the statement that is done with the event in hand.
type block struct {
	statements []jen.Code
	leave      jen.Code
}

func (b *block) add(statements ...jen.Code) { b.statements = append(b.statements, statements...) }

// heading starts a step's code with its place in the spec.
func (b *block) heading(pos diag.Pos, text string) {
	if len(b.statements) > 0 {
		b.add(jen.Line().Add(comment("%s: %s", at(pos), text)))
	} else {
		b.add(comment("%s: %s", at(pos), text))
	}
}

// ops gives the statements for ops. last says that no code follows them in their function or loop.
func (k *worker) ops(ops []plan.Op, leave jen.Code, last bool) []jen.Code {
	b := &block{leave: leave}
	for i, op := range ops {
		switch op := op.(type) {
		case plan.Do:
			if unroll, ok := op.Step.(*model.Unroll); ok {
				k.unroll(b, unroll, ops[i+1:])
				return finish(b, ops, last)
			}
			k.step(b, op.Step)
		case plan.Branch:
			k.branch(b, op, last && i == len(ops)-1)
			if plan.Ends(ops[:i+1]) {
				return b.statements
			}
		case plan.Fork:
			b.heading(op.Step.Pos, "fork")
			b.add(jen.Id(k.keep(jen.Qual(flowPackage, "Fork").Call(k.closure(op.Ops)), "fork")).Call(jen.Id("e")))
		default:
			k.output(b, op)
		}
	}
	return finish(b, ops, last)
}

func finish(b *block, ops []plan.Op, last bool) []jen.Code {
	if !last && plan.Ends(ops) {
		b.add(b.leave)
	}
	return b.statements
}

func (k *worker) branch(b *block, op plan.Branch, last bool) {
	b.heading(op.Step.Pos, "if "+op.Step.Condition.Source.Value)
	test := k.evaluateCondition(b, op.Step.Condition)
	then, otherwise := k.ops(op.Then, b.leave, last), k.ops(op.Else, b.leave, last)
	switch {
	case len(otherwise) == 0:
		b.add(jen.If(test.code).Block(then...))
	case len(then) == 0:
		b.add(jen.If(test.not().code).Block(otherwise...))
	default:
		b.add(jen.If(test.code).Block(then...).Else().Block(otherwise...))
	}
}

func (k *worker) unroll(b *block, step *model.Unroll, rest []plan.Op) {
	b.heading(step.Pos, "unroll "+step.Path.Source.Value)
	name := k.local("elements")
	b.add(jen.Id(name).Op(":=").Add(onWorker("Unroll", jen.Id("e"), k.field(step.Path.Path))),
		jen.For(jen.Id(name).Dot("Next").Call()).Block(k.ops(rest, jen.Continue(), true)...))
}

// evaluate gives an expression's value, through a variable if it can fail or must be read before an edit.
func (k *worker) evaluate(b *block, expr *model.Expr, beforeEdit bool, words ...string) jen.Code {
	code := k.valueOf(expr)
	if _, isConstant := expr.Root.(model.Const); !k.canFail && (isConstant || !beforeEdit) {
		return code
	}
	return k.bind(b, code, words...)
}

func (k *worker) evaluateCondition(b *block, expr *model.Expr) condition {
	test := k.conditionOf(expr)
	if k.canFail {
		return condition{code: k.bind(b, test.code, "holds")}
	}
	return test
}

// bind puts code in a variable, and handles its failure.
func (k *worker) bind(b *block, code jen.Code, words ...string) *jen.Statement {
	name := k.local(words...)
	b.add(jen.Id(name).Op(":=").Add(code))
	k.handleFailure(b)
	return jen.Id(name)
}

func (k *worker) handleFailure(b *block) {
	if k.canFail {
		b.add(jen.If(onWorker("Failed", jen.Id("e"), jen.Lit(at(k.pos)))).Block(b.leave))
	}
	k.canFail = false
}
