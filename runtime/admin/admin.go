// Package admin is the HTTP server behind --admin: metrics, health, taps, profiles and the status page.
package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/replay"
	"github.com/pipec-dev/pipec/runtime/secret"
)

// Config describes the server and its program.
type Config struct {
	Address, Name, Version string
	// Token, if not empty, is what taps, profiles and replays need, from anywhere.
	Token    secret.Secret
	Replayer *replay.Replayer
}

type server struct {
	Config
	graph   *flow.Graph
	started time.Time
}

// Start serves until the process ends. The graph must be wired.
func Start(g *flow.Graph, config Config) error {
	connections := budget.NewConnections(func() int { return budget.AdminConnections })
	listener, err := connections.Listen("tcp", config.Address, func(int) {})
	if err != nil {
		return fmt.Errorf("--admin: %w", err)
	}
	g.Log.Info("admin", "url", "http://"+listener.Addr().String())
	s := &server{Config: config, graph: g, started: time.Now()}
	httpServer := &http.Server{
		Handler:           s.routes(),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(g.Log.Handler(), slog.LevelDebug),
		ConnState:         holdWhileActive,
	}
	go func() {
		err := httpServer.Serve(listener)
		g.Log.Error("the admin server has stopped", "error", err)
	}()
	return nil
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.page)
	mux.Handle("GET /assets/", http.FileServerFS(assets))
	mux.HandleFunc("GET /status.json", s.status)
	mux.HandleFunc("GET /metrics", s.metrics)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.HandleFunc("GET /tap/{name}", s.guarded(s.tap))
	mux.HandleFunc("POST /replay", s.guarded(s.replay))
	mux.HandleFunc("GET /debug/pprof/{name...}", s.guarded(profile))
	return mux
}

// status answers with a Report, and with its View for the status page.
func (s *server) status(w http.ResponseWriter, r *http.Request) {
	report := Report{
		Name: s.Name, Version: s.Version, Time: time.Now(), Started: s.started,
		Status: s.graph.Status(), LetterFile: measureLetterFile(s.graph.DeadLetterPath),
	}
	answer := struct {
		Report
		View View `json:"view"`
	}{report, report.View(r.Host)}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer) // only the client can fail
}

// holdWhileActive protects a connection while it has a request in progress. At its limit of connections, the listener
// closes an unprotected one to make room.
func holdWhileActive(conn net.Conn, state http.ConnState) {
	counted := conn.(*budget.Conn)
	switch state {
	case http.StateActive:
		counted.Hold()
	case http.StateIdle:
		counted.Unhold()
		counted.Idle()
	}
}

// ready answers 200 as long as the program takes input, even while a destination is down. The text names what is wrong.
func (s *server) ready(w http.ResponseWriter, _ *http.Request) {
	status := s.graph.Status()
	state := status.State
	if state == "running" && status.TakesNothing() {
		state = "blocked"
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if state != "running" {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	fmt.Fprintln(w, state)
	for _, c := range status.Components {
		if c.Reading && c.Blocked {
			fmt.Fprintf(w, "%s: takes no input\n", c.Name)
		}
		if c.Error != "" {
			fmt.Fprintf(w, "%s: %s\n", c.Name, c.Error)
		}
	}
}

func isLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// isLocal reports whether a request comes straight from a client on this machine. A web page or a proxy can also
// connect from here, but then the request names another host, or says that it was forwarded.
func isLocal(r *http.Request) bool {
	isForwarded := r.Header.Get("X-Forwarded-For") != "" || r.Header.Get("Forwarded") != ""
	return isLoopback(r.RemoteAddr) && isLoopback(r.Host) && !isForwarded
}

// hasToken compares hashes, so that the time taken tells nothing of the token, not even its length.
func hasToken(r *http.Request, token string) bool {
	presented := sha256.Sum256([]byte(r.Header.Get("Authorization")))
	wanted := sha256.Sum256([]byte("Bearer " + token))
	return subtle.ConstantTimeCompare(presented[:], wanted[:]) == 1
}

// guarded lets only requests with the program's token through to a handler, or only local ones if it has no token.
func (s *server) guarded(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token := s.Token.Reveal()
		switch {
		case token != "" && !hasToken(r, token):
			http.Error(w, "this needs the program's PIPEC_ADMIN_TOKEN", http.StatusUnauthorized)
		case token == "" && !isLocal(r):
			http.Error(w, "this answers only on loopback, unless the program has a PIPEC_ADMIN_TOKEN", http.StatusForbidden)
		default:
			handler(w, r)
		}
	}
}
