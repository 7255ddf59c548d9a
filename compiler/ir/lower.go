package ir

import (
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
	"github.com/pipec-dev/pipec/compiler/types"
)

// lowering turns ops into statements, without simplifying them.
type lowering struct {
	// functions has every Function that has been lowered, including those of forks and joins.
	functions []*Function
	joins     map[*plan.Join]*Function
	// stages has the stages that are already lowered. The stage being lowered can send only to these.
	stages map[*plan.Stage]*Function
	// current is the step being lowered.
	current model.Step
}

// builder is a block being written.
type builder struct {
	*lowering
	frame *frame
	block Block
	depth int
}

func (l *lowering) function(ops []plan.Op, depth int) *Function {
	f := &Function{depth: depth}
	l.functions = append(l.functions, f)
	locals := &frame{defined: map[string]model.Node{}}
	f.Body = l.block(ops, locals, depth)
	locals.resolve(f.Body)
	f.Params = locals.params
	return f
}

func (l *lowering) block(ops []plan.Op, locals *frame, depth int) Block {
	b := &builder{lowering: l, frame: locals, depth: depth}
	for i, op := range ops {
		do, _ := op.(plan.Do)
		if unroll, isUnroll := do.Step.(*model.Unroll); isUnroll {
			b.heading(unroll.Pos, "unroll "+unroll.Path.Source.Value)
			b.add(&Unroll{Path: unroll.Path.Path, Body: l.block(ops[i+1:], locals, depth)})
			break
		}
		rules, isSigma := do.Step.(*model.Sigma)
		if isSigma {
			detect := b.detect(rules)
			detect.Body = l.block(ops[i+1:], locals, depth)
			break
		}
		b.op(op)
	}
	if plan.Ends(ops) && !b.block.leaves() {
		b.add(&Leave{})
	}
	return b.block
}

func (b *builder) add(statements ...Statement) { b.block = append(b.block, statements...) }

func (b *builder) heading(pos diag.Pos, text string) { b.add(&Heading{Pos: pos, Text: text}) }

func (b *builder) op(op plan.Op) {
	switch op := op.(type) {
	case plan.Do:
		b.current = op.Step
		b.step(op)
	case plan.Branch:
		b.current = op.Step
		b.branch(op)
	case plan.Reject:
		b.current = op.Step
		b.reject(op.Step)
	case plan.Fork:
		b.heading(op.Step.Pos, "fork")
		b.call(op, b.function(op.Ops, b.depth))
	case *plan.Join:
		if b.joins[op] == nil {
			b.joins[op] = b.function(op.Ops, b.depth)
		}
		b.call(op, b.joins[op])
	case plan.Send:
		stage, _ := op.Target.(*plan.Stage)
		b.pack(b.stages[stage])
		b.add(&Effect{Op: op})
	case plan.Route:
		b.current = model.At{Pos: op.Key.Source.Pos}
		b.heading(op.Key.Source.Pos, "route_by "+op.Key.Source.Value)
		key := b.let(op.Key.Root, Value, "key") // before pack, so that a read of `this` does not see the locals
		b.check(op.Key, "route_by")
		b.pack(b.stages[op.Stage])
		b.add(&Effect{Op: op, Args: []model.Node{key}})
	case plan.Publish:
		b.current = op.Step
		b.publish(op)
	case plan.Fold:
		b.current = op.Summary.Step
		b.fold(op)
	default:
		b.add(&Effect{Op: op})
	}
}

func (b *builder) call(op plan.Op, f *Function) {
	b.add(&Effect{Op: op, Function: f, Args: argumentsFor(f)})
}

func (b *builder) branch(op plan.Branch) {
	arms := func() (blocks []Block) {
		for _, ops := range op.Arms {
			blocks = append(blocks, b.lowering.block(ops, b.frame, b.depth+1))
		}
		return blocks
	}
	switch step := op.Step.(type) {
	case *model.If:
		b.heading(step.Pos, "if "+step.Condition.Source.Value)
		test := b.condition(step.Condition, "if")
		blocks := arms()
		b.add(&If{Test: test, Then: blocks[0], Else: blocks[1]})
	case *model.Switch:
		b.heading(step.Pos, "switch "+step.Subject.Source.Value)
		choice := &Switch{Subject: b.operand(step.Subject, "switch", "subject")}
		for _, each := range step.Cases {
			choice.Keys = append(choice.Keys, each.Key.Value)
		}
		choice.Arms = arms()
		b.add(choice)
	}
}

func (b *builder) reject(step *model.Fail) {
	b.heading(step.Pos, "fail")
	reject := &Reject{Step: step}
	for _, part := range step.Reason.Parts {
		if part.Expr != nil {
			reject.Parts = append(reject.Parts, b.operand(part.Expr, "fail", "part"))
		} else {
			reject.Parts = append(reject.Parts, model.Const{JSON: types.Quote(part.Text)})
		}
	}
	b.add(reject)
}

