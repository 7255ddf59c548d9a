package hec

import (
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// scratch is the working memory of a request. It is reused once the request is answered.
type scratch struct {
	// exact scans with the program's limit on depth, so the core need not scan its events again. lenient allows twice
	// the depth: an event that is too deep then reaches the core and becomes one dead letter, and the request goes on.
	exact, lenient event.Workspace
	messages       []driver.Message
	spans          []scan.Span
	// seconds is the time of the current envelope, as JSON.
	seconds []byte
	// lastLabel is a copy of the previous message's label, which the next message usually shares.
	lastLabel string
}

func newScratch(fields *scan.Table, limits driver.Limits) *scratch {
	s := &scratch{spans: []scan.Span{}}
	s.exact.Table = fields
	s.lenient.Table = fields
	s.exact.Limits = value.Limits{EventSize: limits.RequestSize, Depth: limits.Depth + 1}
	s.lenient.Limits = value.Limits{EventSize: limits.RequestSize, Depth: 2*limits.Depth + 1}
	return s
}

func (s *scratch) reset() {
	s.exact.Shrink()
	s.lenient.Shrink()
	clear(s.messages)
	s.seconds = driver.Reuse(s.seconds)
	s.messages = s.messages[:0]
	s.spans = s.spans[:0]
	s.lastLabel = ""
}

// handOver gives the messages so far, and starts new arrays, since the core still reads the old ones.
func (s *scratch) handOver() []driver.Message {
	messages := s.messages
	s.messages = make([]driver.Message, 0, len(messages))
	s.spans = make([]scan.Span, 0, len(s.spans))
	return messages
}

// locate gives the spans of the program's fields, counted from the start of an envelope's event.
func (s *scratch) locate(envelope *event.Event) []scan.Span {
	first, start := len(s.spans), envelope.Spans[fieldEvent].Start
	for _, span := range envelope.Spans[len(envelopePaths):] {
		if span.End != 0 {
			span = scan.Span{Start: span.Start - start, End: span.End - start}
		}
		s.spans = append(s.spans, span)
	}
	return s.spans[first:]
}
