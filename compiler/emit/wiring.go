package emit

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

const summarizePackage = "step/summarize"

// wiring gives the struct of the parts that events are sent to, and the function that constructs them.
func (g *generator) wiring() []jen.Code {
	var members, statements []jen.Code
	// group has the statements of consecutive parts that run in the same deployments, and so share one if.
	var group []jen.Code
	for i, part := range g.plan.Parts {
		g.begin(part)
		switch part := part.(type) {
		case *plan.Source:
			group = append(group, heading(part.Pos, group), g.source(part))
		case *plan.Subscription:
			group = append(group, g.subscription(part))
		default:
			name, goType, constructor := g.construct(part)
			g.members[part] = name
			members = append(members, jen.Id(name).Add(goType))
			if sink, ok := part.(*plan.Sink); ok {
				group = append(group, heading(sink.Pos, group))
			}
			group = append(group, g.member(part).Op("=").Add(constructor))
			if part == plan.Part(g.plan.DeadLetters) {
				group = append(group, jen.Id("g").Dot("DeadLetters").Call(g.member(part)))
			}
		}
		g.reads[part] = g.reading
		group = append(group, g.rawKeeping(part)...)
		if i+1 == len(g.plan.Parts) || g.deploymentsOf(part) != g.deploymentsOf(g.plan.Parts[i+1]) {
			statements = append(statements, g.deployed(group, part)...)
			group = nil
		}
	}
	statements = append(g.startUp(), statements...)
	if members != nil {
		statements = append([]jen.Code{jen.Id("p").Op(":=").New(jen.Id("components"))}, statements...)
	}
	return []jen.Code{
		comment("components are the places that events are sent to.").Line().Type().Id("components").Struct(members...),
		comment("wire builds the graph from the sinks back to the sources.").Line().Func().Id("wire").Params(
			jen.Id("g").Op("*").Qual(flowPackage, "Graph"), jen.Id("env").Op("*").Qual(programPackage, "Env"),
		).Block(statements...),
	}
}

// heading gives a comment with a place in the spec, after a blank line unless it starts its group.
func heading(pos diag.Pos, before []jen.Code) jen.Code {
	if before == nil {
		return comment("%s", at(pos))
	}
	return jen.Line().Add(comment("%s", at(pos)))
}

// deploymentsOf gives a text that is equal for the parts that run in the same deployments.
func (g *generator) deploymentsOf(part plan.Part) string {
	names, isLimited := g.plan.Deployments[part]
	return fmt.Sprintf("%v %q", isLimited, names)
}

// deployed wraps statements in an if, so that they run only in the deployments that have one of the parts. The other
// deployments then do not need the environment variables that the statements read.
func (g *generator) deployed(statements []jen.Code, parts ...plan.Part) []jen.Code {
	var all []string
	for _, part := range parts {
		names, isLimited := g.plan.Deployments[part]
		all = union(all, names)
		if !isLimited {
			return statements
		}
	}
	return []jen.Code{jen.If(jen.Id("env").Dot("Deploys").Call(literals(all)...)).Block(statements...)}
}

func (g *generator) member(part plan.Part) *jen.Statement { return jen.Id("p").Dot(g.members[part]) }

func graph(method string, args ...jen.Code) *jen.Statement {
	return jen.Id("g").Dot(method).Call(args...)
}

func newSink(name, driver jen.Code) *jen.Statement {
	return jen.Qual(deliveryPackage, "NewSink").Call(jen.Id("g"), name, driver)
}

func componentName(pipeline *model.Pipeline) jen.Code { return jen.Lit("pipelines." + pipeline.Name) }

