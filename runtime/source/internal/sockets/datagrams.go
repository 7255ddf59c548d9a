package sockets

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
)

// queuedDatagrams is how many may wait between the socket and the pipeline.
const queuedDatagrams = 256

const (
	// socketBuffer is how many bytes of datagrams the system is asked to hold while the program is busy.
	socketBuffer    = 8 << 20
	largestDatagram = 64 << 10
)

// Datagram is one UDP message, with its sender's address.
type Datagram struct{ Peer, Text string }

func listenForDatagrams(host *driver.Host, address string) (*net.UDPConn, error) {
	conn, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	host.Log.Info("listening", "address", conn.LocalAddr().String())
	socket := conn.(*net.UDPConn)
	_ = socket.SetReadBuffer(socketBuffer) // the system may allow less
	return socket, nil
}

func (s *Server) receiveDatagrams(ctx context.Context, receive func(<-chan Datagram)) error {
	var running sync.WaitGroup
	defer running.Wait()
	receiving, finish := context.WithCancel(context.Background())
	defer finish()
	running.Go(func() { s.countDrops(receiving) })

	datagrams := make(chan Datagram, queuedDatagrams)
	failed := make(chan error, 1)
	go func() {
		defer close(datagrams)
		failed <- s.readDatagrams(ctx, datagrams)
	}()
	receive(datagrams)
	return <-failed
}

func (s *Server) readDatagrams(ctx context.Context, datagrams chan<- Datagram) error {
	input := &draining{conn: s.socket}
	buffer := make([]byte, largestDatagram)
	defer context.AfterFunc(ctx, func() { input.begin(s.socket) })()
	var from netip.AddrPort
	read := func() (n int, err error) {
		n, from, err = s.socket.ReadFromUDPAddrPort(buffer)
		return n, err
	}
	for {
		n, err := input.read(time.Time{}, read)
		if errors.Is(err, errStillSending) {
			s.host.Log.Warn("senders go on, and what they send from now on is lost")
		}
		if err != nil && ctx.Err() != nil {
			return nil // the deadline is how a stop ends the reading
		} else if err != nil {
			return err
		}
		if n > 0 {
			datagrams <- Datagram{from.Addr().Unmap().String(), string(buffer[:n])}
		}
	}
}

// countDrops counts the datagrams that the system had no room for, until ctx ends.
func (s *Server) countDrops(ctx context.Context) {
	counted := uint32(0)
	ticks := time.Tick(time.Second)
	for ctx.Err() == nil {
		select {
		case <-ticks:
		case <-ctx.Done():
		}
		total := droppedBy(s.socket)
		if total != counted {
			s.host.Lost("datagrams", int(total-counted), "datagrams came faster than the pipeline took them: use TCP, or a disk buffer")
			counted = total
		}
	}
}
