package ir

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// Program has the functions of a plan.
type Program struct {
	Stages  map[*plan.Stage]*Function
	Parsers map[*model.Parser]*Function
	// Spans has the paths that the scan of an event finds for them.
	Spans []model.Path
	// usesOCSF says that the source type may lie in unmapped.
	usesOCSF bool
}

type pass struct {
	name string
	run  func(*Function)
}

// passes lists, in the order in which they run, the passes that work on one function at a time.
var passes = []pass{
	{"forward", forward},
	{"fold", fold},
	{"share", share},
	{"fold", fold},
	{"stores", dropDeadStores},
	{"prune", prune},
	{"pick", pick},
	{"absorb", absorb},
	{"writes", placeWrites},
}

// fewParsers is the most parsers that a spec may have for their paths to get spans as if every event ran each parser.
const fewParsers = 2

// New lowers a plan, and runs all passes.
func New(p *plan.Plan) *Program { return build(p, func(string, *Function) {}) }

// build is New with a function that sees each Function after each pass, for tests.
func build(p *plan.Plan, observe func(pass string, f *Function)) *Program {
	program, functions := lower(p)
	program.usesOCSF = p.Spec.UsesOCSF()
	for _, f := range functions {
		if program.usesOCSF {
			for _, s := range f.Body.all() {
				rewriteOperands(s, followTag)
			}
		}
		observe("lower", f)
		for _, pass := range passes {
			pass.run(f)
			observe(pass.name, f)
		}
	}
	granted := grantSpans(functions)
	program.Spans = granted.paths
	for _, f := range functions {
		placeBegins(f, granted)
		observe("spans", f)
		flatten(f)
		observe("flatten", f)
	}
	return program
}

func lower(p *plan.Plan) (*Program, []*Function) {
	program := &Program{Stages: map[*plan.Stage]*Function{}, Parsers: map[*model.Parser]*Function{}}
	l := &lowering{joins: map[*plan.Join]*Function{}, stages: program.Stages}
	// These say whether any source, and every source, has the format lines.
	hasLines := false
	hasOnlyLines := true
	for _, part := range p.Parts {
		switch part := part.(type) {
		case *plan.Stage:
			f := l.function(part.Ops, 0)
			unpack(f)
			program.Stages[part] = f
		case *plan.Source:
			f := l.function(part.Stage.Ops, 0)
			f.TakesLines = part.Format.Value == "lines" && startsWithStep(part.Stage.Ops)
			f.expectsLines = f.TakesLines && len(p.Spec.Parsers) == 0
			program.Stages[part.Stage] = f
			hasOnlyLines = hasOnlyLines && part.Format.Value == "lines"
			hasLines = hasLines || part.Format.Value == "lines"
		}
	}
	depth := 0
	if len(p.Spec.Parsers) > fewParsers {
		depth = 1
	}
	for _, parser := range p.Spec.Parsers {
		f := l.function(plan.Parser(parser), depth)
		f.TakesLines = parser.Format == nil && hasLines || parser.Format != nil && parser.Format.Value == "lines"
		f.expectsLines = f.TakesLines && (parser.Format != nil || hasOnlyLines)
		restoreTag(f, parser)
		program.Parsers[parser] = f
	}
	return program, l.functions
}

func startsWithStep(ops []plan.Op) bool {
	switch ops[0].(type) {
	case plan.Do, plan.Branch:
		return true
	}
	return false
}

// restoreTag makes a parser that clears the event, as select does, store the source type again at its end. Otherwise
// the source would have to add that field, which copies the event once more.
func restoreTag(f *Function, parser *model.Parser) {
	selects := slices.ContainsFunc(f.Body, func(s Statement) bool {
		_, isClear := s.(*Clear)
		return isClear
	})
	next := slices.IndexFunc(f.Body, func(s Statement) bool {
		effect, isEffect := s.(*Effect)
		if !isEffect {
			return false
		}
		_, isNext := effect.Op.(plan.Next)
		return isNext
	})
	if selects && next >= 0 && !parser.HasOCSF {
		tag := &Store{Path: tagPath, Value: model.Const{JSON: string(lex.AppendQuoted(nil, parser.Name))}}
		f.Body = slices.Insert(f.Body, next, Block{&Heading{Pos: parser.Pos, Text: "the source type", IsImplied: true}, tag}...)
	}
}

// Expression gives the form of an expression that is not part of a step. It reads the event by spans.
func (p *Program) Expression(expr *model.Expr) Lambda {
	root := expr.Root
	if p.usesOCSF {
		root = rewrite(root, followTag)
	}
	return lambdaOf(rewrite(rewrite(root, markComputed), foldNode))
}
