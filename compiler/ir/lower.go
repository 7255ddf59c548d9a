package ir

import (
	"regexp"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// lowering turns ops into statements, as they stand.
type lowering struct {
	// functions has all so far, with those of forks and joins.
	functions []*Function
	joins     map[*plan.Join]*Function
}

// builder is a block being written.
type builder struct {
	*lowering
	block Block
	depth int
}

func (l *lowering) function(ops []plan.Op, depth int) *Function {
	f := &Function{depth: depth}
	l.functions = append(l.functions, f)
	f.Body = l.block(ops, depth)
	return f
}

func (l *lowering) block(ops []plan.Op, depth int) Block {
	b := &builder{lowering: l, depth: depth}
	for i, op := range ops {
		do, _ := op.(plan.Do)
		if unroll, isUnroll := do.Step.(*model.Unroll); isUnroll {
			b.heading(unroll.Pos, "unroll "+unroll.Path.Source.Value)
			b.add(&Unroll{Path: unroll.Path.Path, Body: l.block(ops[i+1:], depth)})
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
		b.step(op)
	case plan.Branch:
		b.heading(op.Step.Pos, "if "+op.Step.Condition.Source.Value)
		test := b.condition(op.Step.Condition, "if")
		b.add(&If{Test: test, Then: b.lowering.block(op.Then, b.depth+1), Else: b.lowering.block(op.Else, b.depth+1)})
	case plan.Fork:
		b.heading(op.Step.Pos, "fork")
		b.add(&Effect{Op: op, Function: b.function(op.Ops, b.depth)})
	case *plan.Join:
		if b.joins[op] == nil {
			b.joins[op] = b.function(op.Ops, b.depth)
		}
		b.add(&Effect{Op: op, Function: b.joins[op]})
	case plan.Route:
		b.heading(op.Key.Source.Pos, "route_by "+op.Key.Source.Value)
		b.add(&Effect{Op: op, Args: []model.Node{b.operand(op.Key, "route_by", "key")}})
	case plan.Publish:
		b.publish(op)
	case plan.Fold:
		b.fold(op)
	default:
		b.add(&Effect{Op: op})
	}
}

// publish has an argument for each expression in the topic's name.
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

// fold has the arguments by, then one for each aggregate, and then any time.
func (b *builder) fold(op plan.Fold) {
	step, effect := op.Summary.Step, &Effect{Op: op}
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
	case *model.Set:
		b.heading(step.Pos, "set")
		b.add(b.assignments(step.Fields, "set")...)
	case *model.Select:
		b.heading(step.Pos, "select")
		stores := append(b.assignments(step.Fields, "select"), b.selected(step.Paths)...)
		b.add(&Clear{})
		b.add(stores...)
	case *model.Drop:
		b.heading(step.Pos, "drop")
		b.add(b.dropped(step.Paths)...)
	case *model.Rename:
		b.heading(step.Pos, "rename")
		b.add(b.moves(step.Moves)...)
	case *model.Merge:
		b.merge(op, step)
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

// merge becomes a store for each field, where the fields and their order are known.
func (b *builder) merge(op plan.Do, step *model.Merge) {
	b.heading(step.Pos, "merge "+step.Record.Source.Value)
	names := groupsOf(step.Record.Root)
	if names == nil {
		b.add(&Effect{Op: op, Args: b.operands("merge", step.Record), Edits: true})
		b.add(&Check{Pos: step.Record.Source.Pos})
		return
	}
	groups := b.let(step.Record.Root, Value, "group")
	b.check(step.Record, "merge")
	for _, name := range names {
		path := model.Path{{Key: name}}
		b.add(&Store{Path: path, Value: partOf(groups, path), KeepsNull: true})
	}
}

// groupsOf gives the fields of a record that is made of a pattern's groups. It gives nil for any other operand, and
// if a name is used twice, since the order then depends on the match.
func groupsOf(node model.Node) (names []string) {
	picker := rowOf(node).Picker
	if picker == nil || !picker.PicksGroups {
		return nil
	}
	source, _ := model.TextOf(node.(model.Call).Args[1])
	for _, name := range regexp.MustCompile(source).SubexpNames() {
		if slices.Contains(names, name) {
			return nil
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (b *builder) let(node model.Node, t Type, words ...string) model.Node {
	local := &Local{Words: words, Type: t}
	b.add(&Let{local, node})
	return Ref{Local: local}
}

func (b *builder) check(expr *model.Expr, step string) {
	if canFail(expr.Root) {
		b.add(&Check{expr.Source.Pos, step})
	}
}

// operand gives an expression's value, through a Local if it can fail.
func (b *builder) operand(expr *model.Expr, step, word string) model.Node {
	if !canFail(expr.Root) {
		return expr.Root
	}
	defer b.check(expr, step)
	return b.let(expr.Root, Value, word)
}

// operands passes over the expressions that are nil.
func (b *builder) operands(step string, exprs ...*model.Expr) (nodes []model.Node) {
	for _, expr := range exprs {
		if expr != nil {
			nodes = append(nodes, b.operand(expr, step, "operand"))
		}
	}
	return nodes
}

func (b *builder) condition(expr *model.Expr, step string) model.Node {
	if !canFail(expr.Root) {
		return expr.Root
	}
	defer b.check(expr, step)
	return b.let(expr.Root, Bool, "holds")
}
