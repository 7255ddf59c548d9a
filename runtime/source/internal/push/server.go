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
	"log/slog"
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

// Listener is a TCP listener within the budget of connections.
type Listener struct {
	*budget.Listener
	// tls is nil for plain connections.
	tls *tls.Config
}

// Listen opens a Listener, with TLS if that is not nil.
func Listen(c *driver.Host, address string, security *setting.TLS, protocols ...string) (*Listener, error) {
	config, err := security.Load()
	if err != nil {
		return nil, err
	}
	if config != nil && config.Certificates == nil {
		return nil, errors.New("a listener's tls needs cert and key")
	}
	if config != nil {
		config.NextProtos = protocols
	}
	listener, err := c.Listen(address)
	if err != nil {
		return nil, err
	}
	c.Log.Info("listening", "address", listener.Addr())
	return &Listener{listener, config}, nil
}

// Accept implements net.Listener.
func (l *Listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil || l.tls == nil {
		return conn, err
	}
	return tls.Server(conn, l.tls), nil
}

// Socket gives the budget's side of a connection that came from Listen.
func Socket(conn net.Conn) *budget.Conn {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	return conn.(*budget.Conn)
}

type connKey struct{}

func connOf(r *http.Request) *budget.Conn { return r.Context().Value(connKey{}).(*budget.Conn) }

// Server is a source's HTTP server.
type Server struct {
	Intake   driver.Intake
	host     *driver.Host
	listener net.Listener
	tokens   []token
	// admitted has the requests whose bodies the pipeline has not finished with.
	admitted telemetry.Backlog
	// waiting counts the requests that wait for memory.
	waiting atomic.Int32
	// splitting has a token for each request that is being split into messages, which are not counted yet.
	splitting chan struct{}
}

type token struct {
	digest     [sha256.Size]byte
	sourceType string
}

// Bind starts to listen. Without tokens, every sender is let in.
func (s *Server) Bind(c *driver.Host, address string, security *setting.TLS, tokens []setting.Token) (err error) {
	for _, t := range tokens {
		s.tokens = append(s.tokens, token{sha256.Sum256([]byte(t.Secret.Reveal())), t.SourceType})
	}
	s.host = c
	s.splitting = make(chan struct{}, 4*runtime.GOMAXPROCS(0))
	c.Report(func(status *telemetry.ComponentStatus) { status.Blocked = status.Blocked || s.IsOverloaded() })
	s.listener, err = Listen(c, address, security, "h2", "http/1.1")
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
			r = r.WithContext(r.Context())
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

// Complain counts a failed connection, and keeps a flood of them from being one of log lines.
func Complain(c *driver.Host, problem string) {
	c.Warn("failed_connections", 1, "first failed connection", slog.String("error", problem))
}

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
		if subtle.ConstantTimeCompare(digest[:], t.digest[:]) == 1 && !ok {
			sourceType, ok = t.sourceType, true
		}
	}
	ok = ok || s.IsOpen()
	if !ok {
		s.host.Warn("unauthorized_requests", 1, "a sender has no valid token")
	}
	return sourceType, ok
}

// Peer gives the host of a remote address.
func Peer(address string) string {
	host, _, _ := net.SplitHostPort(address) // the network gave it
	return host
}
