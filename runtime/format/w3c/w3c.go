// Package w3c is the format of W3C extended logs, as IIS, CloudFront and Exchange write them.
package w3c

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/csv"
)

// Format is the w3c format.
type Format struct{}

// NewFramer implements format.Format.
func (Format) NewFramer(w *event.Workspace) format.Framer { return csv.NewW3CFramer(w) }

// Decode implements format.Decoder.
func (f Format) Decode(text string, line int64, out format.Output) {
	format.DecodeWhole(f, text, line, out)
}
