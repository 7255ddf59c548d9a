package syslog

import (
	"hash/maphash"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
)

var streamSeed = maphash.MakeSeed()

// Stream gives a number that is the same for the messages of one process.
func (m *Message) Stream() uint64 {
	return maphash.Comparable(streamSeed, [...]string{m.Host, m.App, m.ProcID})
}

// IsWhole reports whether a payload is one message.
func (f Format) IsWhole() bool { return f.Whole }

// Split implements format.Joinable.
func (Format) Split(_ *event.Workspace, line string, part *format.Part) (fault string) {
	var message Message
	hasHeader := message.Read(line)
	if !hasHeader {
		part.Message = line
		part.IsBare = true
		return ""
	}
	part.Message = message.Text
	part.Stream = message.Stream()
	return ""
}

// AdoptJoined implements format.Joinable.
func (f Format) AdoptJoined(w *event.Workspace, e *event.Event, first *format.Part, text string) (fault string) {
	clock, fault := f.clock()
	if fault != "" {
		return fault
	}
	var message Message
	hasHeader := message.Read(first.Line)
	if !hasHeader {
		return NotSyslog
	}
	message.Text = text
	message.adopt(w, e, &clock)
	return ""
}
