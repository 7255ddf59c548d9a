package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/compiler/columns"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// stream is what is known about the events at one place.
type stream struct {
	expr.Scope
	// endless, if not nil, points at an input that never finishes.
	endless *diag.Note
	// partitionings has each way in which the events may have been shared out among replicas. workers says how they
	// were shared out among the workers of a parallel, or is nil outside one.
	partitionings []partitioning
	workers       *partitioning
	// derivations says which fields the locals, and the fields that hold a hash, were computed from.
	derivations derivations
}

// unknownStream stands in for the events after a mistake. Nothing is reported about what is read from it.
var unknownStream = stream{Scope: expr.Scope{Event: types.Unknown, Meta: types.Unknown, Raw: types.Unknown}}

// lostStream is unknownStream behind a step that the loader refused, which may also have defined any local.
var lostStream = stream{Scope: expr.LostScope}

// maxPartitionings bounds the partitionings that a stream keeps, since each split and join of the graph doubles them.
const maxPartitionings = 16

// join gives the stream where several meet.
func join(streams []stream) stream {
	if len(streams) == 0 {
		return unknownStream
	}
	all := stream{workers: streams[0].workers, derivations: joinDerivations(streams)}
	scopes := make([]expr.Scope, len(streams))
	for i, s := range streams {
		scopes[i] = s.Scope
		all.endless = cmp.Or(all.endless, s.endless)
		for _, split := range s.partitionings {
			if len(all.partitionings) < maxPartitionings && !slices.Contains(all.partitionings, split) {
				all.partitionings = append(all.partitionings, split)
			}
		}
	}
	all.Scope = expr.Join(scopes...)
	return all
}

// departure gives what leaves a source or a topic.
func (c *checker) departure(from model.Declaration) stream {
	s, known := c.departures[from]
	if known {
		return s
	}
	s = unknownStream
	if topic, ok := from.(*model.Topic); ok && topic != nil && topic.Event != nil {
		s.Event = declaredType(topic)
	} else if c.isDryRun {
		s.Event = types.OpenRecord
	}
	return s
}

func (c *checker) typeTopic(topic *model.Topic) {
	s := join(c.arrivals[topic])
	switch {
	case topic.Broken:
		s.Event = types.Unknown
	case topic.Event != nil:
		arrived, arriving := s.Event, s.Event.Field(sourceTypeKey)
		// A declared type does not hide which source types can arrive.
		s.Event = declaredType(topic)
		if arriving.IsListed() && s.Event.Field(sourceTypeKey).Gone == nil && !s.Event.Field(sourceTypeKey).IsListed() {
			s.Event = s.Event.With(sourceTypeKey, arriving)
		}
		// OCSF's types do not declare the source type, which lies in unmapped.
		if arrived.OCSF != nil && !s.Event.Knows(sourceTypeKey) {
			s.Event = s.Event.With(sourceTypeKey, arriving)
		}
		s.Event = s.Event.WithMovedTag(arrived.MovedTag).WithOCSF(arrived.OCSF, arrived.Spoiled).WithAlerts(arrived.Alerts)
	case c.mayLackOutput:
		s.Scope = unknownStream.Scope
	}
	if topic.Kafka != nil {
		c.typeSettings(topic.Kafka, s.Scope)
		s.endless = &diag.Note{Pos: topic.Pos, Message: fmt.Sprintf("the topic %q is read from Kafka, and never finishes", topic.Name)}
		s.partitionings = []partitioning{topicPartitioning(topic)}
		s.Zones = s.Zones.WithoutSources()
	}
	c.departures[topic] = s
	c.result.Topics[topic.Name] = s.Event
}

func declaredType(topic *model.Topic) *types.Type {
	// At run time an event keeps its undeclared fields, so their absence is only assumed.
	return types.FromShape(topic.Event, types.Missing(&types.Cause{
		Reason: fmt.Sprintf("the #event of topic %q does not declare it", topic.Name),
		Note:   diag.Note{Pos: topic.Event.Pos, Message: "declare it here, or open the type with ..."},
	}).Assume())
}

func (c *checker) typeSinks() {
	if name := c.spec.DeadLetters; name != nil && c.sinks.byName[name.Value] != nil {
		sink := c.sinks.byName[name.Value]
		c.arrivals[sink] = append(c.arrivals[sink], stream{Scope: expr.Scope{
			Event: deadLetterType, Meta: types.Any, Raw: types.Missing(&types.Cause{Reason: "a dead letter has the record in its field raw"}),
		}})
	}
	for _, sink := range c.spec.Sinks {
		s := join(c.arrivals[sink])
		if c.mayLackOutput {
			s = unknownStream
		}
		c.typeSettings(sink.Config, s.Scope)
		c.addZonedTime(sink, s.Scope)
		addZone(sink, s.Zones)
		c.checkDestinationNames(sink, s.Event)
		c.result.Sinks[sink.Name] = s.Event
		if sink.TakesColumns() {
			sink.Event = columns.Of(c.asWritten(s.Event))
			c.checkParquet(sink)
		}
	}
}

// addZonedTime gives a sink that finds its events' times by itself a setting that applies their sources' timezone.
func (c *checker) addZonedTime(sink *model.Sink, scope expr.Scope) {
	if sink.Driver == nil || sink.Driver.TimeField == "" {
		return
	}
	zoned := c.ZonedField(model.Text{Value: sink.Driver.TimeField, Pos: sink.Pos}, scope)
	if zoned != nil {
		sink.Config = append(sink.Config, model.Setting{Key: "zoned_time", Pos: sink.Pos, Value: zoned})
	}
}

// addZone gives a sink that may find times in any field a setting for the timezone of each event's source.
func addZone(sink *model.Sink, zones *expr.Zones) {
	if sink.Driver == nil || !sink.Driver.IsZoned {
		return
	}
	zone := zones.OfEvent()
	if zone != nil {
		name := &model.Expr{Source: model.Text{Value: "timezone", Pos: sink.Pos}, Root: zone}
		sink.Config = append(sink.Config, model.Setting{Key: "zone", Pos: sink.Pos, Value: name})
	}
}

func (c *checker) typeSettings(settings []model.Setting, scope expr.Scope) {
	for _, setting := range settings {
		switch value := setting.Value.(type) {
		case *model.Expr:
			if setting.Key == "time" {
				c.TimeKey(value, scope)
			} else {
				c.Type(value, scope)
			}
		case *model.Template:
			c.Template(value, scope)
		case model.ConfigMap:
			for _, entry := range value {
				c.typeSettings([]model.Setting{{Value: entry.Value}}, scope)
			}
		}
	}
}
