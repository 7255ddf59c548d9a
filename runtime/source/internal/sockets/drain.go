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
	// readingGrace bounds the total time that is spent waiting for a sender's bytes after the stop. Time in which the
	// pipeline holds the sender up does not count.
	readingGrace = 5 * time.Second
	// senderBuffer bounds what may still be in the sender's own socket at the stop. It is twice Linux's default
	// maximum.
	senderBuffer = 8 << 20
)

// shortestWait is the least time that a read is given.
const shortestWait = 10 * time.Millisecond

var errStillSending = errors.New("the sender has not stopped")

// draining reads a socket. Once begin has been called, it reads only until the sender pauses for stopGrace, or has used
// up readingGrace.
type draining struct {
	conn net.Conn

	mu sync.Mutex
	// stop is nil while the program runs.
	stop *stop
	// deadline is the socket's. isWoken says that the current or next read must return at once.
	deadline time.Time
	isWoken  bool

	// bytes and waited add up the sizes and the durations of the reads since the stop.
	bytes  int
	waited time.Duration
}

// stop is the moment at which the program began to stop. buffered is the most bytes that the sender can have written,
// and the program not read, by then.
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
	raw, err := socket.SyscallConn()
	if err == nil {
		_ = raw.Control(func(fd uintptr) { size, _ = syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF) })
	}
	return size
}

// read calls read, which must read the socket once. A timeout at the time due, or after wake, is not an error.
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

// rationed wraps a read after the stop. It gives errStillSending once the sender has had its readingGrace, or has sent
// more than can have been buffered at the stop and readingGrace has passed.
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
