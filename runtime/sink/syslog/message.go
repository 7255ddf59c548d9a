package syslog

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/template"
)

// framing is how messages are kept apart.
type framing uint8

const (
	byLength framing = iota
	byNewline
	byDatagram
)

// layout is the form of a sink's messages.
type layout struct {
	// isTraditional chooses RFC 3164.
	isTraditional bool
	framing       framing
	maxSize       int
	// ownHost is this machine's name. RFC 3164 uses it for an event without a host.
	ownHost string
}

// composer turns one connection's events into messages.
type composer struct {
	layout
	out             *driver.Output
	body, zonedTime *template.Expr

	// now is the formatted time for events that have none.
	now    []byte
	latest knownSecond
	// scanned and unscanned are the two parts of knownFields. See findFields.
	scanned   []scannedField
	unscanned []string
	// These buffers are reused for each message.
	stamp, data, head []byte
}

func (c *composer) fill(p *parcel, events []event.Event) {
	c.now = c.appendTime(c.now[:0], time.Now())
	c.findFields()
	for i := range events {
		mark := c.out.Mark()
		c.add(p, &events[i])
		c.out.Release(mark)
	}
	c.data = driver.Reuse(c.data)
	c.head = driver.Reuse(c.head)
}

// likelySize guesses how many bytes the messages of some events take.
func likelySize(events []event.Event) (size int) {
	const usualHeader = 64
	for i := range events {
		size += usualHeader + len(events[i].JSON)
	}
	return size
}

// add appends an event's message, or makes it a dead letter.
func (c *composer) add(p *parcel, e *event.Event) {
	var h header
	c.readHeader(&h, e)
	text, ok := c.textOf(e, &h)
	if !ok {
		return
	}
	h.isTagInText = h.app == "CEF" && strings.HasPrefix(text, "CEF:") || h.app == "LEEF" && strings.HasPrefix(text, "LEEF:")
	c.head = c.appendHeader(c.head[:0], &h)
	if text != "" {
		c.head = append(c.head, ' ')
	}
	frameStart := len(p.text)
	if c.framing == byLength {
		// With this framing, appendText leaves the text as it is.
		p.text = append(strconv.AppendInt(p.text, int64(len(c.head)+len(text)), 10), ' ')
	}
	messageStart := len(p.text)
	p.text = append(p.text, c.head...)
	if text == e.JSON { // compact JSON has no control characters
		p.text = append(p.text, text...)
	} else {
		p.text = c.appendText(p.text, text)
	}
	// Receivers cut a long message, and some take its rest for a new one, whose header the text would then supply.
	size := len(p.text) - messageStart
	if size > c.maxSize {
		p.text = p.text[:frameStart]
		c.out.Reject(e, fmt.Sprintf("the message has %d bytes, and the limit is %d: raise max_size if the receiver takes more, or shorten the body", size, c.maxSize))
		return
	}
	if c.framing == byNewline {
		p.text = append(p.text, '\n')
	}
	p.ends = append(p.ends, len(p.text))
}

// textOf gives what follows the header. It reports false if the event has become a dead letter.
func (c *composer) textOf(e *event.Event, h *header) (text string, ok bool) {
	switch {
	case c.body != nil:
		body, ok := c.out.Body(c.body, e)
		if ok && h.misfit != "" {
			c.out.Host.Warn("incomplete_headers", 1, "a syslog header cannot hold an event's "+h.misfit+", so it is left out: set it to a value that fits, or drop it")
		}
		return c.out.Format(body), ok
	case !h.hasMessage || h.hasOthers || h.misfit != "":
		return e.JSON, true
	case h.timeText != "":
		return h.timeText + " " + h.message, true
	}
	return h.message, true
}

// appendText writes each control character but the tab as # and its octal code, as rsyslog does, unless the
// message's length goes before it. Some receivers take a line end for the end of a message even in a datagram.
func (l *layout) appendText(dst []byte, text string) []byte {
	if l.framing == byLength {
		return append(dst, text...)
	}
	start := 0
	for i := range len(text) {
		b := text[i]
		if b < ' ' && b != '\t' {
			dst = append(append(dst, text[start:i]...), '#', '0', '0'+b/8, '0'+b%8)
			start = i + 1
		}
	}
	return append(dst, text[start:]...)
}
