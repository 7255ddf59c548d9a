// Package multiline joins the lines of one record.
//
// Its Framer cuts only where no record goes on, and leaves the rest with the stream. So a saved position is never
// inside a record, and no line is acknowledged before its event is.
package multiline

import (
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Format is another format, with its lines joined.
type Format struct {
	Of format.Joinable
	// Rule may be nil. Then only the pieces of a line that was cut are joined.
	Rule Rule
	// Timeout is how long a record waits for its next line.
	Timeout time.Duration
}

// IsText implements format.Text.
func (Format) IsText() {}

// WrapsLines implements format.Wrapping.
func (f Format) WrapsLines() bool {
	wrapping, mayWrap := f.Of.(format.Wrapping)
	return mayWrap && wrapping.WrapsLines()
}

// At implements format.Dating.
func (f Format) At(arrival time.Time) format.Format {
	dating, isDating := f.Of.(format.Dating)
	if isDating {
		f.Of = dating.At(arrival).(format.Joinable)
	}
	return f
}

// NewFramer implements format.Format.
func (f Format) NewFramer(w *event.Workspace) format.Framer {
	return &framer{format: f, workspace: w, cutter: format.LineCutter{Limits: w.Limits}}
}

// Decode implements format.Decoder. It joins within the payload.
func (f Format) Decode(text string, line int64, out format.Output) {
	if f.ReadsWhole() {
		f.Of.Decode(text, line, out)
		return
	}
	format.DecodeWhole(f, text, line, out)
}

// ReadsWhole reports whether each payload is one record, since the driver has joined its lines.
func (f Format) ReadsWhole() bool {
	whole, mayBeWhole := f.Of.(interface{ IsWhole() bool })
	return mayBeWhole && whole.IsWhole()
}

// LargestRecord gives the size past which a record takes no further line. It leaves room for the event's other fields.
func LargestRecord(limits value.Limits) int {
	return limits.EventSize - min(limits.EventSize/8, 64<<10)
}
