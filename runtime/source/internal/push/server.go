// Package push is what the sources that answer HTTP requests share: the listener, tokens, and admission.
package push

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/setting"
)

// Listen opens a TCP listener, with TLS if that is not nil.
func Listen(c *flow.Component, address string, security *setting.TLS, protocols ...string) (net.Listener, error) {
	config, err := security.Load()
	if err != nil {
		return nil, err
	} else if config != nil && config.Certificates == nil {
		return nil, errors.New("a listener's tls needs cert and key")
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	if c.Log.Info("listening", "address", listener.Addr()); config != nil {
		config.NextProtos = protocols
		listener = tls.NewListener(listener, config)
	}
	return listener, nil
}

// Server is a source's HTTP server.
type Server struct {
	Intake    *flow.Intake
	component *flow.Component
	listener  net.Listener
	tokens    []token
	stopping  context.Context
	admitted  admissions
}

type token struct {
	digest     [sha256.Size]byte
	sourceType string
}

// Bind starts to listen. Without tokens, every sender is let in.
func (s *Server) Bind(c *flow.Component, address string, security *setting.TLS, tokens []setting.Token) (err error) {
	for _, t := range tokens {
		s.tokens = append(s.tokens, token{sha256.Sum256([]byte(t.Secret.Reveal())), t.SourceType})
	}
	s.component = c
	s.listener, err = Listen(c, address, security, "h2", "http/1.1")
	return err
}

// Serve answers requests until ctx ends, and then those that it has begun.
func (s *Server) Serve(ctx context.Context, in *flow.Intake, handler http.Handler) error {
	s.Intake, s.stopping = in, ctx
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	answerAtOnce := func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 1 && r.ContentLength != 0 {
			// To keep the connection, the server would wait for the whole body before it sends a refusal.
			w.Header().Set("Connection", "close")
			r = r.WithContext(r.Context())
			r.Body = keepAliveAtEnd{r.Body, w.Header()}
		}
		handler.ServeHTTP(w, r)
	}
	server := &http.Server{
		Handler: http.HandlerFunc(answerAtOnce), Protocols: &protocols, ErrorLog: log.New(complaints{s.component}, "", 0),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: stallTimeout, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	return errors.Join(err, server.Shutdown(context.Background()))
}

// keepAliveAtEnd is a request's body that lets the connection live on once it has all been read.
type keepAliveAtEnd struct {
	io.ReadCloser
	reply http.Header
}

func (b keepAliveAtEnd) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if errors.Is(err, io.EOF) {
		b.reply.Del("Connection")
	}
	return n, err
}

// Complain counts a failed connection, and keeps a flood of them from being one of log lines.
func Complain(c *flow.Component, problem string) {
	if c.Counter("failed_connections").Add(1) {
		c.Log.Warn("first failed connection", "error", problem)
	}
}

type complaints struct{ component *flow.Component }

func (c complaints) Write(line []byte) (int, error) {
	Complain(c.component, strings.TrimSpace(string(line)))
	return len(line), nil
}

// IsOpen reports whether senders need no token.
func (s *Server) IsOpen() bool { return s.tokens == nil }

// Authenticate gives the source type that a token is bound to, if any. It takes as long for every token.
func (s *Server) Authenticate(presented string) (sourceType string, ok bool) {
	digest := sha256.Sum256([]byte(presented))
	for _, t := range s.tokens {
		if subtle.ConstantTimeCompare(digest[:], t.digest[:]) == 1 && !ok {
			sourceType, ok = t.sourceType, true
		}
	}
	if ok = ok || s.IsOpen(); !ok && s.component.Counter("unauthorized_requests").Add(1) {
		s.component.Log.Warn("a sender has no valid token")
	}
	return sourceType, ok
}

// Peer gives the host of a remote address.
func Peer(address string) string {
	host, _, _ := net.SplitHostPort(address) // the network gave it
	return host
}
