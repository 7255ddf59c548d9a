// Package syslog is the sink that sends syslog messages over TCP, TLS or UDP.
//
// The messages are those of RFC 5424 and RFC 3164. RFC 6587 has TCP's framings, RFC 5425 TLS, and RFC 5426 UDP.
// None has acknowledgements, so the sink learns what it can from the transport, and sends again what is in doubt.
package syslog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Config is the sink's keys.
type Config struct {
	Address  string
	Protocol string
	TLS      *setting.TLS
	RFC      int
	Framing  string
	MaxSize  int64
	Body     *template.Expr
	// ZonedTime is no key. It gives the field timestamp with the source's timezone applied, and is nil without one.
	ZonedTime *template.Expr
}

// largestDatagram is what UDP can carry over IPv4.
const largestDatagram = 65507

// Sink implements driver.Remote.
type Sink struct {
	config Config
	dialer dialer
	layout layout

	mu      sync.Mutex
	senders []*sender
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config} }

// Open implements driver.Sink.
func (s *Sink) Open(*driver.Host) error {
	host, port, err := net.SplitHostPort(s.config.Address)
	if err != nil || host == "" || port == "" {
		return fmt.Errorf("the address %q must be a host and a port, such as logs.example.com:514", s.config.Address)
	}
	if s.config.Protocol == "udp" && s.config.TLS != nil {
		return errors.New("tls needs TCP")
	}
	credentials, err := s.config.TLS.Open()
	if err != nil {
		return err
	}
	security := credentials.ForHost(host)
	if security != nil {
		security.ServerName = cmp.Or(security.ServerName, host)
	}
	s.dialer = dialer{network: s.config.Protocol, address: s.config.Address, security: security}
	s.layout = layoutOf(s.config)
	return nil
}

func layoutOf(config Config) layout {
	l := layout{isTraditional: config.RFC == 3164, maxSize: int(config.MaxSize), ownHost: "localhost"}
	switch {
	case config.Protocol == "udp":
		l.framing = byDatagram
		l.maxSize = min(l.maxSize, largestDatagram)
	case config.Framing == "newline" || config.Framing == "" && l.isTraditional && config.TLS == nil:
		l.framing = byNewline
	}
	name, err := os.Hostname()
	if err == nil && l.isHost(name) {
		l.ownHost = name
	}
	return l
}

// GatherSize implements driver.Remote.
func (*Sink) GatherSize() int { return 1 << 20 }

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	to := startSender(&s.dialer, w)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.senders = append(s.senders, to)
	messages := &composer{layout: s.layout, out: w, body: s.config.Body, zonedTime: s.config.ZonedTime}
	return func(ctx context.Context, events []event.Event) error {
		return to.send(ctx, likelySize(events), func(p *parcel) { messages.fill(p, events) })
	}
}

// Sync implements driver.Sink.
func (*Sink) Sync() error { return nil }

// Close implements driver.Sink.
func (s *Sink) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var closing sync.WaitGroup
	for _, each := range s.senders {
		closing.Go(each.close)
	}
	closing.Wait()
	return nil
}
