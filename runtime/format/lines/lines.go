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
	return format.NewLineFramer(w, Format{})
}

// Decode implements format.Decoder.
func (f Format) Decode(text string, first int64, out format.Output) {
	for number, line := range format.Records(text, first, f.Whole, out) {
		accept(line, number, out)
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
