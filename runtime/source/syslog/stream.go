package syslog

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/source/internal/sockets"
)

// idleBuffer is what every connection has, outside the budget. busyBuffer is for one that fills that.
const (
	idleBuffer = sockets.IdleBuffer
	busyBuffer = 32 << 10
)

// connection reads one sender's stream.
type connection struct {
	conn      *sockets.Conn
	collector *sockets.Collector
	framer    framer
	// buffer has what is read and not yet cut. claim is its memory, if it is larger than idleBuffer.
	buffer []byte
	claim  *budget.Claim
}

func (s *Source) receiveStream(conn *sockets.Conn) {
	c := &connection{conn: conn, collector: s.newCollector(), buffer: make([]byte, 0, idleBuffer), claim: conn.NewClaim(s.intake)}
	c.framer = framer{limit: s.host.Limits.EventSize, emit: c.emit}
	defer c.claim.Release()
	defer c.collector.Close()
	c.receive()
}

func (c *connection) receive() {
	for {
		n, err := c.conn.Receive(c.buffer[len(c.buffer):cap(c.buffer)], c.collector.Due())
		c.buffer = c.buffer[:len(c.buffer)+n]
		wasFilled := len(c.buffer) == cap(c.buffer)
		taken := c.framer.cut(lex.View(c.buffer))
		c.take(taken)
		isCutOff := c.conn.TakeCutOff()
		if isCutOff {
			c.abandonMessage()
		}
		if err != nil {
			c.framer.finish(lex.View(c.buffer), errors.Is(err, io.EOF))
			return
		}
		c.collector.Submit()
		c.resize(wasFilled)
	}
}

// emit adds a message to the next parcel. Each message costs memory besides its text, so a parcel is sent early if a
// buffer has very many short ones.
func (c *connection) emit(text, fault string) {
	const bytesPerMessage = 128
	c.collector.Add(c.conn.Peer, strings.Clone(text), fault)
	if c.collector.Len() >= min(cap(c.buffer), busyBuffer)/bytesPerMessage {
		c.collector.Submit()
	}
}

// take removes the bytes that the framer is done with.
func (c *connection) take(taken int) {
	if taken > 0 {
		c.buffer = c.buffer[:copy(c.buffer, c.buffer[taken:])]
		c.claim.Restart()
	}
}

// abandonMessage makes a dead letter of the start of a long message, whose memory other connections are waiting for.
func (c *connection) abandonMessage() {
	if len(c.buffer) > busyBuffer {
		c.framer.abandon(lex.View(c.buffer), "this long message came so slowly that its memory was needed for others")
		c.take(len(c.buffer))
	}
}

// resize gives the buffer room for the next read, and gives back what a long message or a burst has taken.
func (c *connection) resize(wasFilled bool) {
	size, held := cap(c.buffer), len(c.buffer)
	switch {
	case held == size:
		// A message that reaches the limit is refused, so doubling past that would be wasted.
		size = min(2*size, max(size, c.framer.limit)+busyBuffer)
		_ = c.claim.Grow(context.Background(), size) // only the context could fail it
	case wasFilled && size < busyBuffer:
		isSpare := c.claim.GrowIfSpare(busyBuffer)
		if isSpare {
			size = busyBuffer
		}
	case held < idleBuffer && (!wasFilled || size > busyBuffer || c.claim.IsFavoured()):
		size = idleBuffer
		c.claim.Release()
	case size > busyBuffer && held < size/4:
		// The next long message must queue for its memory like any other.
		size = 2 * held
		c.moveTo(size)
		c.claim.Release()
		_ = c.claim.Grow(context.Background(), size) // only the context could fail it
	}
	c.moveTo(size)
}

func (c *connection) moveTo(size int) {
	if size != cap(c.buffer) {
		c.buffer = append(make([]byte, 0, size), c.buffer...)
	}
}
