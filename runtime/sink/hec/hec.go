// Package hec is the sink that sends events to a Splunk HTTP Event Collector.
package hec

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/refusal"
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
	// plainChannel carries all requests if Ack is off.
	plainChannel *channel
	// indexes is nil if the index is fixed.
	indexes *post.Classes
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config} }

// Open implements driver.Sink.
func (s *Sink) Open(h *driver.Host) error {
	err := s.Prepare(s.config.URL, s.config.TLS)
	if err != nil {
		return err
	}
	base := *s.URL
	base.Path, _, _ = strings.Cut(base.Path, "/services/collector")
	s.eventURL = base.JoinPath("services/collector/event").String()
	s.ackURL = base.JoinPath("services/collector/ack").String()
	s.Advice = map[int]string{
		http.StatusUnauthorized: "check that the token is a HEC token",
		http.StatusForbidden:    "check that the token is right and enabled, and that HEC is on",
		http.StatusNotFound:     "check that the URL has HEC's port, which is 8088, or 443 in Splunk Cloud",
	}
	s.plainChannel = &channel{name: uuid.NewString()}
	_, indexIsFixed := s.config.Index.Constant()
	if !indexIsFixed {
		s.indexes = post.NewClasses(h, "Splunk refuses an index that the template gives: check that it exists and that the token may use it, and see the dead letters")
	}
	return nil
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	// Splunk Cloud takes 1 MB by default.
	batcher := post.Batcher{Output: w, MaxBytes: 1_000_000, MaxItems: math.MaxInt, Classes: s.indexes}
	c := &connection{sink: s, Batcher: batcher, channels: channels{reserve: firstReserve}}
	c.Encode = c.encode
	c.Send = c.send
	return c.write
}

// postOn sends a body on a channel, with the token of the moment.
func (s *Sink) postOn(ctx context.Context, on *channel, address string, body []byte) (post.Reply, error) {
	header := post.NewHeader()
	header.Set("Authorization", "Splunk "+s.config.Token.Reveal())
	header.Set("X-Splunk-Request-Channel", on.name)
	return s.Post(ctx, post.Request{Address: address, Header: header, Body: body, Cookies: on.cookies})
}

func (c *connection) encode(dst []byte, e *event.Event) (_ []byte, label post.Label) {
	w, config := c.Output, &c.sink.config
	body, ok := w.Body(config.Body, e)
	if ok {
		ok = refusal.SplunkBody(w, e, body)
	}
	if !ok {
		return dst, label
	}
	const envelopeRoom = 256
	dst = slices.Grow(dst, len(e.JSON)+envelopeRoom)
	envelope, ok := c.appendTime(body.AppendJSON(append(dst, `{"event":`...)), e)
	for i, field := range [...]template.Template{config.Index, config.Sourcetype, config.Source, config.Host} {
		if ok && field != nil {
			text := w.Buffer()
			*text, ok = w.Fill(*text, field, e, template.AppendVerbatim)
			envelope = lex.AppendQuoted(append(envelope, [...]string{`,"index":`, `,"sourcetype":`, `,"source":`, `,"host":`}[i]...), lex.View(*text))
			if i == 0 {
				label.Class = post.ClassOf(*text)
			}
		}
	}
	if !ok {
		return dst, label
	}
	if config.Sourcetype == nil {
		tag := w.Field(e, "source_type")
		if !tag.Exists() && strings.HasPrefix(e.JSON, `{"class_uid":`) {
			tag = w.Field(e, "unmapped").Field("source_type") // where the ocsf step puts it
		}
		if tag.Kind() == value.KindString {
			envelope = tag.AppendJSON(append(envelope, `,"sourcetype":`...))
		}
	}
	return append(envelope, '}', '\n'), label
}

func (c *connection) appendTime(envelope []byte, e *event.Event) (_ []byte, ok bool) {
	v, ok := c.Output.Evaluate(c.sink.config.Time, e)
	if !ok || v.IsNull() {
		return envelope, ok
	}
	t, ok := refusal.SplunkTime(c.Output, e, c.sink.config.Time.At, v)
	return fmt.Appendf(envelope, `,"time":%d.%06d`, t.Unix(), t.Nanosecond()/1000), ok
}
