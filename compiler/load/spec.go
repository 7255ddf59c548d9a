package load

import (
	"cmp"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/model"
)

func (l *loader) spec(root *node, defaultName string) *model.Spec {
	spec := &model.Spec{Name: defaultName, Formats: map[string]*model.Shape{}}
	for _, format := range catalog.Definition("Formats").Keys {
		spec.Formats[format.Name] = format.Type.Shape()
	}
	spec.Broken = !l.acceptSections(root)
	if root.kinds != model.Record {
		return spec
	}
	spec.Sources = each(l, root.get("sources"), l.source)
	spec.Parsers = each(l, root.get("parsers"), l.parser)
	for _, source := range spec.Sources {
		l.checkEncodings(source, spec.Parsers)
		l.checkMultiline(source, spec.Parsers)
	}
	spec.Topics = each(l, root.get("topics"), l.topic)
	spec.Pipelines = each(l, root.get("pipelines"), l.pipeline)
	spec.Sinks = each(l, root.get("sinks"), l.sink)
	spec.Tables = each(l, root.get("tables"), l.table)
	spec.Functions = each(l, root.get("functions"), l.function)
	spec.Patterns = each(l, root.get("patterns"), l.pattern)
	spec.Deployments = each(l, root.get("deployments"), l.deployment)
	spec.Tests = each(l, root.get("tests"), l.test)
	spec.DeadLetters = root.get("dead_letters").get("to").optionalText()
	spec.SendsRawLetters = root.get("dead_letters").get("raw").isTrue()
	spec.Renamed = l.renamed(root.get("renamed"))
	spec.Limits = l.limits(root)
	if name := root.get("name"); name != nil {
		spec.Name = name.string()
		if strings.Trim(spec.Name, ".") == "" {
			l.refuse(name.text.Pos, "the name cannot be only dots, since it names the state folder")
		}
	}
	if len(spec.Pipelines) == 0 && !spec.Broken {
		l.refuse(cmp.Or(root.get("pipelines"), root).pos, "the spec has no pipelines").Help = `add one: pipelines: main: [{from: "a source"}, {to: "a sink"}]`
	}
	return spec
}

// acceptSections checks the top level, but not yet the components in each section.
func (l *loader) acceptSections(root *node) bool {
	sections := *catalog.Definition("Spec")
	sections.Keys = slices.Clone(sections.Keys)
	for i, key := range sections.Keys {
		if key.Type.Rest != nil {
			section := *key
			section.Type = &catalog.Type{Kinds: model.Record, Form: catalog.Section}
			sections.Keys[i] = &section
		}
	}
	before := l.faults
	l.accept(root, &sections)
	return l.faults == before
}

// each builds the components of a section, and marks those in which something was refused.
func each[T model.Declaration](l *loader, section *node, build func(*node) T) (all []T) {
	for _, n := range section.all() {
		before := l.faults
		if n.key == "" {
			l.refuse(n.pos, "a name in %s cannot be empty", section.key)
		}
		component := build(n)
		*component.Declared() = model.Component{Name: n.key, Pos: n.pos, Broken: l.faults > before}
		all = append(all, component)
	}
	return all
}

// usable checks n against a definition of the schema. It gives n, or nil if n cannot be used at all.
func (l *loader) usable(n *node, definition string) *node {
	isUsable := l.accept(n, catalog.Definition(definition))
	if isUsable {
		return n
	}
	return nil
}

func (l *loader) parser(n *node) *model.Parser {
	n = l.usable(n, "Parser")
	return &model.Parser{
		Format:    n.get("format").optionalText(),
		Timezone:  l.timezone(n.get("timezone")),
		Encoding:  l.encoding(n.get("encoding")),
		Multiline: l.multiline(n.get("multiline")),
		Steps:     l.steps(n.get("steps")),
	}
}

func (l *loader) topic(n *node) *model.Topic {
	n = l.usable(n, "Topic")
	if n == nil {
		return &model.Topic{}
	}
	topic := &model.Topic{Discard: n.get("discard").isTrue()}
	if kafka := n.get("kafka"); kafka != nil {
		l.checkTLS(kafka.get("tls"), false)
		l.checkAddresses(kafka, catalog.Definition("KafkaTopic"))
		topic.Kafka = settings(kafka, catalog.Definition("KafkaTopic"))
	}
	if event := n.value.LookupPath(cue.MakePath(cue.Def("event"))); event.Exists() {
		topic.Event = l.eventShape(event, n)
	}
	return topic
}

func (l *loader) pipeline(n *node) *model.Pipeline { return &model.Pipeline{Steps: l.steps(n)} }

func (l *loader) function(n *node) *model.Function {
	n = l.usable(n, "Function")
	return &model.Function{Params: n.get("params").texts(), Body: n.get("body").expr()}
}

func (l *loader) pattern(n *node) *model.Pattern {
	l.accept(n, &catalog.Type{Kinds: model.String})
	return &model.Pattern{Source: n.text}
}

func (l *loader) deployment(n *node) *model.Deployment {
	n = l.usable(n, "Deployment")
	return &model.Deployment{Pipelines: n.get("pipelines").texts(), Replicas: int(n.get("replicas").int())}
}

func (l *loader) renamed(section *node) (renames []model.Renaming) {
	for _, n := range section.all() {
		if n.kinds != model.String {
			l.refuse(n.pos, "%s must be a component's new name", n.path()).Help = `write renamed: "pipelines.old": "pipelines.new", with the quotes`
			continue
		}
		renames = append(renames, model.Renaming{Old: model.Text{Value: n.key, Pos: n.pos}, New: n.text})
	}
	return renames
}

func (l *loader) limits(root *node) model.Limits {
	n := root.get("limits")
	if n == nil {
		n = l.usable(&node{kinds: model.Record}, "Limits")
	}
	return model.Limits{
		EventSize: n.get("event_size").int(), Depth: n.get("depth").int(), RequestSize: n.get("request_size").int(),
		Memory: n.get("memory").int(), Paths: n.get("paths").int(),
	}
}
