package driver

import (
	"io"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/value"
)

// This file has small optional interfaces between a source and the core. Each side finds them by a type assertion.

// Claiming is a Source that gives its Messages a Format of its own. A replay needs that format while the driver is not
// running.
type Claiming interface {
	Source
	MessageFormat() format.Format
}

// Choosing is a Reader that tells which format the spec would choose for a Message. A driver needs that to join the
// lines of a multiline record before it submits them.
type Choosing interface {
	Reader
	// Formats gives every format that FormatFor can.
	Formats() []format.Format
	// FormatFor gives the spec's format for a Message with this $meta, or nil if a routing rule discards it.
	FormatFor(meta value.Value) format.Format
	// Workspace gives the Reader's memory, which only the Reader's goroutine may use.
	Workspace() *event.Workspace
}

// Fed is a Stream for a driver that cannot read its bytes a second time, such as a socket's, and so cannot Pause.
type Fed interface {
	Stream
	// UseClaim gives the stream the claim for all that it holds. It must come before the first read.
	UseClaim(claim *budget.Claim)
	// Keep is called in place of Pause. It waits until the claim covers the unfinished record that the stream holds.
	Keep()
}

// Bounded is an io.Reader for a Stream that knows how many bytes it has left. The stream then sizes its buffer to fit,
// so a file that has grown by a few lines takes little memory.
type Bounded interface {
	// Left gives the most bytes that Read will still give.
	Left() int64
}

// Marked is an io.Reader for a Stream that may skip its input's byte-order mark, for example by resuming in the middle
// of a file. A reader that is not Marked must pass the mark on, as UTF-8.
type Marked interface {
	io.Reader
	// HasByteOrderMark reports whether the input starts with a mark. If so, Read gives UTF-8, whatever encoding the
	// spec names.
	HasByteOrderMark() bool
}
