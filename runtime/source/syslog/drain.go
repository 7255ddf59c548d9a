package syslog

import (
	"errors"
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

// Syslog cannot resend, so a program that is stopping reads on for as long as data may be on its way.
const (
	// stopGrace is the silence after which a sender counts as finished.
	stopGrace = 250 * time.Millisecond
	// readingGrace is how long the program waits for a sender in all. The time in which it is the sender that
	// waits does not count.
	readingGrace = 5 * time.Second
	// senderBuffer is twice what Linux lets a sender's socket hold.
	senderBuffer = 8 << 20
)

var errStillSending = errors.New("the sender has not stopped")

// draining reads a socket, and after begin until the sender pauses or has had its time.
type draining struct {
	conn net.Conn
	stop atomic.Pointer[stop]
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
	d.stop.Store(&stop{at: time.Now(), buffered: receiveBuffer(socket) + senderBuffer})
	_ = d.conn.SetReadDeadline(time.Now().Add(stopGrace)) // the next read tells of any error
}

// receiveBuffer gives 0 if the socket does not say.
func receiveBuffer(socket syscall.Conn) (size int) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { size, _ = syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF) })
	}
	return size
}

// read runs one read of the socket.
func (d *draining) read(read func() (int, error)) (int, error) {
	stop := d.stop.Load()
	if stop == nil {
		return read()
	}
	if d.waited > readingGrace || d.bytes > stop.buffered && time.Since(stop.at) > readingGrace {
		return 0, errStillSending
	}
	start := time.Now()
	_ = d.conn.SetReadDeadline(start.Add(stopGrace)) // the read tells of any error
	n, err := read()
	d.bytes += n
	d.waited += time.Since(start)
	return n, err
}
