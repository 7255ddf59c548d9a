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
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/replay"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Config describes the server and its program.
type Config struct {
	Address, Name, Version string
	// Token, if not empty, is what taps, profiles and replays need, from anywhere.
	Token    secret.Secret
	Replayer *replay.Replayer
}

// Report is what /status.json holds.
type Report struct {
	Name    string    `json:"name"`
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
	// Started tells one run of a program from the next, whose counts begin at 0 again.
	Started time.Time `json:"started"`
	// Order has the names of the components, as InOrder gives them.
	Order []string `json:"order"`
	telemetry.Status
}

// MissedPrefix starts a line of a tap that is no event, but the number of those that were missed.
const MissedPrefix = "missed "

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
	s, mux := &server{config, g, time.Now()}, http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.page)
	mux.Handle("GET /assets/", http.FileServerFS(assets))
	mux.HandleFunc("GET /status.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(s.report()) // only the client can fail
	})
	mux.HandleFunc("GET /metrics", s.metrics)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.HandleFunc("GET /tap/{name}", s.guarded(s.tap))
	mux.HandleFunc("POST /replay", s.guarded(s.replay))
	mux.HandleFunc("GET /debug/pprof/{name...}", s.guarded(profile))
	httpServer := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: slog.NewLogLogger(g.Log.Handler(), slog.LevelDebug)}
	httpServer.ConnState = holdWhileActive
	go func() { g.Log.Error("the admin server has stopped", "error", httpServer.Serve(listener)) }()
	return nil
}

func (s *server) report() Report {
	report := Report{Name: s.Name, Version: s.Version, Time: time.Now(), Started: s.started, Status: s.graph.Status()}
	for _, c := range InOrder(report.Components) {
		report.Order = append(report.Order, c.Name)
	}
	return report
}

// holdWhileActive keeps a connection with a request in progress from being closed for another.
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

// ready stays so while a destination is down and the program still takes input; the text says so.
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

func (s *server) guarded(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		presented, wanted := sha256.Sum256([]byte(r.Header.Get("Authorization"))), sha256.Sum256([]byte("Bearer "+s.Token.Reveal()))
		// A web page or a proxy can also connect from this machine, but does so under another name.
		isLocal := isLoopback(r.RemoteAddr) && isLoopback(r.Host) && r.Header.Get("X-Forwarded-For")+r.Header.Get("Forwarded") == ""
		switch hasToken := s.Token.Reveal() != ""; {
		case hasToken && subtle.ConstantTimeCompare(presented[:], wanted[:]) == 0:
			http.Error(w, "this needs the program's PIPEC_ADMIN_TOKEN", http.StatusUnauthorized)
		case !hasToken && !isLocal:
			http.Error(w, "this answers only on loopback, unless the program has a PIPEC_ADMIN_TOKEN", http.StatusForbidden)
		default:
			handler(w, r)
		}
	}
}

func (s *server) tap(w http.ResponseWriter, r *http.Request) {
	tap := s.graph.Tap("topics." + r.PathValue("name"))
	if tap == nil {
		tap = s.graph.Tap(r.PathValue("name"))
	}
	if tap == nil {
		names := []string{flow.LettersName}
		for _, c := range s.graph.Status().Components {
			if strings.HasPrefix(c.Name, "sources.") || strings.HasPrefix(c.Name, "topics.") || strings.HasPrefix(c.Name, "sinks.") {
				names = append(names, strings.TrimPrefix(c.Name, "topics."))
			}
		}
		http.Error(w, "there is no such topic: tap one of "+strings.Join(names, ", "), http.StatusNotFound)
		return
	}
	defer tap.Close()
	w.Header().Set("Content-Type", "application/x-ndjson")
	var lines []byte
	for controller := http.NewResponseController(w); controller.Flush() == nil; {
		select {
		case <-r.Context().Done():
			return
		case <-tap.Ready:
		}
		var missed int
		lines, missed = tap.Take(lines)
		if missed > 0 {
			lines = fmt.Appendf(lines, "%s%d\n", MissedPrefix, missed)
		}
		_, _ = w.Write(lines) // the flush tells of any error
	}
}
