// Package kafkaclient has what Kafka's source and sink share.
package kafkaclient

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/runtime/setting"
)

// The headers of a record in a Kafka-backed topic. Its value is the event.
const (
	VersionHeader = "pipec-version"
	MetaHeader    = "pipec-meta"
	RawHeader     = "pipec-raw"
	Version       = "1"
)

// Options gives the client options for reaching the brokers and logging in. complain is called, from any goroutine,
// with the errors that the client retries by itself.
func Options(brokers []string, sasl *setting.SASL, security *setting.TLS, complain func(error)) ([]kgo.Opt, error) {
	seeds := List(brokers)
	options := []kgo.Opt{kgo.SeedBrokers(seeds...), kgo.ClientID("pipec"), kgo.WithLogger(logger{seeds, complain}), kgo.DisableClientMetrics()}
	if sasl != nil {
		options = append(options, kgo.SASL(login{sasl}.mechanism()))
	}
	credentials, err := security.Open()
	if credentials != nil {
		options = append(options, kgo.Dialer(securely(credentials)))
	}
	return options, errors.Join(err, kgo.ValidateOpts(options...))
}

// securely dials each broker with a TLS configuration for its host.
func securely(credentials *setting.Credentials) func(ctx context.Context, network, address string) (net.Conn, error) {
	const timeout = 10 * time.Second // the library's own
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(address) // a bad address fails below
		dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: timeout}, Config: credentials.ForHost(host)}
		return dialer.DialContext(ctx, network, address)
	}
}

// List splits entries at commas, so that one variable can hold several.
func List(entries []string) []string {
	return strings.FieldsFunc(strings.Join(entries, ","), func(r rune) bool { return r == ',' || r == ' ' })
}