// publish adds an Effect with an argument for each expression in the topic's name.
func (b *builder) publish(op plan.Publish) {
	b.heading(op.Step.Pos, "publish "+op.Step.Topic.Source.Value)
	effect := &Effect{Op: op}
	for _, part := range op.Step.Topic.Parts {
		if part.Expr != nil {
			effect.Args = append(effect.Args, b.operand(part.Expr, "publish", "part"))
		}
	}
	b.add(effect)
}

// fold adds the Effect of a summarize. Its arguments are the fields of by, one value for each aggregate, and the time,
// if any.
func (b *builder) fold(op plan.Fold) {
	step := op.Summary.Step
	effect := &Effect{Op: op}
	b.heading(step.Pos, "summarize")
	for _, path := range step.By {
		effect.Args = append(effect.Args, model.Field{Path: path.Path})
	}
	for _, aggregate := range step.Aggregates {
		argument := &model.Expr{Source: aggregate.Value.Source, Root: null}
		if call := aggregate.Value.Root.(model.Call); len(call.Args) > 0 {
			argument.Root = call.Args[0]
		}
		target := aggregate.Target.Source.Value
		effect.Args = append(effect.Args, b.operand(argument, "summarize "+target, target))
	}
	if step.Time != nil {
		effect.Args = append(effect.Args, b.operand(step.Time, "summarize", "when"))
	}
	b.add(effect)
}

var null = model.Const{JSON: "null"}

func (b *builder) step(op plan.Do) {
	switch step := op.Step.(type) {
	case *model.Where:
		b.heading(step.Pos, "where "+step.Condition.Source.Value)
		test := b.condition(step.Condition, "where")
		b.add(&If{Test: model.Unary{Op: "not", X: test}, Then: Block{&Leave{}}})
	case *model.Let:
		b.define(step)
	case *model.Replace:
		b.replace(step)
	case *model.Set:
		b.heading(step.Pos, "set")
		b.add(b.followingTag(step.TagPlace, b.assignments(step.Fields, "set"))...)
	case *model.Select:
		b.heading(step.Pos, "select")
		stores := append(b.assignments(step.Fields, "select"), b.selected(step.Paths)...)
		b.add(&Clear{})
		b.add(stores...)
	case *model.Drop:
		b.heading(step.Pos, "drop")
		b.add(b.followingTag(step.TagPlace, b.dropped(step.Paths))...)
	case *model.Rename:
		b.heading(step.Pos, "rename")
		b.add(b.followingTag(step.TagPlace, b.moves(step.Moves))...)
	case *model.Merge:
		restore := b.savedTag(step.TagPlace)
		b.merge(op, step)
		b.add(restore...)
	case *model.OCSF:
		b.ocsf(step)
	case *model.Sample:
		b.heading(step.Pos, "sample")
		b.add(&Effect{Op: op, Args: b.operands("sample", step.By)})
	case *model.Deduplicate:
		b.heading(step.Pos, "deduplicate")
		b.add(&Effect{Op: op, Args: b.operands("deduplicate", append([]*model.Expr{step.Time}, step.Keys...)...)})
	case *model.Redact:
		b.heading(step.Pos, "redact")
		b.add(&Effect{Op: op, Edits: true})
	case *model.Probe:
		b.add(&Effect{Op: op, Args: b.operands("trace", step.Values...)})
	}
}

// let adds a Local with a node's value, and gives a read of it.
func (b *builder) let(node model.Node, t Type, words ...string) model.Node {
	local := &Local{Words: words, Type: t}
	b.add(&Let{local, node})
	return Ref{Local: local}
}

// check adds a Check if an expression can fail. step says what was being done, for the dead letter's reason.
func (b *builder) check(expr *model.Expr, step string) {
	if canFail(expr.Root) {
		if expr.Calls != nil {
			step += ", which calls " + strings.Join(expr.Calls, ", ")
		}
		b.add(&Check{Pos: expr.Source.Pos, Step: step, Via: b.current.Referrers()})
	}
}

// operand gives an expression's value, through a Local if it can fail.
func (b *builder) operand(expr *model.Expr, step, word string) model.Node {
	if !canFail(expr.Root) {
		return expr.Root
	}
	result := b.let(expr.Root, Value, word)
	b.check(expr, step)
	return result
}

// operands calls operand for each expression that is not nil.
func (b *builder) operands(step string, exprs ...*model.Expr) (nodes []model.Node) {
	for _, expr := range exprs {
		if expr != nil {
			nodes = append(nodes, b.operand(expr, step, "operand"))
		}
	}
	return nodes
}

// condition is like operand, for an expression that is tested.
func (b *builder) condition(expr *model.Expr, step string) model.Node {
	if !canFail(expr.Root) {
		return expr.Root
	}
	result := b.let(expr.Root, Bool, "holds")
	b.check(expr, step)
	return result
}
