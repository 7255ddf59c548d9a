// Package graph draws the topology of a checked spec.
package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/runtime/drawing"
)

// Graph is a spec's components, in the order of the spec.
type Graph struct{ drawing.Graph }

// New gives the graph of a spec without errors.
func New(spec *model.Spec) *Graph {
	g := &Graph{drawing.Graph{Name: spec.Name}}
	for _, source := range spec.Sources {
		g.Node(drawing.Source, source.Name).Detail = source.Driver.Name
	}
	for _, pipeline := range spec.Pipelines {
		g.Node(drawing.Pipeline, pipeline.Name).Detail = summary(pipeline.Steps)
	}
	for _, topic := range spec.Topics {
		detail := "topic"
		if topic.Kafka != nil {
			detail = "topic in Kafka"
		}
		g.Node(drawing.Topic, topic.Name).Detail = detail
	}
	for _, sink := range spec.Sinks {
		detail := sink.Driver.Name
		if spec.DeadLetters != nil && spec.DeadLetters.Value == sink.Name {
			detail += ", dead letters"
		}
		g.Node(drawing.Sink, sink.Name).Detail = detail
	}
	for _, pipeline := range spec.Pipelines {
		g.connect(g.Node(drawing.Pipeline, pipeline.Name), pipeline.Steps, "")
	}
	return g
}

// connect adds the edges of a pipeline's steps. label names the branch that they are in, or is empty.
func (g *Graph) connect(pipeline *drawing.Node, steps []model.Step, label string) {
	for _, step := range steps {
		switch step := step.(type) {
		case *model.From:
			g.Node(drawing.Source, step.Source.Value).Link(pipeline, "")
		case *model.Subscribe:
			for _, topic := range step.Topics {
				g.Node(drawing.Topic, topic.Value).Link(pipeline, strings.TrimPrefix(string(step.Buffer), string(model.BufferBlock)))
			}
		case *model.Publish:
			for _, target := range step.Targets {
				pipeline.Link(g.Node(drawing.Topic, target.Topic), label)
			}
			if step.Fallback != nil {
				pipeline.Link(g.Node(drawing.Topic, step.Fallback.Topic), "otherwise")
			}
		case *model.To:
			pipeline.Link(g.Node(drawing.Sink, step.Sink.Value), label)
		case *model.LoadBalance:
			for _, sink := range step.Sinks {
				pipeline.Link(g.Node(drawing.Sink, sink.Value), fmt.Sprintf("1 of %d", len(step.Sinks)))
			}
		case *model.If:
			g.connect(pipeline, step.Then, "then")
			g.connect(pipeline, step.Else, "else")
		case *model.Switch:
			for _, each := range step.Cases {
				g.connect(pipeline, each.Steps, each.Key.Value)
			}
			g.connect(pipeline, step.Else, "else")
		case *model.Fork:
			g.connect(pipeline, step.Steps, "fork")
		case *model.Parallel:
			g.connect(pipeline, step.Steps, label)
		}
	}
}

// summary lists the operators between a pipeline's input and its outputs.
func summary(steps []model.Step) string {
	var operators []string
	for _, step := range model.Flatten(steps) {
		switch step.(type) {
		case *model.From, *model.Subscribe, *model.Publish, *model.To, *model.LoadBalance:
		default:
			operators = append(operators, model.Operator(step))
		}
	}
	operators = slices.Compact(operators)
	const mostShown = 4
	if len(operators) > mostShown {
		operators = append(operators[:mostShown-1], "…")
	}
	return strings.Join(operators, ", ")
}
