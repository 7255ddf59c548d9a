package flow

import (
	"encoding/base64"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Failed reports whether an expression has failed since it was last asked, and if so makes the event a
// dead letter. at is the expression's place in the spec.
func (w *Worker) Failed(e *event.Event, at string) bool {
	reason := w.TakeFailure()
	if reason != "" {
		w.Reject(e, at+": "+reason)
	}
	return reason != ""
}

// Admits reports whether an event fits a topic's type, and makes it a dead letter if not.
func (w *Worker) Admits(e *event.Event, topic string, t *value.Type) bool {
	violation := w.Violation(e.This(), t, func(name string) value.Value { return w.Field(e, name) })
	if violation != "" {
		w.Reject(e, "does not fit the #event of topic "+topic+": "+violation)
	}
	return violation == ""
}

// Reject makes an event, as edited so far, a dead letter. The reason must not quote its values.
func (w *Worker) Reject(e *event.Event, reason string) { w.reject(e.Origin, e.Line, e.JSON, reason) }

func (w *Worker) reject(origin *event.Origin, line int64, raw, reason string) {
	mark, now := w.Mark(), time.Now()
	w.Component.graph.reasons.add(w.Component.Name, reason, now)
	where := w.NewRecord().Put("source", value.String(origin.Source))
	for key, member := range lex.Members(origin.Place) {
		where.Put(lex.KeyText(key), value.JSON(member))
	}
	if origin.HasOffset {
		where.Put("offset", value.Int(origin.Offset))
	}
	if origin.Receipt != nil {
		origin.Receipt.DeadLetters.Add(1)
	}
	if line > 0 {
		where.Put("line", value.Int(line))
	}
	place := where.Done()
	if w.Component.Counter(deadLettersCounter).Add(1) {
		w.Component.Log.Warn("first dead letter", "reason", reason, "origin", strings.Clone(w.Encode(place)))
	}
	letter := w.NewRecord().
		Put("time", value.String(now.UTC().Format(time.RFC3339Nano))).
		Put("component", value.String(w.Component.Name)).
		Put("reason", value.String(reason)).
		Put("origin", place)
	if raw = truncate(raw, w.Limits.EventSize); utf8.ValidString(raw) {
		letter.Put("raw", value.String(raw))
	} else {
		letter.Put("raw_base64", value.String(lex.View(base64.StdEncoding.AppendEncode(nil, []byte(raw)))))
	}
	e := event.Event{Origin: origin, Line: line}
	w.Adopt(&e, w.Encode(letter.Done()))
	w.deadLetter.Send(&e)
	w.Release(mark)

	w.Component.graph.deadLetterCount.Add(1)
}

// truncate cuts text to a size, between characters.
func truncate(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for end := size; end > max(size-utf8.UTFMax, 0); end-- {
		if utf8.RuneStart(text[end]) {
			return text[:end]
		}
	}
	return text[:size]
}

// DeadLetters sends the dead letters of the components that are added after it to a sink. What that sink
// rejects goes where dead letters went before.
func (g *Graph) DeadLetters(sink *Sink) { g.deadLetters = sink }
