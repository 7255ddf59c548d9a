// Package http is the sink that posts batches of NDJSON.
package http

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"strings"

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
	if err := s.Prepare(s.config.URL, s.config.TLS); err != nil {
		return err
	}
	s.Header.Set("Content-Type", "application/x-ndjson")
	if s.codec != nil {
		s.Header.Set("Content-Encoding", s.codec.Name)
	}
	if token := s.config.Token.Reveal(); token != "" {
		s.Header.Set("Authorization", "Bearer "+token)
	}
	for _, header := range s.config.Headers {
		if strings.ContainsAny(header.Name+header.Value.Reveal(), "\r\n\x00") {
			return fmt.Errorf("the header %q has a line break in it", header.Name)
		}
		s.Header.Set(header.Name, header.Value.Reveal())
	}
	return nil
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	b := &post.Batcher{Output: w, MaxBytes: 1 << 20, MaxItems: math.MaxInt}
	b.Encode = func(dst []byte, e *event.Event) ([]byte, string) { return w.AppendLine(dst, s.config.Body, e), "" }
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
			body = bytes.Clone(frame)
		}
		reply, err := s.Post(ctx, s.config.URL, s.Header, body)
		return b.Outcome(items, reply, err)
	}
	return b.Write
}
