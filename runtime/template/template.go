// Package template evaluates the expressions and templates in a sink's keys.
package template

import (
	"slices"
	"strings"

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

// Evaluator evaluates for one goroutine. An event for which that fails becomes a dead letter.
type Evaluator struct {
	*event.Workspace
	// Reject makes an event a dead letter. The reason must not quote its values.
	Reject func(e *event.Event, reason string)
}

// failed reports whether the expression at a place in the spec has failed, and if so rejects the event.
func (w *Evaluator) failed(e *event.Event, at string) bool {
	reason := w.TakeFailure()
	if reason != "" {
		w.Reject(e, at+": "+reason)
	}
	return reason != ""
}

// Fill appends a template's text for an event. escape appends each value, so that it stays plain text
// where it is going. If an expression fails or is null, the event becomes a dead letter.
func (w *Evaluator) Fill(dst []byte, t Template, e *event.Event, escape func(dst []byte, text string) []byte) (_ []byte, ok bool) {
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
		hasFailed := w.failed(e, part.Expr.At)
		if hasFailed {
			return dst, false
		}
		dst = escape(dst, w.Format(v))
	}
	return dst, true
}

// Body gives an event, or its body if that is not nil. If the body fails or is
// null, the event becomes a dead letter. The result lasts until the Workspace's memory is released.
func (w *Evaluator) Body(body *Expr, e *event.Event) (_ value.Value, ok bool) {
	if body == nil {
		return e.This(), true
	}
	v := body.Eval(&w.Context, e)
	if v.IsNull() {
		w.Fail("the body is null")
	}
	return v, !w.failed(e, body.At)
}

// Evaluate gives an expression's value, or null for a nil one. If it fails, the event becomes a dead letter.
func (w *Evaluator) Evaluate(expr *Expr, e *event.Event) (_ value.Value, ok bool) {
	if expr == nil {
		return value.Null(), true
	}
	v := expr.Eval(&w.Context, e)
	return v, !w.failed(e, expr.At)
}

// InZone gives the JSON of an event's time with its source's timezone applied. json is the time as the event has it.
// zoned is the expression for the result, which cannot fail. It is nil if no source has a timezone.
func (w *Evaluator) InZone(json string, zoned *Expr, e *event.Event) string {
	if zoned == nil {
		return json
	}
	return w.Encode(zoned.Eval(&w.Context, e))
}

// AppendLine appends an event's Body, a string as its text, and a line end. It appends nothing for a dead letter.
func (w *Evaluator) AppendLine(dst []byte, body *Expr, e *event.Event) []byte {
	if body == nil {
		return appendWithLineEnd(dst, e.JSON)
	}
	defer w.Release(w.Mark())
	v, ok := w.Body(body, e)
	if ok {
		dst = appendWithLineEnd(dst, w.Format(v))
	}
	return dst
}

// appendWithLineEnd grows the buffer once, since a line end could otherwise cost a copy of a large event.
func appendWithLineEnd(dst []byte, text string) []byte {
	dst = slices.Grow(dst, len(text)+1)
	dst = append(dst, text...)
	return append(dst, '\n')
}

// AppendSegment is an escape for Fill, for values in a path. It percent-encodes slashes, percent signs and control
// characters. A value of only dots is encoded too, and an empty one becomes "%", so values can never form "." or "..".
func AppendSegment(dst []byte, text string) []byte {
	const digits = "0123456789ABCDEF"
	if text == "" {
		return append(dst, '%')
	}
	onlyDots := strings.TrimLeft(text, ".") == ""
	for i := range len(text) {
		c := text[i]
		if onlyDots || c == '/' || c == '%' || c < ' ' || c == 0x7f {
			dst = append(dst, '%', digits[c>>4], digits[c&0xf])
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

// AppendVerbatim is the escape for Fill where no character has a special meaning. It changes nothing.
func AppendVerbatim(dst []byte, text string) []byte { return append(dst, text...) }
