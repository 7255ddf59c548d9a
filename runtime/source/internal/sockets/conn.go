package sockets

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/source/internal/push"
)

const (
	// IdleBuffer is what every connection may read into, outside the budget.
	IdleBuffer = 4 << 10
	// patience is how long a long message may take to arrive, before its memory can be taken away for a much faster
	// sender.
	patience         = 15 * time.Second
	handshakeTimeout = 10 * time.Second
)

// Conn is one sender's connection.
type Conn struct {
	// Peer is the sender's address without its port, or "local" for a Unix socket.
	Peer string

	host   *driver.Host
	socket *budget.Conn
	input  draining
	// isHeld says that the socket is protected from being closed as idle. That is so between two reads.
	isHeld   bool
	isCutOff atomic.Bool
}

func (s *Server) serve(ctx context.Context, conn net.Conn, receive func(*Conn)) {
	defer conn.Close()
	err := shakeHands(ctx, conn)
	if err != nil {
		push.Complain(s.host, err.Error())
		return
	}
	c := &Conn{Peer: "local", host: s.host, socket: push.Socket(conn), input: draining{conn: conn}}
	if conn.LocalAddr().Network() == "tcp" {
		c.Peer = push.Peer(conn.RemoteAddr().String())
	}
	defer context.AfterFunc(ctx, c.stop)()
	receive(c)
}

func shakeHands(ctx context.Context, conn net.Conn) error {
	secured, isSecured := conn.(*tls.Conn)
	if !isSecured {
		return nil
	}
	handshake, cancel := context.WithTimeout(context.Background(), handshakeTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(readingGrace, cancel) })()
	return secured.HandshakeContext(handshake)
}

// stop closes the program's side, which tells the sender to connect elsewhere. Reading goes on, since the sender will
// not repeat what it has already written.
func (c *Conn) stop() {
	c.input.begin(c.socket)
	_ = c.socket.CloseWrite() // the next read tells of any error
}

// Receive waits for bytes, and gives io.EOF once the sender has closed. It may give no bytes and no error. It does so
// at the time due, unless due is zero.
func (c *Conn) Receive(p []byte, due time.Time) (int, error) {
	if c.isHeld {
		c.socket.Unhold()
	}
	n, err := c.input.read(due, func() (int, error) { return c.input.conn.Read(p) })
	c.socket.Hold()
	c.isHeld = true
	if errors.Is(err, errStillSending) {
		c.Lose("a sender went on after it was told of the stop, and what it has sent since is unread")
	} else if errors.Is(err, net.ErrClosed) {
		c.Lose("an idle connection was closed for a new one: a sender that does not notice loses its next message")
	}
	return n, err
}

// Lose counts a connection that ends while its sender may still be writing.
func (c *Conn) Lose(reason string) {
	c.host.Lost("connections", 1, reason, slog.String("peer", c.Peer))
}

// NewClaim gives the memory for the sender's unfinished message. If the budget wants that memory back, Receive returns
// early, and TakeCutOff reports true.
func (c *Conn) NewClaim(in driver.Intake) *budget.Claim {
	return in.NewClaim(patience, func() {
		c.isCutOff.Store(true)
		c.input.wake()
	})
}

// TakeCutOff reports whether the budget has asked for the claim's memory since the last call.
func (c *Conn) TakeCutOff() bool { return c.isCutOff.Swap(false) }
