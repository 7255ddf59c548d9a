// Package push is what the sources that answer HTTP requests share: the listener, tokens, and admission.
package push

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

type connKey struct{}

func connOf(r *http.Request) *budget.Conn { return r.Context().Value(connKey{}).(*budget.Conn) }

// Server is a source's HTTP server.
type Server struct {
	Intake driver.Intake
	// ExpectsHTTP2 is for senders that speak it without asking for it in the TLS handshake. It is set before Bind.
	ExpectsHTTP2 bool
	host         *driver.Host
	listener     net.Listener
	tokens       []setting.Token
	// admitted has the requests whose bodies the pipeline has not finished with.
	admitted telemetry.Backlog
	// waiting counts the requests that wait for memory.
	waiting atomic.Int32
	// splitting is a semaphore for the requests that are being split into messages. It bounds the memory of those
	// messages, which the budget counts only once they are submitted.
	splitting chan struct{}
	// unavailable is raised by each answer of 503.
	unavailable *telemetry.Alarm
}

// Bind starts to listen. Without tokens, every sender is let in.
func (s *Server) Bind(c *driver.Host, address string, security *setting.TLS, tokens []setting.Token) (err error) {
	s.tokens = tokens
	s.host = c
	s.unavailable = c.NewAlarm()
	s.splitting = make(chan struct{}, 4*runtime.GOMAXPROCS(0))
	c.Report(func(status *telemetry.ComponentStatus) { status.Blocked = status.Blocked || s.IsOverloaded() })
	s.listener, err = Listen(c, address, security, "h2", "http/1.1")
	if s.ExpectsHTTP2 {
		s.listener = disguising{Listener: s.listener, host: c}
	}
	return err
}

// Serve answers requests until ctx ends, and then those that it has begun.
func (s *Server) Serve(ctx context.Context, in driver.Intake, handler http.Handler) error {
	s.Intake = in
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	answerAtOnce := func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 1 && r.ContentLength != 0 {
			// To keep the connection, the server would wait for the whole body before it sends a refusal.
			w.Header().Set("Connection", "close")
			r = r.WithContext(r.Context()) // a copy, since the server goes on using the original's Body
			r.Body = keepAliveAtEnd{r.Body, w.Header()}
		}
		handler.ServeHTTP(w, r)
	}
	server := &http.Server{
		Handler: http.HandlerFunc(answerAtOnce), Protocols: &protocols, ErrorLog: log.New(complaints{s.host}, "", 0),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: stallTimeout, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		// What HTTP/2 receives ahead of a handler is outside the budget.
		HTTP2: &http.HTTP2Config{MaxReceiveBufferPerConnection: 256 << 10, MaxReceiveBufferPerStream: 256 << 10, MaxReadFrameSize: 16 << 10},
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, Socket(conn))
		},
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateIdle {
				Socket(conn).Idle()
			}
		},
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

// complaints takes the place of net/http's log.
type complaints struct{ host *driver.Host }

func (c complaints) Write(line []byte) (int, error) {
	Complain(c.host, strings.TrimSpace(string(line)))
	return len(line), nil
}

// IsOpen reports whether senders need no token.
func (s *Server) IsOpen() bool { return s.tokens == nil }

// Authenticate gives the source type that a token is bound to, if any. It takes as long for every token.
func (s *Server) Authenticate(presented string) (sourceType string, ok bool) {
	digest := sha256.Sum256([]byte(presented))
	for _, t := range s.tokens {
		wanted := sha256.Sum256([]byte(t.Secret.Reveal()))
		if subtle.ConstantTimeCompare(digest[:], wanted[:]) == 1 && !ok {
			sourceType = t.SourceType
			ok = true
		}
	}
	ok = ok || s.IsOpen()
	if !ok {
		s.host.Warn("unauthorized_requests", 1, "a sender has no valid token: check its token against this source's tokens")
	}
	return sourceType, ok
}

// Bearer gives the token that a request presents as a bearer's, or as the password of basic authentication.
func Bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		_, token, _ = r.BasicAuth()
	}
	return strings.TrimSpace(token)
}

// Peer gives the host of a remote address.
func Peer(address string) string {
	host, _, _ := net.SplitHostPort(address) // it comes from the socket, so it is well formed
	return host
}
