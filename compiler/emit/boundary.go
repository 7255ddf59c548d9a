package emit

import (
	"net/url"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// reads is what generated code reads besides the event's fields. Where an event passes through Kafka or a disk buffer,
// the parts of $meta and $raw that are read downstream must be stored with it.
type reads struct {
	// meta has the members of $meta that are read. allMeta and raw say that $meta is read as a whole, and that $raw is read.
	meta         []string
	allMeta, raw bool
	// counts says that a summarize or a deduplicate counts the events, so that it must recognise those that are read again.
	counts bool
	// globals names the tables and secrets.
	globals []string
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (r *reads) add(other reads) {
	r.meta = union(r.meta, other.meta)
	r.allMeta = r.allMeta || other.allMeta
	r.raw = r.raw || other.raw
	r.counts = r.counts || other.counts
	r.globals = union(r.globals, other.globals)
}

// begin makes a part the one being generated. Its reads start as those of all the parts downstream of it.
func (g *generator) begin(part plan.Part) {
	g.part = part
	g.reading = reads{}
	if _, isNewEvent := part.(*plan.Summary); isNewEvent {
		return
	}
	for _, target := range plan.Targets(part) {
		g.reading.add(g.reads[target])
	}
	if topic, ok := part.(*plan.Topic); ok && topic.Kafka != nil {
		for _, other := range g.plan.Parts {
			if subscription, ok := other.(*plan.Subscription); ok && subscription.Topic == topic.Topic {
				g.reading.add(g.reads[subscription])
			}
		}
		g.reading.globals = nil // the subscribers may run in another deployment
	}
}

// carry gives the driver.Carry that stores with each event what is read downstream.
func (g *generator) carry() jen.Code {
	var members []jen.Code
	if g.reading.allMeta {
		members = append(members, keyed("AllMeta", jen.True()))
	} else if g.reading.meta != nil {
		members = append(members, keyed("Meta", jen.Index().String().Values(literals(g.reading.meta)...)))
	}
	if g.reading.raw {
		members = append(members, keyed("Raw", jen.True()))
	}
	return jen.Qual(driverPackage, "Carry").Values(members...)
}

func (g *generator) spool(spool *plan.Spool) jen.Code {
	settings := []jen.Code{keyed("Name", jen.Lit("buffers."+spool.Pipeline.Name)), keyed("MaxDisk", size(spool.MaxDisk)), keyed("Carry", g.carry())}
	settings = append(settings, g.undecodedSetting(spool.Pipeline.Steps)...)
	if g.reading.counts {
		settings = append(settings, keyed("IsCounted", jen.True()))
	}
	return g.qual("spool", "New").Call(jen.Id("g"), g.qual("spool", "Config").Values(settings...), g.member(spool.Target))
}

func without(settings []model.Setting, keys ...string) []model.Setting {
	return slices.DeleteFunc(slices.Clone(settings), func(setting model.Setting) bool { return slices.Contains(keys, setting.Key) })
}

// publisher constructs the sink that writes a topic to Kafka.
func (g *generator) publisher(topic *model.Topic) jen.Code {
	const folder = "sink/kafka"
	name := jen.Qual(templatePackage, "Text").Call(g.config(model.Lookup(topic.Kafka, "topic")))
	config := g.qual(folder, "Config").Add(g.structBody(without(topic.Kafka, "topic"), keyed("Topic", name)))
	return newSink(jen.Lit("topics."+topic.Name), g.qual(folder, "NewPublisher").Call(config, g.carry()))
}

// subscription constructs the source that reads a topic from Kafka for one subscriber.
func (g *generator) subscription(s *plan.Subscription) jen.Code {
	const folder = "source/kafka"
	group := url.PathEscape(g.plan.Spec.Name) + "." + url.PathEscape(s.Topic.Name) + "." + url.PathEscape(s.Pipeline.Name)
	config := g.qual(folder, "Config").Add(g.structBody(without(s.Topic.Kafka, "topic", "key"),
		keyed("Topics", jen.Index().String().Values(g.config(model.Lookup(s.Topic.Kafka, "topic")))), keyed("Group", jen.Lit(group))))
	settings := []jen.Code{
		keyed("Name", jen.Lit("subscriptions."+s.Topic.Name+"."+s.Pipeline.Name)),
		keyed("Driver", g.qual(folder, "NewSubscriber").Call(config)),
		keyed("Format", g.format(model.Text{Value: "json"})),
		keyed("Readers", jen.Lit(1)),
		keyed("Steps", jen.Qual(flowPackage, "Forward").Call(g.member(s.Target))),
	}
	settings = append(settings, g.undecodedSetting(s.Pipeline.Steps)...)
	return jen.Qual(intakePackage, "Add").Call(jen.Id("g"), jen.Qual(intakePackage, "Source").Add(lines(settings...)))
}
