// Package syslog is the format of syslog messages: RFC 5424, RFC 3164, and what devices make of them.
//
// The reader takes a part of a header only where its shape or its place leaves no doubt. The rest stays in the text.
package syslog

import (
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/internal/zones"
)

// Format is the syslog format.
type Format struct {
	// Whole makes a payload one message, however many lines it has.
	Whole bool
	// Zone is the IANA name of the zone of times that have no offset. If it is empty, they are in UTC.
	// A program that names one must import time/tzdata, to run where there are no zone files.
	Zone string
	// arrival, unless it is zero, takes the place of the clock.
	arrival time.Time
}

// At implements format.Dating.
func (f Format) At(arrival time.Time) format.Format {
	f.arrival = arrival
	return f
}

// IsText implements format.Text.
func (Format) IsText() {}

// NewFramer implements format.Format.
func (f Format) NewFramer(w *event.Workspace) format.Framer {
	return format.NewLineFramer(w, Format{Zone: f.Zone})
}

func (f Format) clock() (clock Clock, fault string) {
	clock.now = f.arrival
	if f.Zone == "" {
		return clock, ""
	}
	clock.Zone = zones.Named(f.Zone)
	if clock.Zone == nil {
		return clock, "this machine has no data for the timezone " + f.Zone
	}
	return clock, ""
}

// Decode implements format.Decoder.
func (f Format) Decode(text string, first int64, out format.Output) {
	clock, fault := f.clock()
	if fault != "" {
		format.LineRejection(fault).Decode(text, first, out)
		return
	}
	w := out.Workspace()
	var message Message
	for number, line := range format.Records(text, first, f.Whole, out) {
		line = trimEnd(line)
		ok := message.Read(line)
		if ok {
			message.adopt(w, out.Event(), &clock)
			out.Accept(line, number)
		} else if line != "" {
			out.Reject(line, number, NotSyslog)
		}
	}
}
