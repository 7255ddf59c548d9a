package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pipec-dev/pipec/compiler/model"
)

// place is a file, a store or a Kafka topic: something outside the program that a spec can both write and read, so that
// a loop can lead through it.
type place struct {
	driver string
	// brokers tell one Kafka cluster from another.
	brokers []string
	// names are paths, globs or topics. A sink has one, or a template.
	names    []string
	template *model.Template
}

// placeKeys gives the key that names the place, for each driver that is both a source and a sink.
var placeKeys = map[string][]string{"file": {"path"}, "store": {"path"}, "kafka": {"topics", "topic"}}

func newPlace(driver *model.Driver, settings []model.Setting) place {
	if driver == nil {
		return place{}
	}
	p := place{driver: driver.Name, brokers: identities(model.Lookup(settings, "brokers"))}
	for _, key := range placeKeys[driver.Name] {
		config := model.Lookup(settings, key)
		if template, ok := config.(*model.Template); ok && template.Env == nil {
			p.template = template
		}
		p.names = append(p.names, identities(config)...)
	}
	return p
}

func placeOf(sink *model.Sink) place { return newPlace(sink.Driver, sink.Config) }

func kafkaPlace(settings []model.Setting) place {
	return newPlace(&model.Driver{Name: "kafka"}, settings)
}

// variablePrefix starts the identity of a setting from the environment. No real path or topic starts like this.
const variablePrefix = "/\x00/"

// identities gives a text for each value of a setting. Two texts are equal only if the values are equal at run time.
func identities(config model.Config) (texts []string) {
	switch config := config.(type) {
	case model.ConfigString:
		return []string{config.Value}
	case model.ConfigEnv:
		return []string{variablePrefix + config.Name}
	case *model.Template:
		if config.Env != nil {
			return identities(*config.Env)
		}
	case model.ConfigList:
		for _, element := range config {
			texts = append(texts, identities(element)...)
		}
	}
	return texts
}

// edgesThrough gives an edge to each source or topic that reads what a sink writes. step is nil for dead letters.
func (c *checker) edgesThrough(from vertex, step model.Step, name model.Text, verb string) (edges []edge) {
	if sink := c.sinks.byName[name.Value]; sink != nil {
		for _, reader := range c.readersOf(placeOf(sink), step) {
			edges = append(edges, edge{from, reader, name.Pos, fmt.Sprintf("%s to sink %q, which writes what %s reads", verb, sink.Name, label(reader))})
		}
	}
	return edges
}

func (c *checker) readersOf(written place, step model.Step) (readers []vertex) {
	if written.names == nil && written.template == nil {
		return nil
	}
	names := possibleNames{parts: [][]string{written.names}}
	if written.template != nil {
		names = c.namesAt(destination{step, written.template})
	}
	for _, reader := range c.outsideReaders() {
		if reader.reads(written, names) {
			readers = append(readers, reader.vertex)
		}
	}
	return readers
}

// outsideReader is a source, or a topic in Kafka, with the place that it reads.
type outsideReader struct {
	place
	vertex vertex
}

func (c *checker) outsideReaders() []outsideReader {
	if c.outside == nil {
		c.outside = []outsideReader{}
		for _, source := range c.spec.Sources {
			if p := newPlace(source.Driver, source.Config); p.names != nil {
				c.outside = append(c.outside, outsideReader{p, source})
			}
		}
		for _, topic := range c.spec.Topics {
			if topic.Kafka != nil {
				c.outside = append(c.outside, outsideReader{kafkaPlace(topic.Kafka), topic})
			}
		}
	}
	return c.outside
}

func (r outsideReader) reads(written place, names possibleNames) bool {
	if r.driver != written.driver {
		return false
	}
	if r.driver == "kafka" {
		isSameCluster := slices.ContainsFunc(r.brokers, func(broker string) bool { return slices.Contains(written.brokers, broker) })
		return isSameCluster && slices.ContainsFunc(r.names, func(topic string) bool {
			// Whether a template gives the topic that a variable names cannot be known.
			return names.fits(topic) && (written.template == nil || !strings.HasPrefix(topic, variablePrefix))
		})
	}
	for _, name := range names.examples() {
		for _, glob := range r.names {
			name, glob := path.Clean(name), path.Clean(glob)
			if name == glob || path.IsAbs(name) == path.IsAbs(glob) && doublestar.MatchUnvalidated(glob, name) {
				return true
			}
		}
	}
	return false
}
