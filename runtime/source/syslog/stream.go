package syslog

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/source/internal/push"
)

// draining reads on after the program has begun to stop, until the sender pauses or its time is up.
type draining struct {
	net.Conn
	end atomic.Pointer[time.Time]
}

func (d *draining) watch(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() {
		d.end.Store(new(time.Now().Add(20 * stopGrace)))
		d.renew()
	})
}

func (d *draining) renew() {
	if end := d.end.Load(); end != nil {
		_ = d.SetReadDeadline(time.Now().Add(min(stopGrace, time.Until(*end)))) // the next read tells of any error
	}
}

const readSize = 32 << 10

func (s *Source) receiveStream(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	if secured, ok := conn.(*tls.Conn); ok {
		handshake, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		if err := secured.HandshakeContext(handshake); err != nil {
			push.Complain(s.component, err.Error())
			return
		}
	}
	socket, c, peer := &draining{Conn: conn}, s.newCollector(), push.Peer(conn.RemoteAddr().String())
	defer socket.watch(ctx)()
	f := framer{limit: s.component.Limits().EventSize, emit: func(text, fault string) { c.add(peer, strings.Clone(text), fault) }}
	var buffer []byte
	for {
		buffer = slices.Grow(buffer, readSize)
		socket.renew()
		n, err := conn.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
		if taken := f.cut(lex.View(buffer)); taken > 0 && cap(buffer) > 4*readSize {
			buffer = slices.Clone(buffer[taken:])
		} else {
			buffer = buffer[:copy(buffer, buffer[taken:])]
		}
		if err != nil {
			f.finish(lex.View(buffer), errors.Is(err, io.EOF))
		}
		if c.submit(ctx); err != nil {
			return
		}
	}
}
