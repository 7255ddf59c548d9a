package driver

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Choosing is a Reader that tells how the spec would have a Message read, so that its driver can join lines first.
type Choosing interface {
	Reader
	// Formats gives every format that FormatFor can.
	Formats() []format.Format
	// FormatFor gives the spec's format for a Message with these fields of the driver, or nil if a rule discards it.
	FormatFor(meta value.Value) format.Format
	// Workspace is the Reader's own.
	Workspace() *event.Workspace
}
