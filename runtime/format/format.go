// Package format is the contract between the formats and the core. Reading has two halves: a Framer goes
// through a stream in order and cuts it into pieces, and the pieces are then decoded on any core.
package format

import (
	"fmt"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Format is a way to read bytes as events. As a Decoder it reads a whole payload.
type Format interface {
	Decoder
	// NewFramer begins a stream. The Workspace is the framer's own while the stream is being cut.
	NewFramer(w *event.Workspace) Framer
}

// Text is a Format that reads lines of text, and not JSON. A routing rule on a field of the payload does not see the
// fields of its events, but the line itself parsed as JSON.
type Text interface {
	Format
	IsText()
}

// Objects is a Format that reads JSON.
type Objects interface {
	Format
	// IsPlain reports whether an object is always one event, so that one which has been scanned needs no Decode.
	IsPlain() bool
}

// Declaring is a Format in which a payload can show that it is UTF-8, whatever the spec's encoding is.
type Declaring interface {
	Format
	DeclaresUTF8(payload string) bool
}

// Dating is a Format that completes times from the clock, as with a missing year.
type Dating interface {
	Format
	// At gives the format for records that arrived at an earlier time.
	At(arrival time.Time) Format
}

// HeaderKeeper is an Output that wants to know the Preamble under which its next records are read.
type HeaderKeeper interface {
	NoteHeader(preamble string)
}

// Supply says what may follow the text that a Framer is given.
type Supply uint8

// The supplies.
const (
	// Flowing means that the buffer is full, and more is probably waiting.
	Flowing Supply = iota
	// Paused means that more may come, but perhaps not soon.
	Paused
	// Ended means that nothing follows.
	Ended
)

// Framer cuts one stream.
type Framer interface {
	// Cut takes the next n bytes of text, and gives their Decoder, or nil if they hold no records. It is
	// called on the rest until n is 0; what is left comes again, with more behind it. It must take
	// everything once the stream has Ended, and never leave much more than the size limit.
	Cut(text string, supply Supply) (n int, decoder Decoder)
	// Preamble gives text, such as header lines, that brings a new Framer to this one's state, so that
	// reading can resume here after a restart. It reports false in the middle of a record.
	Preamble() (string, bool)
}

// StartIsLost is the preamble of a stream whose start is gone, with any header that it had.
const StartIsLost = "\x00"

// Headed is a Framer that takes the first row for the header, unless it is told that the header is lost.
type Headed interface {
	Framer
	LoseHeader()
}

// Resume brings a new Framer to the state that a Preamble describes, and gives it.
func Resume(framer Framer, preamble string) Framer {
	headed, isHeaded := framer.(Headed)
	if isHeaded && preamble == StartIsLost {
		headed.LoseHeader()
	}
	for preamble != "" {
		n, _ := framer.Cut(preamble, Paused)
		if n == 0 {
			break
		}
		preamble = preamble[n:]
	}
	return framer
}

// Decoder reads one piece. It is immutable, since pieces are decoded at the same time.
type Decoder interface {
	// Decode reads text, which starts on this line.
	Decode(text string, line int64, out Output)
}

// Output takes a Decoder's records, in order. Each call releases the Workspace memory that the record took.
type Output interface {
	// Workspace is where events are made.
	Workspace() *event.Workspace
	// Event is the one event that a Decoder fills for each record, with the Workspace's Scan, Adopt or AdoptLine.
	Event() *event.Event
	// Accept passes the Event on. raw must be a part of the Decoder's text.
	Accept(raw string, line int64)
	// Reject makes a dead letter. The reason must not quote the record.
	Reject(raw string, line int64, reason string)
}

// ByteOrderMark is ignored wherever a record may start, since files get concatenated.
const ByteOrderMark = "\ufeff"

// HoleSize gives the number of NULs that start a text. A file that was truncated under its writer has such a hole
// before the next line.
func HoleSize(text string) (size int) {
	for size+8 <= len(text) && lex.Word(text[size:]) == 0 {
		size += 8
	}
	for size < len(text) && text[size] == 0 {
		size++
	}
	return size
}

// TrimStart takes off what may stand before a record and is no part of it: a hole and a byte-order mark.
func TrimStart(text string) string {
	if text == "" || text[0] != 0 && text[0] != ByteOrderMark[0] {
		return text
	}
	return trimStart(text)
}

// trimStart is a function of its own so that TrimStart stays small enough to be inlined.
func trimStart(text string) string {
	text = strings.TrimPrefix(text[HoleSize(text):], ByteOrderMark)
	return text[HoleSize(text):]
}

// HasNUL is the reason for a record with a NUL inside it.
const HasNUL = `the text has NUL bytes: if it is UTF-16, set encoding to "utf-16le" or "utf-16be"`

// Rejection is a Decoder that makes its whole piece one dead letter, for this reason.
type Rejection string

// Decode implements Decoder.
func (r Rejection) Decode(text string, line int64, out Output) { out.Reject(text, line, string(r)) }

// TooLarge is the reason for a record that is over the size limit.
func TooLarge(limits value.Limits) string {
	return fmt.Sprintf("larger than limits.event_size (%d bytes)", limits.EventSize)
}

// DecodeWhole reads a whole payload by cutting it first, for a format whose pieces depend on a header.
func DecodeWhole(f Format, text string, line int64, out Output) {
	DecodeWith(f.NewFramer(out.Workspace()), text, line, out)
}

// DecodeWith is DecodeWhole for a Framer that may have read a header.
func DecodeWith(framer Framer, text string, line int64, out Output) {
	keeper, keepsHeaders := out.(HeaderKeeper)
	for {
		n, decoder := framer.Cut(text, Ended)
		if decoder != nil && keepsHeaders {
			preamble, _ := framer.Preamble() // a header holds in the middle of a record too
			keeper.NoteHeader(preamble)
		}
		if decoder != nil {
			decoder.Decode(text[:n], line, out)
		}
		if n == 0 {
			return
		}
		line += int64(strings.Count(text[:n], "\n"))
		text = text[n:]
	}
}
