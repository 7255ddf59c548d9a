// Package syslog is the source that receives syslog messages over TCP, TLS or UDP.
package syslog

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/format/syslog"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/source/internal/meta"
	"github.com/pipec-dev/pipec/runtime/source/internal/push"
)

// Config is the source's keys.
type Config struct {
	Listen    string
	TLS       *setting.TLS
	Anonymous bool
	Protocol  string
}

// Source implements flow.SourceDriver.
type Source struct {
	config    Config
	component *flow.Component
	intake    *flow.Intake
	listener  net.Listener
	socket    *net.UDPConn
}

// stopGrace lets what has reached the sockets be read, once the program is stopping. Syslog cannot resend it.
const stopGrace = 250 * time.Millisecond

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// Open implements flow.SourceDriver.
func (s *Source) Open(c *flow.Component) (err error) {
	if s.component = c; s.config.Protocol != "udp" {
		s.listener, err = push.Listen(c, s.config.Listen, s.config.TLS)
		return err
	}
	socket, err := net.ListenPacket("udp", s.config.Listen)
	if err != nil {
		return err
	}
	c.Log.Info("listening", "address", socket.LocalAddr())
	s.socket = socket.(*net.UDPConn)
	_ = s.socket.SetReadBuffer(8 << 20) // the system may allow less
	return nil
}

// Run implements flow.SourceDriver.
func (s *Source) Run(ctx context.Context, in *flow.Intake) error {
	if s.intake = in; s.socket != nil {
		return s.receiveDatagrams(ctx)
	}
	var connections sync.WaitGroup
	defer connections.Wait()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, func() { _ = s.listener.Close() }) })()
	_ = s.component.Retry(ctx, func() error { // it ends only with ctx
		for {
			conn, err := s.listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return nil
			} else if err != nil {
				return err
			}
			connections.Go(func() { s.receiveStream(ctx, conn) })
		}
	})
	return nil
}

// collector gathers one goroutine's messages into parcels.
type collector struct {
	intake   *flow.Intake
	reader   *flow.Reader
	fields   *meta.Writer
	messages []flow.Message
	peer     string
	origin   *event.Origin
}

func (s *Source) newCollector() *collector {
	return &collector{intake: s.intake, reader: s.intake.NewReader(), fields: meta.NewWriter(s.intake)}
}

// add takes a message that must never change.
func (c *collector) add(peer, text, fault string) {
	if c.origin == nil || peer != c.peer {
		c.peer, c.origin = peer, new(c.intake.NewOrigin())
		c.origin.Place, c.origin.Resumes = event.Object("peer", peer), true
	}
	message := flow.Message{Payload: text, Origin: c.origin, Format: syslog.Format{Whole: true}, Fault: fault}
	if c.intake.ReadsAny() {
		parsed, _ := syslog.Parse(text) // a bad one has no fields
		c.fields.Text("app", parsed.App)
		c.fields.Text("host", parsed.Host)
		c.fields.Text("facility", parsed.Facility)
		c.fields.Text("severity", parsed.Severity)
		c.fields.Text("peer", peer)
		message.Origin = new(*c.origin)
		message.Origin.Meta = c.fields.Done()
	}
	c.messages = append(c.messages, message)
}

func (c *collector) submit(ctx context.Context) {
	if c.messages != nil {
		c.intake.AwaitRoom(ctx)
		c.reader.Submit(flow.Parcel{Messages: c.messages})
		c.messages = nil
	}
}

func (s *Source) receiveDatagrams(ctx context.Context) (err error) {
	type datagram struct{ peer, text string }
	datagrams := make(chan datagram, 1024)
	go func() {
		defer close(datagrams)
		socket, buffer := &draining{Conn: s.socket}, make([]byte, 1<<16)
		defer socket.watch(ctx)()
		for socket.renew(); ; socket.renew() {
			n, from, readErr := s.socket.ReadFromUDPAddrPort(buffer)
			if readErr != nil {
				if ctx.Err() == nil {
					err = readErr
				}
				return
			}
			datagrams <- datagram{from.Addr().Unmap().String(), string(buffer[:n])}
		}
	}()
	c := s.newCollector()
	for each := range datagrams {
		if c.add(each.peer, each.text, ""); len(datagrams) == 0 || len(c.messages) == cap(datagrams) {
			c.submit(ctx)
		}
	}
	return err
}
