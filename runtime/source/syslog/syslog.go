// Package syslog is the source that receives syslog messages over TCP, TLS or UDP.
package syslog

import (
	"context"
	"errors"
	"net"
	"os"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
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
	// Zone is as in syslog.Format.
	Zone string
}

// Source implements driver.Source.
type Source struct {
	config   Config
	host     *driver.Host
	intake   driver.Intake
	listener *push.Listener
	socket   *net.UDPConn
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// IsUnrepeatable implements driver.Unrepeatable.
func (*Source) IsUnrepeatable() {}

// Open implements driver.Source.
func (s *Source) Open(c *driver.Host) (err error) {
	s.host = c
	if s.config.Protocol != "udp" {
		s.listener, err = push.Listen(c, s.config.Listen, s.config.TLS)
		return err
	}
	socket, err := net.ListenPacket("udp", s.config.Listen)
	if err != nil {
		return err
	}
	c.Log.Info("listening", "address", socket.LocalAddr().String())
	s.socket = socket.(*net.UDPConn)
	_ = s.socket.SetReadBuffer(8 << 20) // the system may allow less
	return nil
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	s.intake = in
	var running sync.WaitGroup
	defer running.Wait()
	if s.socket != nil {
		receiving, finish := context.WithCancel(context.Background())
		defer finish()
		running.Go(func() { s.countDrops(receiving) })
		return s.receiveDatagrams(ctx)
	}
	defer s.listener.Close()
	defer context.AfterFunc(ctx, s.awaitLastSenders)()
	_ = s.host.Retry(ctx, func() error { return s.accept(ctx, &running) }) // it fails only with ctx
	return nil
}

// accept goes on after a stop for the senders that the system has already let in, since they may have written.
func (s *Source) accept(ctx context.Context, running *sync.WaitGroup) error {
	var stopped time.Time
	for {
		conn, err := s.listener.Accept()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		} else if err != nil {
			return err
		}
		running.Go(func() { s.receiveStream(ctx, conn) })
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

func (s *Source) awaitLastSenders() {
	_ = s.listener.SetDeadline(time.Now().Add(stopGrace)) // the next Accept tells of any error
}

// collector gathers one goroutine's messages into parcels.
type collector struct {
	intake   driver.Intake
	format   format.Format
	reader   driver.Reader
	fields   *meta.Writer
	messages []driver.Message
	peer     string
	origin   *event.Origin
}

// MessageFormat implements driver.Claiming.
func (s *Source) MessageFormat() format.Format {
	return syslog.Format{Whole: true, Zone: s.config.Zone}
}

func (s *Source) newCollector() *collector {
	return &collector{intake: s.intake, format: s.MessageFormat(), reader: s.intake.NewReader(), fields: meta.NewWriter(s.intake)}
}

// add takes a message that must never change.
func (c *collector) add(peer, text, fault string) {
	if c.origin == nil || peer != c.peer {
		c.peer, c.origin = peer, new(c.intake.NewOrigin())
		c.origin.Place, c.origin.Resumes = event.Object("peer", peer), true
	}
	message := driver.Message{Payload: text, Origin: c.origin, Format: c.format, Fault: fault}
	if c.intake.ReadsAny() {
		var parsed syslog.Message
		parsed.Read(text) // a bad one has no fields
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

func (c *collector) submit() {
	if c.messages != nil {
		c.reader.Submit(driver.Parcel{Messages: c.messages})
		c.messages = nil
	}
}
