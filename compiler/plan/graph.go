package plan

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// planner makes each part when something first sends to it. So a part is listed after all the parts that it sends to.
type planner struct {
	plan        *Plan
	sinks       map[string]*Sink
	topics      map[string]*Topic
	subscribers map[string][]*model.Pipeline
	entries     map[*model.Pipeline]Part
	added       map[Part]bool
}

// New plans a spec that has passed the checker.
func New(spec *model.Spec) *Plan {
	p := &planner{
		plan: &Plan{Spec: spec}, sinks: map[string]*Sink{}, topics: map[string]*Topic{},
		subscribers: map[string][]*model.Pipeline{}, entries: map[*model.Pipeline]Part{}, added: map[Part]bool{},
	}
	sources := map[string]*model.Source{}
	for _, source := range spec.Sources {
		sources[source.Name] = source
	}
	for _, sink := range spec.Sinks {
		p.sinks[sink.Name] = &Sink{sink}
	}
	for _, topic := range spec.Topics {
		p.topics[topic.Name] = &Topic{Topic: topic}
	}
	for _, pipeline := range spec.Pipelines {
		if subscribe, ok := pipeline.Steps[0].(*model.Subscribe); ok {
			for _, topic := range subscribe.Topics {
				if !slices.Contains(p.subscribers[topic.Value], pipeline) {
					p.subscribers[topic.Value] = append(p.subscribers[topic.Value], pipeline)
				}
			}
		}
	}

	if spec.DeadLetters != nil {
		p.plan.DeadLetters = p.sink(spec.DeadLetters.Value)
	}
	for _, pipeline := range spec.Pipelines {
		if _, subscribes := pipeline.Steps[0].(*model.Subscribe); !subscribes {
			p.source(pipeline, sources)
		}
	}
	p.assignDeployments()
	return p.plan
}

func (p *planner) add(part Part) {
	if !p.added[part] {
		p.added[part] = true
		p.plan.Parts = append(p.plan.Parts, part)
	}
}

func (p *planner) sink(name string) *Sink {
	p.add(p.sinks[name])
	return p.sinks[name]
}

func (p *planner) topic(name string) *Topic {
	topic := p.topics[name]
	if !p.added[topic] {
		for _, pipeline := range p.subscribers[name] {
			if topic.Kafka != nil {
				p.add(&Subscription{topic.Topic, pipeline, p.entry(pipeline)})
			} else {
				topic.Subscribers = append(topic.Subscribers, p.entry(pipeline))
			}
		}
		p.add(topic)
	}
	return topic
}

// entry gives the part that a subscriber starts with.
func (p *planner) entry(pipeline *model.Pipeline) Part {
	if entry := p.entries[pipeline]; entry != nil {
		return entry
	}
	step := pipeline.Steps[0].(*model.Subscribe)
	var entry Part = &Subscriber{pipeline, step.Buffer == model.BufferDrop, p.target(pipeline, pipeline.Steps[1:], nil)}
	p.add(entry)
	if step.Buffer == model.BufferDisk {
		entry = &Spool{pipeline, step.MaxDisk, entry}
		p.add(entry)
	}
	p.entries[pipeline] = entry
	return entry
}

// source plans a pipeline that starts with `from`. A `parallel` around the `from` sets the number of readers, and the
// steps after that block get a stage of their own.
func (p *planner) source(pipeline *model.Pipeline, sources map[string]*model.Source) {
	source := &Source{Readers: 1, Stage: &Stage{Pipeline: pipeline}}
	steps := pipeline.Steps
	var after Op
	for {
		readers, ok := steps[0].(*model.Parallel)
		if !ok {
			break
		}
		source.Readers = readers.Jobs
		source.Stage.OwnConnections = true
		after = p.handOver(pipeline, steps[1:], after)
		steps = readers.Steps
	}
	source.Source = sources[steps[0].(*model.From).Source.Value]
	source.Stage.Ops = p.lower(source.Stage, steps[1:], after, false)
	p.add(source)
}

// Parser gives the ops of a parser, which has neither state nor outputs.
func Parser(parser *model.Parser) []Op {
	return new(planner).lower(&Stage{}, parser.Steps, Next{}, false)
}