// construct gives a part's field in the components struct, the field's type, and the expression that makes the part.
func (g *generator) construct(part plan.Part) (name string, goType, constructor jen.Code) {
	target := jen.Qual(flowPackage, "Target")
	switch part := part.(type) {
	case *plan.Sink:
		for _, key := range part.Driver.Reads {
			g.field(model.Path{{Key: key}})
		}
		name = g.global("sink", part.Name)
		driver := g.driver(part.Name, part.Driver, part.Config, g.eventSetting(part.Sink)...)
		return name, jen.Op("*").Qual(deliveryPackage, "Sink"), newSink(jen.Lit("sinks."+part.Name), g.withEncoder(driver, part.Sink))
	case *plan.Balancer:
		sinks := []jen.Code{jen.Id("g")}
		for _, sink := range part.Sinks {
			sinks = append(sinks, g.member(sink))
		}
		return g.global("balancer", part.Pipeline.Name), target, jen.Qual(deliveryPackage, "LoadBalance").Call(sinks...)
	case *plan.Spool:
		return g.global("buffer", part.Pipeline.Name), target, g.spool(part)
	case *plan.Topic:
		if part.Kafka != nil {
			return g.global("topic", part.Name), target, g.publisher(part.Topic)
		}
		subscribers := []jen.Code{jen.Lit("topics." + part.Name)}
		for _, subscriber := range part.Subscribers {
			subscribers = append(subscribers, g.member(subscriber))
		}
		return g.global("topic", part.Name), target, graph("Topic", subscribers...)
	case *plan.Subscriber:
		entry := g.member(part.Target)
		if part.Drops {
			entry = graph("Dropping", componentName(part.Pipeline), entry)
		}
		return g.global("subscriber", part.Pipeline.Name), target, graph("Subscriber", componentName(part.Pipeline), entry)
	case *plan.Summary:
		return g.global("summary", part.Pipeline.Name), jen.Op("*").Add(g.qual(summarizePackage, "Summary")), g.summary(part)
	default:
		return g.constructStage(part.(*plan.Stage))
	}
}

func (g *generator) constructStage(stage *plan.Stage) (name string, goType, constructor jen.Code) {
	name = g.global(append([]string{"stage"}, g.stageNames[stage].words...)...)
	component := componentName(stage.Pipeline)
	steps := g.scrubbed(stage, g.stage(stage))
	target := jen.Qual(flowPackage, "Target")
	switch stage.Mode {
	case plan.Serial:
		return name, target, graph("Serial", component, steps)
	case plan.Parallel:
		return name, target, graph("Parallel", component, jobs(stage.Jobs), steps)
	case plan.Keyed:
		return name, jen.Qual(flowPackage, "Lanes"), graph("Keyed", component, jobs(stage.Jobs), steps)
	default:
		return name, target, graph("Stage", component, steps)
	}
}

func jobs(count int) jen.Code {
	if count == 0 {
		return jen.Qual(flowPackage, "AllCores")
	}
	return jen.Lit(count)
}

func (g *generator) summary(summary *plan.Summary) jen.Code {
	step := summary.Step
	var by, aggregates []jen.Code
	for _, path := range step.By {
		by = append(by, jen.Values(literals(path.Path.Keys())...))
	}
	for _, aggregate := range step.Aggregates {
		call := aggregate.Value.Root.(model.Call)
		symbol := camel(call.Name)
		if len(call.Args) == 0 {
			symbol = "CountEvents"
		}
		members := []jen.Code{
			keyed("Path", jen.Qual(scanPackage, "Path").Values(literals(aggregate.Target.Path.Keys())...)),
			keyed("Func", g.qual(summarizePackage, symbol)),
		}
		if call.Order != nil {
			members = append(members, keyed("Order", raw("["+strings.Join(call.Order, ",")+"]")))
		}
		aggregates = append(aggregates, jen.Values(members...))
	}
	settings := []jen.Code{keyed("Name", componentName(summary.Pipeline)), keyed("ID", g.stepID(step))}
	if step.Every != 0 {
		settings = append(settings, keyed("Every", duration(step.Every)))
	}
	if step.Time != nil {
		settings = append(settings, keyed("Lateness", duration(step.Lateness)))
	}
	if by != nil {
		settings = append(settings, keyed("By", jen.Index().Qual(scanPackage, "Path").Values(by...)))
	}
	settings = append(settings, keyed("Aggregates", jen.Index().Add(g.qual(summarizePackage, "Aggregate"), lines(aggregates...))))
	return g.qual(summarizePackage, "New").Call(jen.Id("g"), g.qual(summarizePackage, "Config").Add(lines(settings...)), g.member(summary.Target))
}
