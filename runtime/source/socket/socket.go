// Package socket is the source that reads any format from TCP, TLS, UDP or a Unix socket.
package socket

import (
	"context"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/source/internal/sockets"
)

// Config is the source's keys.
type Config struct {
	Listen    string
	TLS       *setting.TLS
	Anonymous bool
	Protocol  string
}

// Source implements driver.Source.
type Source struct {
	config Config
	server *sockets.Server
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// IsUnrepeatable implements driver.Unrepeatable.
func (*Source) IsUnrepeatable() {}

// Open implements driver.Source.
func (s *Source) Open(host *driver.Host) (err error) {
	s.server, err = sockets.Listen(host, s.config.Protocol, s.config.Listen, s.config.TLS)
	return err
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	onConnection := func(conn *sockets.Conn) { receiveStream(in, conn) }
	onDatagrams := func(datagrams <-chan sockets.Datagram) { sockets.NewCollector(in).Receive(datagrams) }
	return s.server.Run(ctx, onConnection, onDatagrams)
}
