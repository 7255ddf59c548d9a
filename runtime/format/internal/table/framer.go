package table

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
)

// Header is the state that a stream's header lines have built up.
type Header interface {
	// Find gives where the first header line among these lines starts, or len(lines).
	Find(lines string) int
	// Read takes a header line, which it may keep.
	Read(line string)
	// Rows gives the decoder for the rows that follow.
	Rows() format.Decoder
	// Lines gives header lines that lead to the same state.
	Lines() string
}

type framer struct {
	lines  format.LineCutter
	header Header
}

// NewFramer cuts a stream of rows in which a new header may come at any line, as in concatenated files.
func NewFramer(w *event.Workspace, header Header) format.Framer {
	return &framer{format.LineCutter{Limits: w.Limits}, header}
}

func (f *framer) Cut(text string, supply format.Supply) (int, format.Decoder) {
	n, rejection, areLines := f.lines.WholeLines(text, supply)
	if !areLines {
		return n, rejection
	}
	rows := f.header.Find(text[:n])
	if rows > 0 {
		return rows, f.header.Rows()
	}
	line, _, _ := strings.Cut(text[:n], "\n")
	n = min(len(line)+1, n)
	line = format.TrimStart(strings.TrimRight(line, " \r"))
	if strings.Contains(line, "\x00") {
		return n, format.Rejection(format.HasNUL)
	}
	if strings.Contains(line, "\r") {
		return n, format.Rejection("the lines end in a bare CR: convert them to LF or CRLF")
	}
	f.header.Read(strings.Clone(line))
	return n, nil
}

func (f *framer) Preamble() (string, bool) { return f.header.Lines(), f.lines.BetweenLines() }
