// Package http is the sink that posts batches of NDJSON.
package http

import (
	"context"
	"math"
	"net/http"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/packing"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Config is the sink's keys.
type Config struct {
	URL         string
	Headers     []setting.Entry[secret.Secret]
	Token       secret.Secret
	TLS         *setting.TLS
	Compression string
	Body        *template.Expr
}

// Sink implements driver.Remote.
type Sink struct {
	post.Client
	config Config
	codec  *packing.Codec
}

// New returns the sink.
func New(config Config) *Sink {
	return &Sink{config: config, codec: packing.Choose(config.Compression, "")}
}

// Open implements driver.Sink.
func (s *Sink) Open(*driver.Host) error {
	_, err := s.header()
	if err != nil {
		return err
	}
	return s.Prepare(s.config.URL, s.config.TLS)
}

// header reads the secrets afresh, since they may have been rotated.
func (s *Sink) header() (http.Header, error) {
	header := post.NewHeader()
	header.Set("Content-Type", "application/x-ndjson")
	if s.codec != nil {
		header.Set("Content-Encoding", s.codec.Name)
	}
	token := s.config.Token.Reveal()
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	err := post.SetHeaders(header, s.config.Headers)
	return header, err
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	b := &post.Batcher{Output: w, MaxBytes: 1 << 20, MaxItems: math.MaxInt}
	b.Encode = func(dst []byte, e *event.Event) ([]byte, post.Label) {
		return w.AppendLine(dst, s.config.Body, e), post.Label{}
	}
	var packer *packing.Packer
	if s.codec != nil {
		packer = s.codec.NewPacker()
	}
	b.Send = func(ctx context.Context, _ string, items []post.Item) error {
		body := post.Join("", items, "", "")
		if packer != nil {
			frame, err := packer.Frame(body)
			if err != nil {
				return err
			}
			body = frame
		}
		header, err := s.header()
		if err != nil {
			return err
		}
		reply, err := s.Post(ctx, post.Request{Address: s.config.URL, Header: header, Body: body})
		if err != nil {
			return err
		}
		return b.Outcome(items, reply)
	}
	return b.Write
}
