// Package sockets listens for senders that get no acknowledgement, and so never resend. It reads on after a stop for
// as long as data may be on its way, and counts what is lost even so.
package sockets

import (
	"context"
	"errors"
	"net"
	"os"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/source/internal/push"
)

// Server has a listener for connections, or else a socket for datagrams.
type Server struct {
	host     *driver.Host
	listener *push.Listener
	socket   *net.UDPConn
}

// Listen opens a Server. The protocol is tcp, udp or unix, and security is nil for plain connections.
func Listen(host *driver.Host, protocol, address string, security *setting.TLS) (*Server, error) {
	s := &Server{host: host}
	var err error
	switch protocol {
	case "udp":
		s.socket, err = listenForDatagrams(host, address)
	case "unix":
		s.listener, err = push.ListenUnix(host, address, security)
	default:
		s.listener, err = push.Listen(host, address, security)
	}
	return s, err
}

// Run gives each connection to onConnection in a goroutine of its own, or else all datagrams to onDatagrams. It
// returns once ctx has ended and they have returned.
func (s *Server) Run(ctx context.Context, onConnection func(*Conn), onDatagrams func(<-chan Datagram)) error {
	if s.socket != nil {
		return s.receiveDatagrams(ctx, onDatagrams)
	}
	var running sync.WaitGroup
	defer running.Wait()
	defer s.listener.Close()
	defer context.AfterFunc(ctx, s.awaitLastSenders)()
	start := func(conn net.Conn) {
		running.Go(func() { s.serve(ctx, conn, onConnection) })
	}
	_ = s.host.Retry(ctx, func() error { return s.accept(ctx, start) }) // it fails only with ctx
	return nil
}

// accept starts a goroutine for each connection. After the stop it still takes the connections that are in the system's
// backlog, since their senders may have written already.
func (s *Server) accept(ctx context.Context, start func(net.Conn)) error {
	var stopped time.Time
	for {
		conn, err := s.listener.Accept()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		} else if err != nil {
			return err
		}
		start(conn)
		if ctx.Err() == nil {
			continue
		} else if stopped.IsZero() {
			stopped = time.Now()
		}
		if time.Since(stopped) > readingGrace {
			s.host.Lost("connections", 1, "senders go on connecting after the stop, and what the last ones have sent is unread")
			return nil
		}
		s.awaitLastSenders()
	}
}

func (s *Server) awaitLastSenders() {
	_ = s.listener.SetDeadline(time.Now().Add(stopGrace)) // the next Accept tells of any error
}
