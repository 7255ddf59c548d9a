// Package otlp is the sink that sends events as OpenTelemetry logs, over HTTP or gRPC.
//
// The protocol is https://opentelemetry.io/docs/specs/otlp/.
package otlp

import (
	"context"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/grpcwire"
	"github.com/pipec-dev/pipec/runtime/internal/otlpwire"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Config is the sink's keys.
type Config struct {
	URL        string
	Protocol   string
	Headers    []setting.Entry[secret.Secret]
	TLS        *setting.TLS
	Resource   []setting.Entry[*template.Expr]
	Time, Body *template.Expr
	// ZonedTime is no key. It gives the field time with the source's timezone applied, and is nil without one.
	ZonedTime *template.Expr
}

// Sink implements driver.Remote.
type Sink struct {
	post.Client
	config  Config
	isGRPC  bool
	address string
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config, isGRPC: config.Protocol == "grpc"} }

// Open implements driver.Sink.
func (s *Sink) Open(*driver.Host) error {
	_, err := s.header()
	if err != nil {
		return err
	}
	err = s.Prepare(s.config.URL, s.config.TLS)
	if err != nil {
		return err
	}
	s.Advice = map[int]string{http.StatusNotFound: "check the URL's port, and its path, which usually ends in " + otlpwire.HTTPPath}
	switch {
	case s.isGRPC:
		s.RequireHTTP2()
		s.address = s.URL.JoinPath(otlpwire.GRPCPath).String()
	case strings.Trim(s.URL.Path, "/") == "":
		s.address = s.URL.JoinPath(otlpwire.HTTPPath).String()
	default:
		s.address = s.config.URL
	}
	return nil
}

// header reads the secrets afresh, since they may have been rotated.
func (s *Sink) header() (http.Header, error) {
	header := post.NewHeader()
	err := post.SetHeaders(header, s.config.Headers)
	header.Set("Content-Type", otlpwire.Protobuf)
	if s.isGRPC {
		header.Set("Content-Type", grpcwire.ContentType)
		header.Set("Te", "trailers")
	}
	return header, err
}

// connection is one sender of requests.
type connection struct {
	post.Batcher
	sink *Sink
	// request is memory for a request's body.
	request []byte
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	// gRPC's servers take 4 MiB by default, and some services less.
	c := &connection{sink: s, Batcher: post.Batcher{Output: w, MaxBytes: 1_000_000, MaxItems: math.MaxInt}}
	records := &encoder{out: w, config: &s.config}
	c.Encode = records.encode
	c.Send = c.send
	return func(ctx context.Context, events []event.Event) error {
		records.observed = uint64(time.Now().UnixNano())
		return c.Write(ctx, events)
	}
}

func (c *connection) send(ctx context.Context, _ string, items []post.Item) error {
	header, err := c.sink.header()
	if err != nil {
		return err
	}
	body := joinRequest(c.request, items, c.sink.isGRPC)
	reply, err := c.sink.Post(ctx, post.Request{Address: c.sink.address, Header: header, Body: body})
	c.request = driver.Reuse(body)
	if err != nil {
		return withProtocolAdvice(err, c.sink.isGRPC)
	}
	if c.sink.isGRPC {
		return c.grpcOutcome(items, reply)
	}
	return c.httpOutcome(items, reply)
}
