package check

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// vertex is a source, a topic or a pipeline.
type vertex = model.Declaration

// edge is one way in which events move on.
type edge struct {
	from, to vertex
	pos      diag.Pos
	// how describes the edge for a note, as in "publishes to topic X". The note starts with the label of from.
	how string
}

func label(v vertex) string {
	kind := "pipeline"
	switch v.(type) {
	case *model.Source:
		kind = "source"
	case *model.Topic:
		kind = "topic"
	}
	return fmt.Sprintf("%s %q", kind, v.Declared().Name)
}

func (c *checker) vertices() (all []vertex) {
	for _, source := range c.spec.Sources {
		all = append(all, source)
	}
	for _, topic := range c.spec.Topics {
		all = append(all, topic)
	}
	for _, pipeline := range c.spec.Pipelines {
		all = append(all, pipeline)
	}
	return all
}

func (c *checker) edgesFrom(v vertex) (edges []edge) {
	switch v := v.(type) {
	case *model.Source:
		if reader, isRead := c.readers[v]; isRead {
			edges = append(edges, edge{v, reader.pipeline, reader.step.Position(), "is read by " + label(reader.pipeline)})
			if name := c.spec.DeadLetters; name != nil {
				edges = append(edges, c.edgesThrough(v, nil, *name, "sends its dead letters")...)
			}
		}
	case *model.Topic:
		for _, subscriber := range c.subscribers[v] {
			edges = append(edges, edge{v, subscriber.pipeline, subscriber.step.Position(), "is read by " + label(subscriber.pipeline)})
		}
		for _, reader := range c.readersOf(kafkaPlace(v.Kafka), nil) {
			if reader != vertex(v) {
				edges = append(edges, edge{v, reader, v.Pos, "is the Kafka topic that " + label(reader) + " reads"})
			}
		}
	case *model.Pipeline:
		for _, step := range model.Flatten(v.Steps) {
			edges = append(edges, c.edgesOf(v, step)...)
		}
	}
	return edges
}

func (c *checker) edgesOf(pipeline *model.Pipeline, step model.Step) (edges []edge) {
	for _, name := range model.SinksOf(step) {
		edges = append(edges, c.edgesThrough(pipeline, step, name, "sends")...)
	}
	publish, ok := step.(*model.Publish)
	if !ok {
		return edges
	}
	how := "publishes to "
	if publish.Topic.HasExpr() {
		how = "can publish to "
	}
	names := c.namesAt(destination{step, publish.Topic})
	if publish.Topic.Parts != nil || !names.doubtful {
		for _, topic := range c.topicsFitting(names) {
			edges = append(edges, edge{pipeline, topic, publish.Pos, how + label(topic)})
		}
	}
	if other := publish.Otherwise; other != nil && !other.Discard && c.topics.byName[other.Value] != nil {
		topic := c.topics.byName[other.Value]
		edges = append(edges, edge{pipeline, topic, other.Pos, "otherwise publishes to " + label(topic)})
	}
	return edges
}

// typeInOrder types each vertex after all that send to it, and reports the loops that forbid that.
func (c *checker) typeInOrder(vertices []vertex) {
	for _, whole := range c.stronglyConnected(vertices) {
		parts := []group{whole}
		if len(whole) > 1 {
			// The loop may be only apparent: a template's text may fit a topic that its values never name. A dry run, which
			// assumes nothing about the arriving events, narrows each template down to the topics that it can name.
			c.isDryRun = true
			c.quietly(func() { c.typePipelines(whole) })
			c.isDryRun = false
			parts = c.stronglyConnected(whole)
		}
		for _, part := range parts {
			c.reportLoops(part)
			c.typePipelines(part)
			if topic, ok := part[0].(*model.Topic); ok && len(part) == 1 {
				c.typeTopic(topic)
			}
		}
	}
}

func (c *checker) typePipelines(vertices group) {
	for _, v := range vertices {
		if pipeline, ok := v.(*model.Pipeline); ok {
			(&typer{c, pipeline}).steps(pipeline.Steps, &unknownStream)
		}
	}
}

// group is vertices that can all reach each other.
type group []vertex

// stronglyConnected splits some vertices into groups, senders first, by Tarjan's algorithm.
func (c *checker) stronglyConnected(vertices []vertex) (groups []group) {
	// low has the lowest place on the stack that each vertex reaches, or else one of these marks.
	const unvisited, done = -1, math.MaxInt
	low := map[vertex]int{}
	for _, v := range vertices {
		low[v] = unvisited
	}
	var stack []vertex
	var visit func(v vertex)
	visit = func(v vertex) {
		index := len(stack)
		stack = append(stack, v)
		low[v] = index
		for _, e := range c.edgesFrom(v) {
			if low[e.to] == unvisited {
				visit(e.to)
			}
			if reached, isMember := low[e.to]; isMember {
				low[v] = min(low[v], reached)
			}
		}
		if low[v] == index {
			groups = append(groups, slices.Clone(stack[index:]))
			stack = stack[:index]
			for _, member := range groups[len(groups)-1] {
				low[member] = done
			}
		}
	}
	for _, v := range slices.Backward(vertices) {
		if low[v] == unvisited {
			visit(v)
		}
	}
	slices.Reverse(groups)
	return groups
}

// reportLoops reports the loops in a group. It blames the last output in the spec that closes a loop, removes that
// output's edges, and goes on, so that each loop is reported once.
func (c *checker) reportLoops(members group) {
	_, isSource := members[0].(*model.Source)
	if len(members) == 1 && !isSource {
		return // only dead letters lead straight back
	}
	edges := map[vertex][]edge{}
	var closers []edge
	for _, v := range members {
		edges[v] = c.edgesFrom(v)
		for _, e := range edges[v] {
			if _, isInput := e.to.(*model.Pipeline); !isInput {
				closers = append(closers, e)
			}
		}
	}
	slices.SortStableFunc(closers, func(a, b edge) int { return b.pos.Compare(a.pos) })
	for _, closer := range closers {
		hops := shortestLoop(closer, edges)
		if hops == nil {
			continue
		}
		names := []string{label(closer.from)}
		var notes []diag.Note
		for _, e := range hops {
			names = append(names, label(e.to))
			notes = append(notes, diag.Note{Pos: e.pos, Message: label(e.from) + " " + e.how})
		}
		mistake := c.errorf(diag.Cycle, closer.pos, "events can go round for ever: %s", strings.Join(names, " → "))
		mistake.Help = "send them somewhere that no earlier pipeline reads"
		mistake.Notes = notes
		for v := range edges {
			edges[v] = slices.DeleteFunc(edges[v], func(e edge) bool { return e.pos.Compare(closer.pos) == 0 })
		}
	}
}

// shortestLoop gives the shortest cycle that starts with an edge, by breadth-first search, or nil.
func shortestLoop(first edge, edges map[vertex][]edge) []edge {
	if !slices.Contains(edges[first.from], first) {
		return nil
	}
	via := map[vertex]edge{first.to: first}
	for queue := []vertex{first.to}; len(queue) > 0 && via[first.from].to == nil; queue = queue[1:] {
		for _, e := range edges[queue[0]] {
			if via[e.to].to == nil {
				via[e.to] = e
				queue = append(queue, e.to)
			}
		}
	}
	if via[first.from].to == nil {
		return nil
	}
	hops := []edge{via[first.from]}
	for hops[len(hops)-1] != first {
		hops = append(hops, via[hops[len(hops)-1].from])
	}
	slices.Reverse(hops)
	return hops
}
