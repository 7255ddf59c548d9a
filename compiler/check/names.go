package check

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
)

// section is the components of one kind.
type section[T model.Declaration] struct {
	kind   string
	names  []string
	byName map[string]T
	// mentioned has the names that the spec refers to, correctly or with a typo. misspelt has only the names with a typo.
	mentioned, misspelt map[string]bool
}

func newSection[T model.Declaration](kind string, all []T) *section[T] {
	s := &section[T]{kind: kind, byName: map[string]T{}, mentioned: map[string]bool{}, misspelt: map[string]bool{}}
	for _, component := range all {
		s.names = append(s.names, component.Declared().Name)
		s.byName[component.Declared().Name] = component
	}
	return s
}

// resolve gives the component that a step names, or reports that there is none.
func (s *section[T]) resolve(c *checker, name model.Text) (T, bool) {
	s.mentioned[name.Value] = true
	return s.lookUp(c, name)
}

// lookUp is resolve for a mention that does not put the component to use.
func (s *section[T]) lookUp(c *checker, name model.Text) (T, bool) {
	component, found := s.byName[name.Value]
	if found || c.spec.Broken {
		return component, found
	}
	mistake := c.errorf(diag.UnknownName, name.Pos, "there is no %s %q", s.kind, name.Value)
	mistake.Help = expr.NameHelp(name.Value, s.names, s.kind+"s")
	nearest, isNear := diag.Nearest(name.Value, s.names)
	if isNear {
		s.mentioned[nearest] = true
		s.misspelt[nearest] = true
	}
	switch {
	case s.kind == "sink" && c.topics.byName[name.Value] != nil:
		mistake.Help = "it is a topic: write publish"
		c.topics.misspelt[name.Value] = true
	case s.kind == "source" && c.topics.byName[name.Value] != nil:
		mistake.Help = "it is a topic: write subscribe"
		c.topics.misspelt[name.Value] = true
	case s.kind == "topic" && c.sinks.byName[name.Value] != nil:
		mistake.Help = "it is a sink: write to, or declare a topic of that name"
	case s.kind == "topic" && c.sources.byName[name.Value] != nil:
		mistake.Help = "it is a source: write from, or declare a topic of that name"
	default:
		mistake.Fix = expr.NameFix(name, s.names)
	}
	return component, false
}

func (c *checker) resolveNames(pipeline *model.Pipeline) {
	for _, step := range model.Flatten(pipeline.Steps) {
		switch step := step.(type) {
		case *model.From:
			source, exists := c.sources.resolve(c, step.Source)
			if exists {
				c.addReader(source, pipelineStep{pipeline, step})
			}
		case *model.Subscribe:
			for _, name := range step.Topics {
				topic, exists := c.topics.resolve(c, name)
				if exists {
					c.subscribers[topic] = append(c.subscribers[topic], pipelineStep{pipeline, step})
				}
			}
		case *model.Publish:
			c.resolvePublish(pipeline, step)
		}
		for _, name := range model.SinksOf(step) {
			_, exists := c.sinks.resolve(c, name)
			if exists && c.spec.DeadLetters != nil && name.Value == c.spec.DeadLetters.Value {
				mistake := c.errorf(diag.BadPipeline, name.Pos, "the sink %q takes the dead letters, so it can serve nothing else", name.Value)
				mistake.Help = "declare a second sink"
				mistake.Notes = []diag.Note{{Pos: c.spec.DeadLetters.Pos, Message: "dead letters are sent there"}}
			}
		}
	}
}

// addReader records the step that reads a source, or reports a second one. All stdin sources count as one.
func (c *checker) addReader(source *model.Source, reader pipelineStep) {
	earlier, isRead := c.readers[source]
	if !isRead && source.Driver != nil && source.Driver.Name == "stdin" {
		for other, otherReader := range c.readers {
			if other.Driver != nil && other.Driver.Name == "stdin" {
				earlier = otherReader
				isRead = true
			}
		}
	}
	if !isRead {
		c.readers[source] = reader
		return
	}
	mistake := c.errorf(diag.BadPipeline, reader.step.Position(), "the input of source %q is already read by the pipeline %q", source.Name, earlier.pipeline.Name)
	mistake.Help = "let one pipeline publish it to a topic, and subscribe to that in each"
	mistake.Notes = []diag.Note{{Pos: earlier.step.Position(), Message: "it is read here"}}
}

func (c *checker) resolveOtherNames() {
	if c.spec.DeadLetters != nil {
		c.sinks.resolve(c, *c.spec.DeadLetters)
	}
	for _, deployment := range c.spec.Deployments {
		for _, name := range deployment.Pipelines {
			pipeline, exists := c.pipelines.resolve(c, name)
			if exists {
				c.addToDeployment(pipeline, deployment)
			}
		}
	}
	for _, test := range c.spec.Tests {
		for _, input := range test.Inputs {
			source, exists := c.sources.lookUp(c, input.Source)
			if exists && source.Driver != nil {
				c.checkTestMeta(input.Meta, source)
			}
		}
		for _, expectation := range test.Expect {
			c.sinks.lookUp(c, expectation.Sink)
		}
	}
}

// checkUse reports the components that nothing reaches.
func (c *checker) checkUse() {
	if c.spec.Broken {
		return
	}
	for _, topic := range c.spec.Topics {
		if topic.Broken || c.topics.misspelt[topic.Name] {
			continue
		}
		if c.publishers[topic] == nil && !c.mayLackOutput {
			c.errorf(diag.NoPublisher, topic.Pos, "nothing publishes to the topic %q", topic.Name).Help =
				"end a pipeline with a publish to it, or remove the topic"
		}
		if c.subscribers[topic] == nil && !topic.Discard && !c.mayLackInput {
			c.errorf(diag.NoSubscriber, topic.Pos, "nothing subscribes to the topic %q, so its events would be lost", topic.Name).Help =
				"start a pipeline with a subscribe to it, or say that this is meant with discard: true"
		}
	}
	for _, source := range c.spec.Sources {
		if !c.sources.mentioned[source.Name] && !c.mayLackInput {
			c.unused(source.Pos, "no pipeline reads the source %q", source.Name).Help = "start one with a from, or remove the source"
		}
	}
	for _, sink := range c.spec.Sinks {
		if c.arrivals[sink] == nil && !c.sinks.misspelt[sink.Name] && !c.mayLackOutput {
			c.unused(sink.Pos, "nothing is sent to the sink %q", sink.Name).Help = "end a pipeline with a to, or remove the sink"
		}
	}
}
