package event

import (
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// The fields of an event that is a line of text.
const (
	messageKey = "message"
	tagKey     = "source_type"
)

// AdoptLine makes e {"message": line}, but does not write that yet, since a parser often only takes the line apart.
// Such an event may be given to a Draft's Begin, to TagLine and to WriteLine, and to nothing else.
func (w *Workspace) AdoptLine(e *Event, line string) {
	w.line = line
	w.lineTag = value.Null()
	e.JSON = ""
	e.Spans = nil
}

// IsLine reports whether the event comes from AdoptLine, and has not been written since.
func (e *Event) IsLine() bool { return e.JSON == "" }

// TagLine sets the source_type of the current line.
func (w *Workspace) TagLine(tag value.Value) { w.lineTag = tag }

// WriteLine writes the JSON of an event that IsLine, and leaves any other alone.
func (w *Workspace) WriteLine(e *Event) {
	if !e.IsLine() {
		return
	}
	if w.lineDraft == nil {
		w.lineDraft = w.NewUnlimitedDraft([]scan.Path{})
	}
	w.lineDraft.Begin(e)
	w.lineDraft.Write()
}

// Size is the length of an event's JSON. For one that IsLine it leaves out the escapes.
func (w *Workspace) Size(e *Event) int {
	if !e.IsLine() {
		return len(e.JSON)
	}
	return w.sizeAround() + len(`""`) + len(w.line)
}

// sizeAround is the length of the current line's JSON without the quoted line itself.
func (w *Workspace) sizeAround() int {
	size := len(`{"` + messageKey + `":}`)
	if w.lineTag.Exists() {
		size += len(`,"`+tagKey+`":`) + len(w.Encode(w.lineTag))
	}
	return size
}

// roomForLine raises a limit to the size of the line's JSON, so that a line which the source has accepted cannot fail
// only because of its escapes.
func (w *Workspace) roomForLine(limit int) int {
	const longestEscape, longestTag = len(`\u0000`), 1024
	if len(w.line)*longestEscape+longestTag < limit {
		return limit
	}
	return max(limit, w.sizeAround()+lex.QuotedSize(w.line))
}
