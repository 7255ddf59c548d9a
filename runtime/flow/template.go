package flow

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Expr is an expression in a driver's configuration.
type Expr struct {
	// At is its place in the spec.
	At   string
	Eval func(c *value.Context, e *event.Event) value.Value
}

// Template is text with expressions in it.
type Template []TemplatePart

// TemplatePart is literal text, or an expression if that is not nil.
type TemplatePart struct {
	Text string
	Expr *Expr
}

// Text gives a template without expressions.
func Text(text string) Template { return Template{{Text: text}} }

// Constant gives the text of a template without expressions.
func (t Template) Constant() (text string, ok bool) {
	for _, part := range t {
		if part.Expr != nil {
			return "", false
		}
		text += part.Text
	}
	return text, true
}

// Fill appends a template's text for an event. escape appends each value, so that it stays plain text
// where it is going. If an expression fails or is null, the event becomes a dead letter.
func (w *Worker) Fill(dst []byte, t Template, e *event.Event, escape func(dst []byte, text string) []byte) (_ []byte, ok bool) {
	defer w.Release(w.Mark())
	for _, part := range t {
		if part.Expr == nil {
			dst = append(dst, part.Text...)
			continue
		}
		v := part.Expr.Eval(&w.Context, e)
		if v.IsNull() {
			w.Fail("a value in the template is null")
		}
		if w.Failed(e, part.Expr.At) {
			return dst, false
		}
		dst = escape(dst, w.Format(v))
	}
	return dst, true
}

// AppendLine appends an event, or its body if that is not nil, and a line end. A string goes out as text.
// If the body fails or is null, the event becomes a dead letter and nothing is appended.
func (w *Worker) AppendLine(dst []byte, body *Expr, e *event.Event) []byte {
	if body == nil {
		return append(append(dst, e.JSON...), '\n')
	}
	defer w.Release(w.Mark())
	v := body.Eval(&w.Context, e)
	if v.IsNull() {
		w.Fail("the body is null")
	}
	if w.Failed(e, body.At) {
		return dst
	}
	return append(append(dst, w.Format(v)...), '\n')
}
