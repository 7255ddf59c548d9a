package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// scope writes one function of the package, in which c is the value.Context and e the event. For a stage or a parser,
// that makes a worker's Step: first what the worker keeps between events, then the steps fused into one closure.
type scope struct {
	*generator
	usesContext    bool
	ownConnections bool
	locals         names
	localNames     map[*ir.Local]string
	setup          []jen.Code
	outlets        map[plan.Part]string
	joins          map[*ir.Function]string
	// pickIndexes has the constants that number the parts of each Pick.
	pickIndexes map[*ir.Pick][]string
	// draft belongs to the closure being generated. It may be nil.
	draft *draft
	// elements has the Go name of #, the current element, for each predicate that encloses the code being generated.
	elements []string
}

func (g *generator) newScope() *scope {
	return &scope{
		generator: g, locals: localNames(), localNames: map[*ir.Local]string{},
		outlets: map[plan.Part]string{}, joins: map[*ir.Function]string{}, pickIndexes: map[*ir.Pick][]string{},
	}
}

func workerParam() jen.Code { return jen.Id("w").Op("*").Qual(flowPackage, "Worker") }

func onWorker(method string, args ...jen.Code) *jen.Statement {
	return jen.Id("w").Dot(method).Call(args...)
}

// stage declares a stage's method, and gives it as a flow.Steps.
func (g *generator) stage(stage *plan.Stage) jen.Code {
	suffix := map[plan.Mode]string{plan.Serial: "serial", plan.Parallel: "parallel", plan.Keyed: "parallel"}[stage.Mode]
	name := g.global("pipeline", stage.Pipeline.Name, suffix)
	s := g.newScope()
	s.ownConnections = stage.OwnConnections
	body := s.body(g.program.Stages[stage])
	g.functions = append(g.functions, comment("%s runs steps of pipelines.%s (%s).", name, stage.Pipeline.Name, at(stage.Pipeline.Pos)).Line().
		Func().Params(jen.Id("p").Op("*").Id("components")).Id(name).Params(workerParam()).Qual(flowPackage, "Step").Add(body))
	return jen.Id("p").Dot(name)
}

// parser declares a parser's function once, and gives it.
func (g *generator) parser(parser *model.Parser) jen.Code {
	if g.parserNames[parser] == "" {
		name := g.global("parse", parser.Name)
		g.parserNames[parser] = name
		body := g.newScope().body(g.program.Parsers[parser])
		g.functions = append(g.functions, comment("%s runs the steps of parsers.%s (%s).", name, parser.Name, at(parser.Pos)).Line().
			Func().Id(name).Params(workerParam(), jen.Id("next").Qual(flowPackage, "Step")).Qual(flowPackage, "Step").Add(body))
		g.parserReads[parser] = g.reading
	}
	g.reading.add(g.parserReads[parser])
	return jen.Id(g.parserNames[parser])
}

func (s *scope) body(f *ir.Function) jen.Code {
	step := s.closure(f, nil)
	if s.usesContext {
		s.setup = append([]jen.Code{jen.Id("c").Op(":=").Op("&").Id("w").Dot("Context")}, s.setup...)
	}
	return jen.Block(append(s.setup, jen.Return(step))...)
}

func (s *scope) closure(f *ir.Function, params []ir.Param) jen.Code {
	signature := []jen.Code{eventParam()}
	for _, param := range params {
		signature = append(signature, jen.Id(s.nameOf(param.Local)).Add(valueType()))
	}
	outer := s.draft
	s.draft = nil
	statements := s.statements(f.Body, jen.Return(), true)
	if s.draft != nil {
		s.declareDraft()
	}
	s.draft = outer
	return jen.Func().Params(signature...).Block(statements...)
}

// local gives a name for a local variable that shadows no package-level name.
func (s *scope) local(words ...string) string {
	for {
		name := s.locals.fresh(words...)
		if s.names[name] == 0 {
			s.usedLocals[name] = true
			return name
		}
	}
}

// keep declares something that the worker keeps between events.
func (s *scope) keep(initializer jen.Code, words ...string) string {
	name := s.local(words...)
	s.setup = append(s.setup, jen.Id(name).Op(":=").Add(initializer))
	return name
}
