// Package lines is the format that makes each line of text {"message": line}.
package lines

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// Format is the lines format.
type Format struct{}

// NewFramer implements format.Format.
func (Format) NewFramer(w *event.Workspace) format.Framer {
	return &framer{format.LineCutter{Limits: w.Limits}}
}

// Decode implements format.Decoder.
func (Format) Decode(text string, first int64, out format.Output) {
	w, e := out.Workspace(), out.Event()
	message := w.Table.Root.Child("message")
	for number, line := range format.Lines(text, first, out) {
		if format.IsBlank(line) {
			continue
		}
		const opening = `{"message":`
		json := w.Buffer()
		*json = append(lex.AppendQuoted(append(*json, opening...), line), '}')
		w.AdoptUnlocated(e, lex.View(*json))
		if message != nil {
			span := &e.Spans[message.Field]
			span.Start, span.End = uint32(len(opening)), uint32(len(*json)-1)
		}
		out.Accept(line, number)
	}
}

type framer struct{ lines format.LineCutter }

func (f *framer) Cut(text string, supply format.Supply) (int, format.Decoder) {
	return f.lines.Cut(text, supply, Format{})
}

func (f *framer) Preamble() (string, bool) { return "", f.lines.BetweenLines() }
