package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// scope writes one function of the package, in which c is the value.Context and e the event. For a stage or a parser,
// the function makes a worker's flow.Step: it declares what the worker keeps between events, and returns one closure
// that runs all the steps. Each fork, and each piece of code that several branches continue with, is a further closure.
type scope struct {
	*generator
	usesContext bool
	// ownConnections gives each worker its own connection to a sink.
	ownConnections bool
	// setup declares what the worker keeps between events, and locals has the names of those declarations.
	setup  []jen.Code
	locals names
	// localNames has the Go name of each ir.Local, and isVariable has all those names.
	localNames map[*ir.Local]string
	isVariable map[string]bool
	outlets    map[plan.Part]string
	joins      map[*ir.Function]string
	// pickIndexes has the constants that number the parts of each Pick.
	pickIndexes map[*ir.Pick][]string
	closureState
	// elements has the Go name of #, the current element, for each predicate that encloses the code being generated.
	elements []string
}

// closureState belongs to the closure being generated.
type closureState struct {
	// role starts the names of the closure's draft and slots, such as "fork". It is empty for the main closure.
	role string
	// variables has the names that the closure declares. Other closures may use the same ones.
	variables names
	// draft is nil until the closure uses one.
	draft *draft
}

func (g *generator) newScope() *scope {
	return &scope{
		generator:    g,
		locals:       reservedNames(),
		localNames:   map[*ir.Local]string{},
		isVariable:   map[string]bool{},
		outlets:      map[plan.Part]string{},
		joins:        map[*ir.Function]string{},
		pickIndexes:  map[*ir.Pick][]string{},
		closureState: closureState{variables: reservedNames()},
	}
}

func workerParam() jen.Code { return jen.Id("w").Op("*").Qual(flowPackage, "Worker") }

func onWorker(method string, args ...jen.Code) *jen.Statement {
	return jen.Id("w").Dot(method).Call(args...)
}

// stage declares a stage's method, and gives it as a flow.Steps.
func (g *generator) stage(stage *plan.Stage) jen.Code {
	name := g.stageNames[stage]
	s := g.newScope()
	s.ownConnections = stage.OwnConnections
	body := s.body(g.program.Stages[stage])
	g.stageMethods[stage] = comment("%s %s.", name.method, name.summary).Line().
		Func().Params(jen.Id("p").Op("*").Id("components")).Id(name.method).Params(workerParam()).Qual(flowPackage, "Step").Add(body)
	return jen.Id("p").Dot(name.method)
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
	step := s.closure(f, nil, "")
	if s.usesContext {
		s.setup = append([]jen.Code{jen.Id("c").Op(":=").Op("&").Id("w").Dot("Context")}, s.setup...)
	}
	return jen.Block(append(s.setup, jen.Return(step))...)
}

// closure gives the function literal for a Function, and adds its draft to the setup.
func (s *scope) closure(f *ir.Function, params []ir.Param, role string) jen.Code {
	outer := s.closureState
	s.closureState = closureState{role: role, variables: reservedNames()}
	signature := []jen.Code{eventParam()}
	for _, param := range params {
		signature = append(signature, jen.Id(s.nameOf(param.Local)).Add(valueType()))
	}
	statements := s.statements(f.Body, jen.Return(), true)
	if s.draft != nil {
		s.declareDraft()
	}
	s.closureState = outer
	return jen.Func().Params(signature...).Block(statements...)
}

// local gives a name for a declaration of the setup. It hides no package-level name, and no closure's variable hides it.
func (s *scope) local(words ...string) string {
	for {
		name := s.locals.fresh(words...)
		if s.names[name] == 0 && !s.isVariable[name] {
			s.usedLocals[name] = true
			return name
		}
	}
}

// variable gives a name for a variable of the current closure. It hides no name of the package or of the setup.
func (s *scope) variable(words ...string) string {
	for {
		name := s.variables.fresh(words...)
		isInSetup := s.locals[name] > 0 && !s.isVariable[name]
		if s.names[name] == 0 && !isInSetup {
			s.usedLocals[name] = true
			s.isVariable[name] = true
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
