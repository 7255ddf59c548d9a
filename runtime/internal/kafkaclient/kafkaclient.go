// Package kafkaclient has what Kafka's source and sink share.
package kafkaclient

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/setting"
)

// The headers of a record in a Kafka-backed topic. Its value is the event.
const (
	VersionHeader = "pipec-version"
	MetaHeader    = "pipec-meta"
	RawHeader     = "pipec-raw"
	Version       = "1"
)

// Options gives a client's way to the brokers. Its complaints become the component's trouble.
func Options(c *driver.Host, brokers []string, login *setting.SASL, security *setting.TLS) ([]kgo.Opt, error) {
	options := []kgo.Opt{kgo.SeedBrokers(List(brokers)...), kgo.ClientID("pipec"), kgo.WithLogger(logger{c}), kgo.DisableClientMetrics()}
	if login != nil {
		options = append(options, kgo.SASL(mechanism(login)))
	}
	tls, err := security.Load()
	if tls != nil {
		options = append(options, kgo.DialTLSConfig(tls))
	}
	return options, errors.Join(err, kgo.ValidateOpts(options...))
}

// List splits entries at commas, so that one variable can hold several.
func List(entries []string) []string {
	return strings.FieldsFunc(strings.Join(entries, ","), func(r rune) bool { return r == ',' || r == ' ' })
}

func mechanism(login *setting.SASL) sasl.Mechanism {
	user, password := login.Username.Reveal(), login.Password.Reveal()
	switch strings.ToUpper(login.Mechanism) {
	case "SCRAM-SHA-256":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
	case "SCRAM-SHA-512":
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism()
	}
	return plain.Auth{User: user, Pass: password}.AsMechanism()
}

type logger struct{ component *driver.Host }

func (logger) Level() kgo.LogLevel { return kgo.LogLevelWarn }

func (l logger) Log(_ kgo.LogLevel, message string, keysAndValues ...any) {
	for _, value := range keysAndValues {
		if err, ok := value.(error); ok && !errors.Is(err, context.Canceled) && !errors.Is(err, kgo.ErrClientClosed) {
			l.component.Trouble(fmt.Errorf("%s: %w", message, err))
		}
	}
}
