package syslog

import (
	"context"
	"errors"
	"net/netip"
	"time"
)

// queuedDatagrams is how many may wait between the socket and the pipeline.
const queuedDatagrams = 256

type datagram struct{ peer, text string }

func (s *Source) receiveDatagrams(ctx context.Context) error {
	datagrams := make(chan datagram, queuedDatagrams)
	failed := make(chan error, 1)
	go func() {
		defer close(datagrams)
		failed <- s.readDatagrams(ctx, datagrams)
	}()
	c := s.newCollector()
	for each := range datagrams {
		c.add(each.peer, each.text, "")
		if len(datagrams) == 0 || len(c.messages) == queuedDatagrams {
			c.submit()
		}
	}
	return <-failed
}

func (s *Source) readDatagrams(ctx context.Context, datagrams chan<- datagram) error {
	input, buffer := &draining{conn: s.socket}, make([]byte, 1<<16)
	defer context.AfterFunc(ctx, func() { input.begin(s.socket) })()
	var from netip.AddrPort
	read := func() (n int, err error) {
		n, from, err = s.socket.ReadFromUDPAddrPort(buffer)
		return n, err
	}
	for {
		n, err := input.read(read)
		if errors.Is(err, errStillSending) {
			s.host.Log.Warn("senders go on, and what they send from now on is lost")
		}
		if err != nil && ctx.Err() != nil {
			return nil // the deadline is how a stop ends the reading
		} else if err != nil {
			return err
		}
		datagrams <- datagram{from.Addr().Unmap().String(), string(buffer[:n])}
	}
}

// countDrops counts the datagrams that the system had no room for, until ctx ends.
func (s *Source) countDrops(ctx context.Context) {
	counted := uint32(0)
	for ticks := time.Tick(time.Second); ctx.Err() == nil; {
		select {
		case <-ticks:
		case <-ctx.Done():
		}
		if total := droppedBy(s.socket); total != counted {
			s.host.Lost("datagrams", int(total-counted), "datagrams came faster than the pipeline took them: use TCP, or a disk buffer")
			counted = total
		}
	}
}
