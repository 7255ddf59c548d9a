package sockets

import (
	"errors"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// A sender cannot resend, so a program that is stopping reads on for as long as data may be on its way.
const (
	// stopGrace is the silence after which a sender counts as finished.
	stopGrace = 250 * time.Millisecond
	// readingGrace is how long the program waits for a sender in all. The time in which it is the sender that
	// waits does not count.
	readingGrace = 5 * time.Second
	// senderBuffer is twice what Linux lets a sender's socket hold.
	senderBuffer = 8 << 20
)

const shortestWait = 10 * time.Millisecond

var errStillSending = errors.New("the sender has not stopped")

// draining reads a socket, and after begin until the sender pauses or has had its time.
type draining struct {
	conn net.Conn

	mu sync.Mutex
	// stop is nil while the program runs.
	stop *stop
	// deadline is the socket's. isWoken says that the current or next read must return at once.
	deadline time.Time
	isWoken  bool

	// bytes and waited count from the stop.
	bytes  int
	waited time.Duration
}

// stop is the moment at which the program began to stop, with the most that can have been in the sockets then.
type stop struct {
	at       time.Time
	buffered int
}

func (d *draining) begin(socket syscall.Conn) {
	begun := &stop{at: time.Now(), buffered: receiveBuffer(socket) + senderBuffer}
	d.mu.Lock()
	d.stop = begun
	d.mu.Unlock()
	d.wake()
}

// wake ends the wait of a read.
func (d *draining) wake() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.isWoken = true
	d.setDeadline(time.Now())
}

func (d *draining) setDeadline(deadline time.Time) {
	if !deadline.Equal(d.deadline) {
		d.deadline = deadline
		_ = d.conn.SetReadDeadline(deadline) // the read tells of any error
	}
}

// prepare sets the deadline of the next read, and gives the stop if there is one.
func (d *draining) prepare(due time.Time) *stop {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.isWoken:
	case d.stop != nil:
		d.setDeadline(time.Now().Add(stopGrace))
	case due.IsZero():
		d.setDeadline(due)
	default:
		// A read whose deadline has passed would not even take what is waiting.
		d.setDeadline(time.Now().Add(max(time.Until(due), shortestWait)))
	}
	return d.stop
}

func (d *draining) takeWaking() (wasWoken bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	wasWoken = d.isWoken
	d.isWoken = false
	return wasWoken
}

// receiveBuffer gives 0 if the socket does not say.
func receiveBuffer(socket syscall.Conn) (size int) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { size, _ = syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF) })
	}
	return size
}

// read runs one read of the socket. It gives no error if it is woken, or ends at the time due.
func (d *draining) read(due time.Time, read func() (int, error)) (int, error) {
	stop := d.prepare(due)
	if stop != nil {
		read = d.rationed(stop, read)
	}
	n, err := read()
	wasWoken := d.takeWaking()
	if errors.Is(err, os.ErrDeadlineExceeded) && (stop == nil || wasWoken) {
		return n, nil
	}
	return n, err
}

// rationed gives a read that counts against what a sender may take after the stop.
func (d *draining) rationed(stop *stop, read func() (int, error)) func() (int, error) {
	return func() (int, error) {
		if d.waited > readingGrace || d.bytes > stop.buffered && time.Since(stop.at) > readingGrace {
			return 0, errStillSending
		}
		start := time.Now()
		n, err := read()
		d.bytes += n
		d.waited += time.Since(start)
		return n, err
	}
}
