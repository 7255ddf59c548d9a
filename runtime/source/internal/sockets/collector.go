package sockets

import (
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/source/internal/meta"
	"github.com/pipec-dev/pipec/runtime/source/joining"
)

// Collector gathers one goroutine's messages into parcels, and joins their lines if the spec says so.
type Collector struct {
	// Format, if not nil, is each Message's.
	Format format.Format
	// Describe, if not nil, writes the driver's fields that come from a message's text.
	Describe func(fields *meta.Writer, text string)

	intake   driver.Intake
	reader   driver.Reader
	fields   *meta.Writer
	messages []driver.Message
	peer     string
	origin   *event.Origin
	// joiner is nil without multiline. stalled is the total time spent waiting for the pipeline. It is left out of the
	// joiner's clock, since a record's next line may have been in the socket all that time.
	joiner  *joining.Joiner
	stalled time.Duration
}

// NewCollector returns a Collector. Close must follow.
func NewCollector(in driver.Intake) *Collector {
	c := &Collector{intake: in, reader: in.NewReader(), fields: meta.NewWriter(in)}
	c.joiner = joining.New(in, c.reader, c.gather)
	return c
}

// OriginOf gives the Origin of what a peer sends.
func OriginOf(in driver.Intake, peer string) event.Origin {
	origin := in.NewOrigin()
	origin.Place = event.Object("peer", peer)
	origin.Resumes = true
	return origin
}

// Add takes a message, whose text must never be overwritten. If fault is not empty, the message is a dead letter.
func (c *Collector) Add(peer, text, fault string) {
	if c.origin == nil || peer != c.peer {
		c.peer = peer
		c.origin = new(OriginOf(c.intake, peer))
	}
	message := driver.Message{Payload: text, Origin: c.origin, Format: c.Format, Fault: fault}
	if c.intake.ReadsAny() {
		if c.Describe != nil {
			c.Describe(c.fields, text)
		}
		c.fields.Text("peer", peer)
		message.Origin = new(*c.origin)
		message.Origin.Meta = c.fields.Done()
	}
	if c.joiner == nil {
		c.gather(message)
	} else {
		c.joiner.Add(peer, message, c.now())
	}
}

func (c *Collector) gather(message driver.Message) { c.messages = append(c.messages, message) }

func (c *Collector) now() time.Time { return time.Now().Add(-c.stalled) }

// Len gives how many messages the next parcel has so far.
func (c *Collector) Len() int { return len(c.messages) }

// Due gives the time at which Submit should be called even if nothing has come, or zero.
func (c *Collector) Due() time.Time {
	if c.joiner == nil || c.joiner.Due().IsZero() {
		return time.Time{}
	}
	return c.joiner.Due().Add(c.stalled)
}

// Submit sends the gathered messages as a parcel. Records that wait for further lines stay behind.
func (c *Collector) Submit() {
	if c.joiner != nil {
		c.joiner.Expire(c.now())
		start := time.Now()
		defer func() { c.stalled += time.Since(start) }()
	}
	if c.messages != nil {
		c.reader.Submit(driver.Parcel{Messages: c.messages})
		c.messages = nil
	}
}

// Close sends everything, also the records that wait for further lines.
func (c *Collector) Close() {
	if c.joiner != nil {
		c.joiner.Flush()
	}
	c.Submit()
}

// Receive takes each datagram as a message, and closes the Collector after the last.
func (c *Collector) Receive(datagrams <-chan Datagram) {
	defer c.Close()
	var alarm <-chan time.Time
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case each, isOpen := <-datagrams:
			if !isOpen {
				return
			}
			c.Add(each.Peer, each.Text, "")
			if len(datagrams) > 0 && c.Len() < queuedDatagrams && !c.isOverdue() {
				continue
			}
		case <-alarm:
		}
		c.Submit()
		alarm = nil
		due := c.Due()
		if !due.IsZero() {
			timer.Reset(time.Until(due))
			alarm = timer.C
		}
	}
}

func (c *Collector) isOverdue() bool {
	due := c.Due()
	return !due.IsZero() && time.Now().After(due)
}
