package intake

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/routing"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/value"
)

// readsOwnEvents reports whether the source reads back what a pipeline has put into a disk buffer or a Kafka topic.
// Those events were counted as input at their first source.
func (in *intake) readsOwnEvents() bool {
	return in.source.Spooled || strings.HasPrefix(in.source.Name, "subscriptions.")
}

// admit counts a decoded record, and gives its event the number of its source type.
func (d *decoding) admit(route int, e *event.Event, raw string) {
	d.count(route)
	way := &d.entrances[route]
	e.Type = way.number
	if way.typeVaries {
		e.Type = d.varyingType(route, e)
	}
	d.sizes[e.Type] += int64(len(raw))
}

func (d *decoding) varyingType(route int, e *event.Event) event.TypeNumber {
	if d.router.Routes[route].KeepsLabel {
		return d.typeOfLabel()
	}
	return d.stored.typeOf(&d.worker.Workspace, e)
}

func (d *decoding) typeOfUndecodable() event.TypeNumber {
	switch {
	case d.route == routing.Undecided:
		return event.UndecodableType
	case d.router.Routes[d.route].KeepsLabel:
		return d.typeOfLabel()
	}
	return d.entrances[d.route].number
}

// typeOfLabel gives the number for the current input's label, and brings d.lastTag up to date.
func (d *decoding) typeOfLabel() event.TypeNumber {
	if d.label != d.lastLabel {
		d.setLabel(d.label)
	}
	return d.labelType
}

// setLabel fills the cache for a sender's label.
func (d *decoding) setLabel(label string) {
	d.lastLabel = strings.Clone(label)
	d.lastTag = d.router.TagForLabel(label)
	name, _ := d.worker.Text(d.lastTag) // a tag is always a text
	d.labelType = d.intake.component.Graph.SourceTypes.Number(name)
}

// storedTypes reads the source types of events from their fields, since a stored event has lost its event.TypeNumber.
type storedTypes struct {
	numbers *telemetry.SourceTypes
	// field is source_type. It is nil if the program never gives events a source type.
	field *scan.Node
	// byTag caches the numbers by the type's JSON.
	byTag map[string]event.TypeNumber
}

// maxCachedTags bounds storedTypes.byTag, since JSON can spell one name in many ways.
const maxCachedTags = 256

func newStoredTypes(g *flow.Graph) storedTypes {
	return storedTypes{numbers: g.SourceTypes, field: g.Fields.Root.Child("source_type"), byTag: map[string]event.TypeNumber{}}
}

func (s *storedTypes) typeOf(w *event.Workspace, e *event.Event) event.TypeNumber {
	if s.field == nil || e.IsLine() {
		return event.Untagged
	}
	tag := e.Get(s.field.Field)
	if !tag.Exists() {
		tag = movedTag(w, e)
	}
	if tag.Kind() != value.KindString {
		return event.UnstoredType
	}
	json := w.Encode(tag)
	number, isKnown := s.byTag[json]
	if isKnown {
		return number
	}
	name, _ := w.Text(tag) // it is a text
	number, isKnown = s.numbers.Known(name)
	if isKnown && len(s.byTag) < maxCachedTags {
		s.byTag[strings.Clone(json)] = number
	}
	return number
}

// movedTag gives unmapped.source_type, where an ocsf step puts the source type. Unless later steps have added fields,
// that is at the very end of the event, and is found there without a search through the rest.
func movedTag(w *event.Workspace, e *event.Event) value.Value {
	const key, end = `"source_type":`, `"}}`
	if rest, hasEnd := strings.CutSuffix(e.JSON, end); hasEnd {
		start := strings.LastIndexByte(rest, '"')
		if strings.HasSuffix(rest[:start], key) {
			return value.JSON(e.JSON[start : len(rest)+1])
		}
	}
	return w.Field(e, "unmapped").Field("source_type")
}
