package model

// OCSF makes the event one of a class of the Open Cybersecurity Schema Framework.
type OCSF struct {
	At
	Class Text
	// HasMap says that Map builds a new event. Otherwise the event is held to the class as it is.
	HasMap bool
	Map    []Assignment
	// OrBaseEvent makes a base event of one that lacks what the class requires.
	OrBaseEvent bool

	// Known is checked: without a map, it has every attribute that the event can have. It is nil if that may be any.
	Known []KnownAttribute
	// Claims is checked: without a map, it has the attributes that the step sets, and that the event may have already.
	Claims []Path
	// HasUnmapped is checked: the events that come to a map are known to have a field unmapped, as OCSF events do.
	HasUnmapped bool
	// SourceType is checked: the name of the step's parser, or empty in a pipeline.
	SourceType string
}

// TagPlace is checked: it says where the source type lies in the events that come to a step that edits.
type TagPlace struct {
	// MayBeMoved says that some have it in unmapped, and IsMoved that all do.
	MayBeMoved, IsMoved bool
	// IsFixed says that the step is in a parser, which cannot lose it.
	IsFixed bool
}

// PlaceTag sets the TagPlace of the step that embeds it.
func (p *TagPlace) PlaceTag(place TagPlace) { *p = place }

// KnownAttribute is a field that an event may have when it comes to an OCSF step.
type KnownAttribute struct {
	Path Path
	// Constant is its JSON, if every event has the same.
	Constant string
	// IsProved says that any value but null fits the attribute.
	IsProved bool
}

// UsesOCSF reports whether any step is an OCSF, behind which the source type lies in unmapped.
func (s *Spec) UsesOCSF() bool {
	var steps []Step
	for _, parser := range s.Parsers {
		steps = append(steps, parser.Steps...)
	}
	for _, pipeline := range s.Pipelines {
		steps = append(steps, pipeline.Steps...)
	}
	for _, step := range Flatten(steps) {
		_, isOCSF := step.(*OCSF)
		if isOCSF {
			return true
		}
	}
	return false
}
