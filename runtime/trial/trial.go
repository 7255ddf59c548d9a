// Package trial has the sources and sinks that take the place of the real ones under pipec test and pipec try.
// The program reads a Case from stdin, and prints a line of JSON for each event that a sink would send.
package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format/lines"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/unpack"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Case is what a program reads from stdin.
type Case struct {
	Inputs []Input
	// Now, if not empty, is the time in RFC 3339.
	Now string
	// Sample, if not nil, is read in place of Inputs.
	Sample *Sample
	// Traces has the program print a Note for each record, and at each Probe.
	Traces bool
}

// Input is one payload for a source.
type Input struct {
	Source, Meta, Label string
	// IsText says that the transport has marked the payload as text.
	IsText  bool
	Payload []byte
}

// current reads the Case once, and stops the clock if the Case sets Now.
var current = sync.OnceValues(func() (c Case, err error) {
	err = json.NewDecoder(os.Stdin).Decode(&c)
	now, isFixed := instant.Parse(c.Now, time.UTC)
	if isFixed {
		instant.FixNow(&now)
	}
	return c, err
})

// Now is the function now() of expressions. It gives the Case's time if there is one, and otherwise calls clock.
func Now(c *value.Context, clock func(*value.Context) value.Value) value.Value {
	if fixed, _ := current(); fixed.Now != "" {
		return value.String(fixed.Now)
	}
	return clock(c)
}

// Source is the driver.Source for the source of this name.
type Source string

// Open implements driver.Source.
func (Source) Open(*driver.Host) error {
	_, err := current()
	return err
}

// Run implements driver.Source.
func (s Source) Run(ctx context.Context, in driver.Intake) error {
	c, _ := current()
	in.SetOrder(event.Strict)
	if c.Sample != nil && c.Sample.Source == string(s) {
		return c.Sample.feed(ctx, in)
	}
	reader := in.NewReader()
	var messages []driver.Message
	for _, input := range c.Inputs {
		if input.Source != string(s) {
			continue
		}
		origin := in.NewOrigin()
		origin.Meta = value.JSON(input.Meta)
		text, err := io.ReadAll(unpack.NewReader(bytes.NewReader(input.Payload)))
		message := driver.Message{Payload: string(text), Origin: &origin, Label: input.Label}
		if err != nil {
			message.Fault = err.Error()
		} else if input.IsText {
			message.Format = lines.Format{Whole: true}
		}
		messages = append(messages, message)
	}
	if reliesOnDriver(reader) {
		messages = joinedByDriver(in, reader, messages)
	}
	for _, message := range messages {
		reader.Submit(driver.Parcel{Messages: []driver.Message{message}})
	}
	return nil
}
