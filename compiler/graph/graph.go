// Package graph draws the topology of a checked spec.
package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Kind is the section of the spec that a node comes from.
type Kind string

// The kinds.
const (
	Source   Kind = "sources"
	Pipeline Kind = "pipelines"
	Topic    Kind = "topics"
	Sink     Kind = "sinks"
)

// Node is a component.
type Node struct {
	Kind Kind
	Name string
	// Detail is a driver, or a pipeline's steps.
	Detail string
	Out    []Edge

	index int
}

// ID is the component's name in a running program.
func (n *Node) ID() string { return string(n.Kind) + "." + n.Name }

// Edge is a way that events take.
type Edge struct {
	To    *Node
	Label string
}

// Graph is a spec's components, in the order of the spec.
type Graph struct {
	Name  string
	Nodes []*Node
	byID  map[string]*Node
}

// New gives the graph of a spec without errors.
func New(spec *model.Spec) *Graph {
	g := &Graph{Name: spec.Name, byID: map[string]*Node{}}
	for _, source := range spec.Sources {
		g.add(Source, source.Name, source.Driver.Name)
	}
	for _, pipeline := range spec.Pipelines {
		g.add(Pipeline, pipeline.Name, summary(pipeline.Steps))
	}
	for _, topic := range spec.Topics {
		detail := "topic"
		if topic.Kafka != nil {
			detail = "topic in Kafka"
		}
		g.add(Topic, topic.Name, detail)
	}
	for _, sink := range spec.Sinks {
		detail := sink.Driver.Name
		if spec.DeadLetters != nil && spec.DeadLetters.Value == sink.Name {
			detail += ", dead letters"
		}
		g.add(Sink, sink.Name, detail)
	}
	for _, pipeline := range spec.Pipelines {
		g.connect(g.node(Pipeline, pipeline.Name), pipeline.Steps, "")
	}
	return g
}

func (g *Graph) add(kind Kind, name, detail string) {
	node := &Node{Kind: kind, Name: name, Detail: detail, index: len(g.Nodes)}
	g.Nodes, g.byID[node.ID()] = append(g.Nodes, node), node
}

func (g *Graph) node(kind Kind, name string) *Node { return g.byID[string(kind)+"."+name] }

func (n *Node) link(to *Node, label string) {
	if !slices.ContainsFunc(n.Out, func(e Edge) bool { return e.To == to }) {
		n.Out = append(n.Out, Edge{to, label})
	}
}

func (g *Graph) connect(pipeline *Node, steps []model.Step, label string) {
	for _, step := range steps {
		switch step := step.(type) {
		case *model.From:
			g.node(Source, step.Source.Value).link(pipeline, "")
		case *model.Subscribe:
			for _, topic := range step.Topics {
				g.node(Topic, topic.Value).link(pipeline, strings.TrimPrefix(string(step.Buffer), string(model.BufferBlock)))
			}
		case *model.Publish:
			for _, target := range step.Targets {
				pipeline.link(g.node(Topic, target.Topic), label)
			}
			if step.Fallback != nil {
				pipeline.link(g.node(Topic, step.Fallback.Topic), "otherwise")
			}
		case *model.To:
			pipeline.link(g.node(Sink, step.Sink.Value), label)
		case *model.LoadBalance:
			for _, sink := range step.Sinks {
				pipeline.link(g.node(Sink, sink.Value), fmt.Sprintf("1 of %d", len(step.Sinks)))
			}
		case *model.If:
			g.connect(pipeline, step.Then, "then")
			g.connect(pipeline, step.Else, "else")
		case *model.Fork:
			g.connect(pipeline, step.Steps, "fork")
		case *model.Parallel:
			g.connect(pipeline, step.Steps, label)
		}
	}
}

func summary(steps []model.Step) string {
	var operators []string
	for _, step := range model.Flatten(steps) {
		switch step.(type) {
		case *model.From, *model.Subscribe, *model.Publish, *model.To, *model.LoadBalance:
		default:
			operators = append(operators, model.Operator(step))
		}
	}
	if operators = slices.Compact(operators); len(operators) > 4 {
		operators = append(operators[:3], "…")
	}
	return strings.Join(operators, ", ")
}
