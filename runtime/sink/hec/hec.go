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

// postOn sends a body on a channel, with the current token.
func (s *Sink) postOn(ctx context.Context, on *channel, address string, body []byte) (post.Reply, error) {
	header := post.NewHeader()
	header.Set("Authorization", "Splunk "+s.config.Token.Reveal())
	header.Set("X-Splunk-Request-Channel", on.name)
	return s.Post(ctx, post.Request{Address: address, Header: header, Body: body, Cookies: on.cookies})
}

// textKeys start the members of an envelope that come from templates, in the order in which encode lists those.
var textKeys = [...]string{`,"index":`, `,"sourcetype":`, `,"source":`, `,"host":`}

// encode appends an event's envelope. Its class is its index.
func (c *connection) encode(dst []byte, e *event.Event) (_ []byte, label post.Label) {
	w := c.Output
	config := &c.sink.config
	body, ok := w.Body(config.Body, e)
	if ok {
		ok = refusal.SplunkBody(w, e, body)
	}
	if !ok {
		return dst, label
	}
	const envelopeRoom = 256
	dst = slices.Grow(dst, len(e.JSON)+envelopeRoom)
	envelope := append(dst, `{"event":`...)
	envelope = body.AppendJSON(envelope)
	envelope, ok = c.appendTime(envelope, e)
	if !ok {
		return dst, label
	}
	for i, field := range [...]template.Template{config.Index, config.Sourcetype, config.Source, config.Host} {
		if field == nil {
			continue
		}
		text := w.Buffer()
		*text, ok = w.Fill(*text, field, e, template.AppendVerbatim)
		if !ok {
			return dst, label
		}
		envelope = append(envelope, textKeys[i]...)
		envelope = lex.AppendQuoted(envelope, lex.View(*text))
		isIndex := i == 0
		if isIndex {
			label.Class = post.ClassOf(*text)
		}
	}
	if config.Sourcetype == nil {
		envelope = c.appendOwnSourcetype(envelope, e)
	}
	return append(envelope, '}', '\n'), label
}

// appendOwnSourcetype appends the event's field source_type as the sourcetype, if it has one.
func (c *connection) appendOwnSourcetype(envelope []byte, e *event.Event) []byte {
	tag := c.Output.Field(e, "source_type")
	if !tag.Exists() && strings.HasPrefix(e.JSON, `{"class_uid":`) {
		tag = c.Output.Field(e, "unmapped").Field("source_type") // where the ocsf step puts it
	}
	if tag.Kind() != value.KindString {
		return envelope
	}
	envelope = append(envelope, `,"sourcetype":`...)
	return tag.AppendJSON(envelope)
}

func (c *connection) appendTime(envelope []byte, e *event.Event) (_ []byte, ok bool) {
	v, ok := c.Output.Evaluate(c.sink.config.Time, e)
	if !ok || v.IsNull() {
		return envelope, ok
	}
	t, ok := refusal.SplunkTime(c.Output, e, c.sink.config.Time.At, v)
	return fmt.Appendf(envelope, `,"time":%d.%06d`, t.Unix(), t.Nanosecond()/1000), ok
}
