package syslog

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/source/internal/push"
)

const (
	// idleBuffer is what every connection has, outside the budget. busyBuffer is for one that fills that.
	idleBuffer = 4 << 10
	busyBuffer = 32 << 10
	// messagePatience is how long a long message is safe from being cut off for a much faster sender's sake.
	messagePatience  = 15 * time.Second
	handshakeTimeout = 10 * time.Second
)

// connection reads one sender's stream.
type connection struct {
	source    *Source
	socket    *budget.Conn
	input     *draining
	peer      string
	collector *collector
	framer    framer
	// buffer has what is read and not yet cut. claim is its memory, if it is larger than idleBuffer.
	buffer []byte
	claim  *budget.Claim
	// isCutOff says that the budget wants the memory of the message in progress.
	isCutOff atomic.Bool
}

func (s *Source) receiveStream(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	if secured, ok := conn.(*tls.Conn); ok {
		handshake, cancel := context.WithTimeout(context.Background(), handshakeTimeout)
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(readingGrace, cancel) })()
		if err := secured.HandshakeContext(handshake); err != nil {
			push.Complain(s.host, err.Error())
			return
		}
	}
	c := &connection{
		source:    s,
		socket:    push.Socket(conn),
		input:     &draining{conn: conn},
		peer:      push.Peer(conn.RemoteAddr().String()),
		collector: s.newCollector(),
		buffer:    make([]byte, 0, idleBuffer),
	}
	c.framer = framer{limit: s.host.Limits.EventSize, emit: c.emit}
	c.claim = s.intake.NewClaim(messagePatience, c.cutOff)
	defer c.claim.Release()
	defer context.AfterFunc(ctx, c.stop)()
	c.receive()
}

// stop tells the sender to go elsewhere, and reads on. What it has already written cannot come again.
func (c *connection) stop() {
	c.input.begin(c.socket.TCPConn)
	_ = c.socket.CloseWrite() // the next read tells of any error
}

func (c *connection) cutOff() {
	c.isCutOff.Store(true)
	_ = c.socket.SetReadDeadline(time.Now()) // it only wakes the reader
}

func (c *connection) receive() {
	for {
		n, err := c.input.read(func() (int, error) { return c.input.conn.Read(c.buffer[len(c.buffer):cap(c.buffer)]) })
		c.socket.Hold()
		c.buffer = c.buffer[:len(c.buffer)+n]
		wasFilled := len(c.buffer) == cap(c.buffer)
		c.take(c.framer.cut(lex.View(c.buffer)))
		if c.isCutOff.Load() {
			err = c.abandonMessage(err)
		}
		if err != nil {
			c.end(err)
			return
		}
		c.collector.submit()
		c.resize(wasFilled)
		c.socket.Unhold()
	}
}

// emit bounds a parcel's messages by the buffer, so that short ones take no more memory than long ones.
func (c *connection) emit(text, fault string) {
	const bytesPerMessage = 128
	c.collector.add(c.peer, strings.Clone(text), fault)
	if len(c.collector.messages) >= min(cap(c.buffer), busyBuffer)/bytesPerMessage {
		c.collector.submit()
	}
}

// take removes the bytes that the framer is done with.
func (c *connection) take(taken int) {
	if taken > 0 {
		c.buffer = c.buffer[:copy(c.buffer, c.buffer[taken:])]
		c.claim.Restart()
	}
}

// abandonMessage makes a dead letter of the start of a long message that others are waiting behind.
func (c *connection) abandonMessage(err error) error {
	c.isCutOff.Store(false)
	_ = c.socket.SetReadDeadline(time.Time{}) // the next read tells of any error
	if len(c.buffer) > busyBuffer {
		c.framer.abandon(lex.View(c.buffer), "this long message came so slowly that its memory was needed for others")
		c.take(len(c.buffer))
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil
	}
	return err
}

func (c *connection) end(err error) {
	c.framer.finish(lex.View(c.buffer), errors.Is(err, io.EOF))
	c.collector.submit()
	if errors.Is(err, errStillSending) {
		c.source.host.Lost("connections", 1, "a sender went on after it was told of the stop, and what it has sent since is unread", slog.String("peer", c.peer))
	} else if errors.Is(err, net.ErrClosed) {
		c.source.host.Lost("connections", 1, "an idle connection was closed for a new one: a sender that does not notice loses its next message", slog.String("peer", c.peer))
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
		// The next long message takes its turn anew.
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
