// Package hec is the sink that sends events to a Splunk HTTP Event Collector.
package hec

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
	"github.com/pipec-dev/pipec/runtime/template"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Config is the sink's keys.
type Config struct {
	URL                             string
	Token                           secret.Secret
	TLS                             *setting.TLS
	Ack                             bool
	Index, Sourcetype, Source, Host template.Template
	Time, Body                      *template.Expr
}

// Sink implements driver.Remote.
type Sink struct {
	post.Client
	config           Config
	eventURL, ackURL string
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config} }

// Open implements driver.Sink.
func (s *Sink) Open(*driver.Host) error {
	if err := s.Prepare(s.config.URL, s.config.TLS); err != nil {
		return err
	}
	base := *s.URL
	base.Path, _, _ = strings.Cut(base.Path, "/services/collector")
	s.eventURL, s.ackURL = base.JoinPath("services/collector/event").String(), base.JoinPath("services/collector/ack").String()
	s.Header.Set("Authorization", "Splunk "+s.config.Token.Reveal())
	s.Header.Set("X-Splunk-Request-Channel", uuid.NewString())
	return nil
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	// Splunk Cloud takes 1 MB by default.
	c := &connection{sink: s, Batcher: post.Batcher{Output: w, MaxBytes: 1_000_000, MaxItems: math.MaxInt}}
	c.Encode, c.Send = c.encode, c.send
	return c.write
}

func (c *connection) encode(dst []byte, e *event.Event) (_ []byte, group string) {
	w, config := c.Output, &c.sink.config
	body, ok := w.Body(config.Body, e)
	if !ok {
		return dst, ""
	} else if text := w.Format(body); format.IsBlank(text) || text == "{}" || text == "[]" {
		w.Reject(e, "the event is blank, and Splunk would refuse the whole request")
		return dst, ""
	}
	const envelopeRoom = 256
	dst = slices.Grow(dst, len(e.JSON)+envelopeRoom)
	envelope, ok := c.appendTime(body.AppendJSON(append(dst, `{"event":`...)), e)
	for i, field := range [...]template.Template{config.Index, config.Sourcetype, config.Source, config.Host} {
		if ok && field != nil {
			text := w.Buffer()
			*text, ok = w.Fill(*text, field, e, template.AppendVerbatim)
			envelope = lex.AppendQuoted(append(envelope, [...]string{`,"index":`, `,"sourcetype":`, `,"source":`, `,"host":`}[i]...), lex.View(*text))
		}
	}
	if !ok {
		return dst, ""
	}
	if config.Sourcetype == nil {
		if tag := w.Field(e, "source_type"); tag.Kind() == value.KindString {
			envelope = tag.AppendJSON(append(envelope, `,"sourcetype":`...))
		}
	}
	return append(envelope, '}', '\n'), ""
}

func (c *connection) appendTime(envelope []byte, e *event.Event) (_ []byte, ok bool) {
	v, ok := c.Output.Evaluate(c.sink.config.Time, e)
	if !ok || v.IsNull() {
		return envelope, ok
	}
	t, ok := instant.Of(&c.Output.Context, v)
	if ok = ok && t.Unix() >= 0; !ok {
		c.Output.Reject(e, c.sink.config.Time.At+": the time is neither RFC 3339 nor seconds since 1970")
	}
	return fmt.Appendf(envelope, `,"time":%d.%06d`, t.Unix(), t.Nanosecond()/1000), ok
}
