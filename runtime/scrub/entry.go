package scrub

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Entry is an event as it entered a source or a pipeline, kept in case it fails there and becomes a dead letter. It
// points to the event's bytes, and does not copy them.
type Entry struct {
	// JSON is the event. It is empty for a line of text whose JSON has not been written yet. Raw is the record as it
	// arrived. It is valid only if JSON is empty, or if AtSource is set.
	JSON, Raw string
	// Tag is the source type that the source chose, as JSON, or empty.
	Tag   string
	Rules *Rules
	// ID identifies the record, for all events and letters that come from it. It is 0 if unknown.
	ID uint64
	// IsCounted says that a deduplicate has noted the event's key. IsExempt marks a replayed event whose key was noted
	// before it failed. A deduplicate must let it pass, and not take it for a repeat of itself.
	IsCounted, IsExempt bool
	// AtSource says that the event is in a source's parser. Its letter then has the record as it arrived.
	AtSource bool
	// IsText says that the source's format treats its records as text, even if they look like JSON.
	IsText bool
	// InWorkspace says that JSON lies in the worker's scratch memory, and must be copied to outlive the step.
	InWorkspace bool
}

// IsOnly reports whether the entry says nothing but that the event was this JSON.
func (e *Entry) IsOnly(json string) bool {
	return e.Rules == nil && e.Tag == "" && !e.AtSource && !e.IsCounted && !e.IsExempt && e.JSON == json
}

// Record is what a dead letter holds of an event.
type Record struct {
	Text string
	// IsDecoded says that Text is the scrubbed event as JSON, since it cannot be put back into its source's format.
	IsDecoded bool
	// IsWithheld says that Text must stay in the state folder.
	IsWithheld bool
	// Tag is the source type as JSON, or empty.
	Tag string
	// Lacks outlines the fields that the rules have removed. It is empty if there are none.
	Lacks Outline
	// HadMatches says that a redaction has found something in this record, and replaced it.
	HadMatches bool
	// redactions also apply to the letter's $meta.
	redactions []Redaction
	// entered is the event before the rules were applied. rules is nil if they remove nothing.
	entered string
	rules   *Rules
}

// Meta gives the JSON of a $meta as the record's letter may show it.
func (r *Record) Meta(w *event.Workspace, json string) string {
	for _, redaction := range r.redactions {
		json = redaction.Meta(w, json)
	}
	return json
}

// HasRedactions reports whether any redact step applies to the record, whether or not it found a match.
func (r *Record) HasRedactions() bool { return len(r.redactions) > 0 }

// Payload gives the $raw of the record's event without what the redactions match.
func (r *Record) Payload(w *event.Workspace, raw string) string {
	e := event.Event{JSON: r.entered, Raw: raw}
	for _, redaction := range r.redactions {
		RedactRaw(w, redaction, &e)
	}
	return e.Raw
}

// Record gives the scrubbed record, which may lie in the Workspace.
func (en *Entry) Record(w *event.Workspace) Record {
	json := en.json(w)
	record := Record{Text: json, IsWithheld: en.Rules != nil && en.Rules.Withholds, Tag: en.tag(json)}
	isScrubbed := en.Rules.applyTo(w, json)
	if isScrubbed {
		kept := en.Rules.remove(w, json)
		record.Text = en.Rules.redact(w, kept)
		record.Tag = en.tag(en.Rules.redact(w, json))
		record.Lacks = outlineOfRemoved(w, json, kept)
		record.HadMatches = record.Text != kept
		record.redactions = en.Rules.Redactions
		record.entered = json
		record.rules = en.Rules
	}
	switch {
	case en.AtSource && isScrubbed:
		record.Text, record.IsDecoded = en.asArrived(w, json, record.Text)
	case en.AtSource:
		record.Text = en.Raw
	}
	return record
}

// json gives the event that entered.
func (en *Entry) json(w *event.Workspace) string {
	if en.JSON == "" {
		return eventOfLine(w, en.Raw)
	}
	return en.JSON
}

// longestTag bounds the source type in a letter. A longer field source_type is ordinary data that happens to have that
// name.
const longestTag = 256

// tag gives the source type as JSON: the one that the source chose, or else the event's field source_type.
func (en *Entry) tag(json string) string {
	if en.Tag != "" {
		return en.Tag
	}
	field := lex.Member(json, "source_type")
	if strings.HasPrefix(field, `"`) && len(field) <= longestTag {
		return field
	}
	return ""
}

// asArrived converts a scrubbed event back to the form in which its record arrived, so that a replay can give it to
// the source's format. json is the event before scrubbing. If there is no way back, as for a CSV row that has lost a
// field, it gives the scrubbed event and true.
func (en *Entry) asArrived(w *event.Workspace, json, scrubbed string) (text string, isDecoded bool) {
	isLine := json == eventOfLine(w, en.Raw)
	if !isLine && !en.IsText {
		object, isObject := compactObject(w, en.Raw)
		if isObject {
			// Raw is not used even if nothing was removed, since it may have values that the rules have not seen,
			// such as the first of a repeated key.
			return scrubbed, object != json
		}
	}
	if scrubbed == json {
		return en.Raw, false
	}
	if isLine && scrubbed != "{}" {
		return lineOfEvent(w, scrubbed), false
	}
	return scrubbed, true
}

// eventOfLine gives the event that the lines format makes of a text. Workspace.WriteLine gives the same JSON, but only
// for the worker's current line, which this must not disturb.
func eventOfLine(w *event.Workspace, line string) string {
	json := w.Buffer()
	*json = append(*json, `{"message":`...)
	*json = lex.AppendQuoted(*json, line)
	*json = append(*json, '}')
	return lex.View(*json)
}

// lineOfEvent undoes eventOfLine.
func lineOfEvent(w *event.Workspace, json string) string {
	line, _ := w.Text(value.JSON(lex.Member(json, "message")))
	return line
}
