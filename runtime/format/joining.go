package format

import (
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
)

// Joinable is a Format with a record on each line, whose messages can be joined.
type Joinable interface {
	Text
	// Split reads a line. If it is none of the format's, it gives the reason. The part may lie in the Workspace.
	Split(w *event.Workspace, line string, part *Part) (fault string)
	// AdoptJoined makes e the event of a part, with another message.
	AdoptJoined(w *event.Workspace, e *event.Event, first *Part, message string) (fault string)
}

// Part is what one line adds to a record.
type Part struct {
	Line, Message string
	// Time and Attributes, which is JSON, are for the format's own use.
	Time, Attributes string
	// Stream is the same for the lines that may be joined.
	Stream uint64
	// IsBare says that the line has no header. It can only continue the line before it.
	IsBare bool
	// IsCut says that a container runtime has split a long line here, so the stream's next line is the rest of it.
	IsCut bool
}

// Holding is a Framer that leaves whole lines uncut while more of their record may come.
type Holding interface {
	Framer
	// Due gives the time at which it would stop waiting for some of them. It is zero if there are none.
	Due() time.Time
	// Expire says that no more text has come by now, so that the next Cut may take the lines whose time has passed.
	Expire(now time.Time)
}

// Spanning is a Framer whose records may go on in another stream, as in the next generation of a rotated file.
type Spanning interface {
	Framer
	// Continuation gives the size of the whole lines at the start of sequel that must be cut together with held, which
	// is the text that the Framer has left uncut.
	Continuation(held, sequel string) int
}

// Wrapping is a Format whose records may only carry the lines of another program, in their field message.
type Wrapping interface {
	Format
	// WrapsLines reports whether they do. Routing then takes that field for the payload.
	WrapsLines() bool
}

// CopyTaker is an Output that takes a record whose text is not a part of the Decoder's.
type CopyTaker interface {
	// AcceptCopy is Accept for a raw that never changes. start is a part of the Decoder's text, where the record starts.
	AcceptCopy(raw, start string, line int64)
}
