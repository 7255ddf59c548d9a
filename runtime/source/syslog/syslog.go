// Package syslog is the source that receives syslog messages over TCP, TLS or UDP.
package syslog

import (
	"context"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/syslog"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/source/internal/meta"
	"github.com/pipec-dev/pipec/runtime/source/internal/sockets"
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
	config Config
	host   *driver.Host
	intake driver.Intake
	server *sockets.Server
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// IsUnrepeatable implements driver.Unrepeatable.
func (*Source) IsUnrepeatable() {}

// Open implements driver.Source.
func (s *Source) Open(host *driver.Host) (err error) {
	s.host = host
	s.server, err = sockets.Listen(host, s.config.Protocol, s.config.Listen, s.config.TLS)
	return err
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	s.intake = in
	return s.server.Run(ctx, s.receiveStream, func(datagrams <-chan sockets.Datagram) { s.newCollector().Receive(datagrams) })
}

// MessageFormat implements driver.Claiming.
func (s *Source) MessageFormat() format.Format {
	return syslog.Format{Whole: true, Zone: s.config.Zone}
}

func (s *Source) newCollector() *sockets.Collector {
	collector := sockets.NewCollector(s.intake)
	collector.Format = s.MessageFormat()
	collector.Describe = describe
	return collector
}

func describe(fields *meta.Writer, text string) {
	var parsed syslog.Message
	parsed.Read(text) // a bad one has no fields
	fields.Text("app", parsed.App)
	fields.Text("host", parsed.Host)
	fields.Text("facility", parsed.Facility)
	fields.Text("severity", parsed.Severity)
}
