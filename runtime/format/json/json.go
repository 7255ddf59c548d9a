// Package json is the format for JSON objects: one per line, back to back, pretty-printed, or in arrays.
package json

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// Format is the json format.
type Format struct {
	// Envelope, if set, is the key of a list of events in a top-level object, such as CloudTrail's
	// Records. The list is streamed if it is the object's first member.
	Envelope string
	// Opening, if set, is a text that starts every record, from its brace on. A bad record ends before the next.
	Opening string
}

// IsPlain implements format.Objects.
func (f Format) IsPlain() bool { return f.Envelope == "" }

// NewFramer implements format.Format.
func (f Format) NewFramer(w *event.Workspace) format.Framer {
	return &framer{walker: walker{w: w, envelope: f.Envelope, opening: f.Opening}}
}

// Decode implements format.Decoder.
func (f Format) Decode(text string, line int64, out format.Output) {
	piece{envelope: f.Envelope, opening: f.Opening, closes: true}.Decode(text, line, out)
}

// piece decodes text that a framer has cut.
type piece struct {
	envelope, opening string
	start             state
	// closes says that an array which is still open at the end of the piece was cut short.
	closes bool
}

func (p piece) Decode(text string, line int64, out format.Output) {
	e := out.Event()
	k := walker{w: out.Workspace(), envelope: p.envelope, opening: p.opening, state: p.start, text: text, supply: format.Ended, closes: p.closes}
	counted := 0 // line counts the line feeds before this index
	for {
		r := k.next(e)
		if r.kind == none {
			return
		}
		line += countLines(text[counted:r.start])
		raw := text[r.start:r.end]
		counted = r.start
		if r.kind == good && e.IsVerbatim() {
			counted = r.end // it has no whitespace
		}
		switch {
		case r.kind != good:
			out.Reject(strings.TrimRight(raw, " \t\r\n"), line, k.reason)
		case p.envelope != "" && k.place == top:
			p.unwrap(raw, line, out)
		default:
			out.Accept(raw, line)
		}
	}
}

func countLines(text string) int64 {
	if text == "\n" {
		return 1
	}
	return int64(strings.Count(text, "\n"))
}

// unwrap passes on the events of an envelope whose list is not its first member, or else the object itself.
func (p piece) unwrap(raw string, line int64, out format.Output) {
	if !strings.HasPrefix(lex.Member(out.Event().JSON, p.envelope), "[") {
		out.Accept(raw, line)
		return
	}
	// The list is sought in the raw text, which outlives the Workspace and has the right lines.
	var list Member
	for member := range Members(raw) {
		if member.Key == p.envelope {
			list = member
		}
	}
	Format{}.Decode(raw[list.Start:list.End], line+countLines(raw[:list.Start]), out)
}
