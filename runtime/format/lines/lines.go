// Package lines is the format that makes each line of text {"message": line}.
package lines

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
)

// Format is the lines format.
type Format struct {
	// Whole makes a message one event, however many lines it has.
	Whole bool
}

// IsContentType reports whether a request's Content-Type says that it is lines of text.
func IsContentType(contentType string) bool {
	return strings.HasPrefix(strings.ToLower(contentType), "text/plain")
}

// IsText implements format.Text.
func (Format) IsText() {}

// NewFramer implements format.Format.
func (Format) NewFramer(w *event.Workspace) format.Framer {
	return format.NewLineFramer(w, Format{})
}

// Decode implements format.Decoder.
func (f Format) Decode(text string, first int64, out format.Output) {
	for number, line := range format.Records(text, first, f.Whole, out) {
		out.Workspace().AdoptLine(out.Event(), line)
		out.Accept(line, number)
	}
}

// DeclaresUTF8 implements format.Declaring. A whole message is a string that came inside JSON.
func (f Format) DeclaresUTF8(string) bool { return f.Whole }

// Split implements format.Joinable.
func (Format) Split(_ *event.Workspace, line string, part *format.Part) (fault string) {
	part.Message = line
	return ""
}

// AdoptJoined implements format.Joinable.
func (Format) AdoptJoined(w *event.Workspace, e *event.Event, _ *format.Part, message string) (fault string) {
	w.AdoptLine(e, message)
	return ""
}
