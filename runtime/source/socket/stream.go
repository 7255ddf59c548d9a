package socket

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/source/internal/sockets"
	"github.com/pipec-dev/pipec/runtime/value"
)

const (
	// A connection that fills its buffer gets one that is growth times as large, up to largestBuffer.
	growth        = 8
	largestBuffer = 256 << 10
	// longRecord is the size from which the budget may ask for an unfinished record's memory back. The record's buffer
	// may be twice its size, and the budget leaves claims of up to SmallClaim alone.
	longRecord = budget.SmallClaim / 2
)

// connection waits for the network in its own goroutine, and gives its stream only what has come.
type connection struct {
	conn   *sockets.Conn
	stream driver.Fed
	buffer []byte
	// spare is the memory of a buffer that is larger than sockets.IdleBuffer. The buffer grows only if memory is free
	// at once.
	spare *budget.Claim
}

func receiveStream(in driver.Intake, conn *sockets.Conn) {
	origin := sockets.OriginOf(in, conn.Peer)
	origin.Meta = value.JSON(origin.Place)
	stream := in.NewReader().Open(origin)
	if stream == nil {
		discard(conn)
		return
	}
	c := &connection{conn: conn, stream: stream.(driver.Fed), buffer: make([]byte, sockets.IdleBuffer), spare: in.NewClaim(0, nil)}
	defer c.spare.Release()
	unfinished := conn.NewClaim(in)
	defer unfinished.Release()
	c.stream.UseClaim(unfinished)
	c.receive()
}

// discard reads on for a peer that a rule discards, which would otherwise connect again and again.
func discard(conn *sockets.Conn) {
	buffer := make([]byte, sockets.IdleBuffer)
	for {
		_, err := conn.Receive(buffer, time.Time{})
		if err != nil {
			return
		}
	}
}

func (c *connection) receive() {
	for {
		n, err := c.conn.Receive(c.buffer, c.stream.Due())
		c.feed(c.buffer[:n])
		if err != nil {
			c.end(err)
			return
		}
		isCutOff := c.conn.TakeCutOff()
		if isCutOff {
			c.stream.Flush()
		}
		if isCutOff && c.stream.Held() > longRecord {
			c.refuseSlowRecord()
			return
		}
		c.resize(n)
		c.stream.Keep()
	}
}

// feed gives the stream some bytes. With none, it sends the multiline records whose timeout has passed.
func (c *connection) feed(received []byte) {
	if len(received) == 0 && c.stream.Due().IsZero() {
		return
	}
	// What has been received cannot come again, so no stop may interrupt this. The only error is errMayGoOn.
	_ = c.stream.ReadSome(context.Background(), &arrived{rest: received, mayGoOn: len(received) > 0})
}

// errMayGoOn ends a read in place of io.EOF, which would tell the stream that the sender is quiet. A multiline record
// could then time out, although its next line may already be in the socket.
var errMayGoOn = errors.New("more may be waiting")

// arrived reads the bytes of one Receive.
type arrived struct {
	rest    []byte
	mayGoOn bool
}

func (a *arrived) Read(p []byte) (int, error) {
	n := copy(p, a.rest)
	a.rest = a.rest[n:]
	switch {
	case len(a.rest) > 0:
		return n, nil
	case a.mayGoOn:
		return n, errMayGoOn
	}
	return n, io.EOF
}

// end takes what is left. A sender that closes its connection has ended its last record.
func (c *connection) end(err error) {
	if errors.Is(err, io.EOF) {
		c.stream.Finish()
		return
	}
	c.stream.Flush()
	if c.stream.HoldsFragment() {
		c.stream.Abort("the connection ended in the middle of this record")
	}
}

// refuseSlowRecord ends the connection, since not every format can find the end of a record whose start is gone.
func (c *connection) refuseSlowRecord() {
	c.stream.Abort("this long record came so slowly that its memory was needed for others")
	c.conn.Lose("a connection was closed in the middle of a long, slow record, and what its sender writes from now on is unread")
}

// resize fits the buffer to a read of n bytes.
func (c *connection) resize(n int) {
	size := len(c.buffer)
	switch {
	case n == size && size < largestBuffer:
		isSpare := c.spare.GrowIfSpare(size * growth)
		if isSpare {
			c.buffer = make([]byte, size*growth)
		}
	case n < sockets.IdleBuffer && size > sockets.IdleBuffer:
		c.buffer = make([]byte, sockets.IdleBuffer)
		c.spare.Release()
	}
}
