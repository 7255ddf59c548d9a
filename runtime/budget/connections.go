package budget

import (
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// ConnectionCost is about how much memory an open connection takes, with its TLS.
const ConnectionCost = 32 << 10

const (
	// idlePatience is how long a connection without a message in progress is safe from being closed.
	idlePatience = time.Second
	// activePatience is the same for a connection whose sender is in the middle of a message.
	activePatience = 10 * time.Second
	// vacancyPeriod is how often a new connection checks for room while the budget is full.
	vacancyPeriod = 20 * time.Millisecond
)

// Connections bounds the connections of some listeners together. At the limit, a new connection takes the
// place of the one that has been idle for longest, or else waits.
type Connections struct {
	limit func() int

	mu   sync.Mutex
	open map[*Conn]struct{}
}

// NewConnections returns a budget. It asks for the limit at each new connection.
func NewConnections(limit func() int) *Connections {
	return &Connections{limit: limit, open: map[*Conn]struct{}{}}
}

// listeningSocket and connectedSocket are what TCP and Unix sockets have in common.
type (
	listeningSocket interface {
		net.Listener
		SetDeadline(t time.Time) error
	}
	connectedSocket interface {
		net.Conn
		syscall.Conn
		CloseWrite() error
	}
)

// Listener gives connections that count against a budget. Each is a *Conn.
type Listener struct {
	listeningSocket
	budget *Connections
	// onFull is called each time that a connection is closed to make room for a new one of this listener.
	onFull   func(limit int)
	isClosed atomic.Bool
}

// Listen opens a listener. The network is tcp or unix.
func (c *Connections) Listen(network, address string, onFull func(limit int)) (*Listener, error) {
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	return &Listener{listeningSocket: listener.(listeningSocket), budget: c, onFull: onFull}, nil
}

// Accept implements net.Listener.
func (l *Listener) Accept() (net.Conn, error) {
	socket, err := l.listeningSocket.Accept()
	if err != nil {
		return nil, err
	}
	conn := &Conn{connectedSocket: socket.(connectedSocket), budget: l.budget}
	for {
		isAdmitted, idlest := l.budget.admit(conn)
		switch {
		case isAdmitted:
			return conn, nil
		case l.isClosed.Load():
			_ = socket.Close() // nothing was read or written
			return nil, net.ErrClosed
		case idlest != nil:
			l.onFull(l.budget.limit())
			_ = idlest.Close() // its own goroutine sees the end
		default:
			time.Sleep(vacancyPeriod)
		}
	}
}

// Close implements net.Listener.
func (l *Listener) Close() error {
	l.isClosed.Store(true)
	return l.listeningSocket.Close()
}

// admit adds a connection if there is room. Otherwise it gives the one that may be closed, if any.
func (c *Connections) admit(conn *Conn) (isAdmitted bool, idlest *Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.open) < c.limit() {
		conn.Idle()
		c.open[conn] = struct{}{}
		return true, nil
	}
	earliest := time.Now().UnixNano()
	for other := range c.open {
		safeUntil := other.safeUntil.Load()
		if safeUntil < earliest && other.holds.Load() == 0 {
			earliest = safeUntil
			idlest = other
		}
	}
	return false, idlest
}

// Conn is a connection that counts against a budget.
type Conn struct {
	connectedSocket
	budget *Connections
	// The connection may be closed to make room only after safeUntil, in Unix nanoseconds, and only while holds is 0.
	safeUntil atomic.Int64
	holds     atomic.Int32
}

// Idle says that no message is in progress.
func (c *Conn) Idle() { c.safeUntil.Store(time.Now().Add(idlePatience).UnixNano()) }

// Active says that the sender has just sent something.
func (c *Conn) Active() { c.safeUntil.Store(time.Now().Add(activePatience).UnixNano()) }

// Hold keeps the connection open while its sender waits for the program. Unhold must follow.
func (c *Conn) Hold() { c.holds.Add(1) }

// Unhold ends a Hold.
func (c *Conn) Unhold() {
	c.Active()
	c.holds.Add(-1)
}

// Close implements net.Conn.
func (c *Conn) Close() error {
	err := c.connectedSocket.Close()
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	delete(c.budget.open, c)
	return err
}
