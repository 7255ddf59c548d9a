package model

// OCSF makes the event one of a class of the Open Cybersecurity Schema Framework.
type OCSF struct {
	At
	Class Text
	// HasMap says that Map builds a new event. Otherwise the step validates the event as it is against the class.
	HasMap bool
	Map    []Assignment
	// OrBaseEvent makes a base event of one that lacks what the class requires.
	OrBaseEvent bool

	// Known is checked: without a map, it has every attribute that the event can have. It is nil if that may be any.
	Known []KnownAttribute
	// Claims is checked: without a map, it has the attributes that the step derives itself, such as class_uid, and
	// that the incoming event may already have.
	Claims []Path
	// HasUnmapped is checked: the events that come to a map are known to have a field unmapped, as OCSF events do.
	HasUnmapped bool
	// SourceType is checked: the name of the step's parser, or empty in a pipeline.
	SourceType string
}

// TagPlace is checked: it says where the tag, the field source_type, lies in the events that reach an editing step.
// An ocsf step moves it from the top level into unmapped.
type TagPlace struct {
	// MayBeMoved says that some have it in unmapped, and IsMoved that all do.
	MayBeMoved, IsMoved bool
	// IsFixed says that the step is in a parser, whose events must keep their tag.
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
	for _, step := range s.AllSteps() {
		_, isOCSF := step.(*OCSF)
		if isOCSF {
			return true
		}
	}
	return false
}
