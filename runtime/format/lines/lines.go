// Package lines is the format that makes each line of text {"message": line}.
package lines

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// Format is the lines format.
type Format struct {
	// Whole makes a message one event, however many lines it has.
	Whole bool
}

// IsText implements format.Text.
func (Format) IsText() {}

// NewFramer implements format.Format.
func (Format) NewFramer(w *event.Workspace) format.Framer {
	return &framer{format.LineCutter{Limits: w.Limits}}
}

// Decode implements format.Decoder.
func (f Format) Decode(text string, first int64, out format.Output) {
	if f.Whole && len(text) > out.Workspace().Limits.EventSize {
		out.Reject(text, first, format.TooLarge(out.Workspace().Limits))
	} else if f.Whole {
		accept(text, first, out)
	} else {
		for number, line := range format.Lines(text, first, out) {
			if !format.IsBlank(line) {
				accept(line, number, out)
			}
		}
	}
}

func accept(line string, number int64, out format.Output) {
	const opening = `{"message":`
	w, e := out.Workspace(), out.Event()
	json := w.Buffer()
	*json = append(lex.AppendQuoted(append(*json, opening...), line), '}')
	w.AdoptUnlocated(e, lex.View(*json))
	if message := w.Table.Root.Child("message"); message != nil {
		span := &e.Spans[message.Field]
		span.Start, span.End = uint32(len(opening)), uint32(len(*json)-1)
	}
	out.Accept(line, number)
}

type framer struct{ lines format.LineCutter }

func (f *framer) Cut(text string, supply format.Supply) (int, format.Decoder) {
	return f.lines.Cut(text, supply, Format{})
}

func (f *framer) Preamble() (string, bool) { return "", f.lines.BetweenLines() }
