// Package standin runs local servers in place of Kafka, Pub/Sub, S3, SQS and other services, for examples, tests
// and benchmarks.
package standin

import (
	"net"
	"sync"
)

// Listener is a loopback listener that can act out an outage.
type Listener struct {
	net.Listener
	mu          sync.Mutex
	isDown      bool
	connections []net.Conn
}

// Listen listens on a loopback port, or on any if that is "0".
func Listen(port string) (*Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", port))
	return &Listener{Listener: listener}, err
}

// Address gives host:port.
func (l *Listener) Address() string { return l.Addr().String() }

// Accept implements net.Listener.
func (l *Listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		isAdmitted := l.admit(conn)
		if isAdmitted {
			return conn, nil
		}
		_ = conn.Close()
	}
}

// admit reports false during an outage. Otherwise it keeps the connection, for the next outage to cut.
func (l *Listener) admit(conn net.Conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isDown {
		l.connections = append(l.connections, conn)
	}
	return !l.isDown
}

// SetDown begins or ends an outage, in which every connection is cut.
func (l *Listener) SetDown(isDown bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isDown = isDown
	if isDown {
		for _, conn := range l.connections {
			_ = conn.Close()
		}
		l.connections = nil
	}
}
