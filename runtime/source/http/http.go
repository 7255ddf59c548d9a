// Package http is the source that receives events in HTTP requests.
package http

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format/lines"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/source/internal/meta"
	"github.com/pipec-dev/pipec/runtime/source/internal/push"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Config is the source's keys.
type Config struct {
	Listen    string
	TLS       *setting.TLS
	Anonymous bool
	Tokens    []setting.Token
}

// Source implements driver.Source.
type Source struct {
	config Config
	server push.Server
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// Open implements driver.Source.
func (s *Source) Open(c *driver.Host) error {
	return s.server.Bind(c, s.config.Listen, s.config.TLS, s.config.Tokens)
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	return s.server.Serve(ctx, in, http.HandlerFunc(s.handle))
}

func reply(w http.ResponseWriter, status int, json string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintln(w, json)
}

func (s *Source) handle(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost && r.Method != http.MethodPut {
		if r.URL.Path == "/health" && r.Method == http.MethodGet {
			reply(w, http.StatusOK, "{}")
			return
		}
		w.Header().Set("Allow", "POST, PUT")
		reply(w, http.StatusMethodNotAllowed, event.Object("error", "send events with POST"))
		return
	}
	bound, ok := s.server.Authenticate(push.Bearer(r))
	if !ok {
		w.Header().Set("WWW-Authenticate", "Bearer")
		reply(w, http.StatusUnauthorized, event.Object("error", "send a valid token as Authorization: Bearer TOKEN"))
		return
	}
	request, denial := s.server.Read(w, r)
	if denial != nil {
		reply(w, denial.Status, event.Object("error", denial.Reason))
		return
	}

	message := driver.Message{Payload: request.Text(), Origin: &request.Origin, Label: cmp.Or(bound, r.Header.Get("X-Source-Type")), Bound: bound != ""}
	request.Origin.Meta = s.describe(r, message.Label)
	if lines.IsContentType(r.Header.Get("Content-Type")) {
		message.Format = lines.Format{}
	}
	denial = request.Deliver([]driver.Message{message})
	if denial != nil {
		reply(w, denial.Status, event.Object("error", denial.Reason))
		return
	}
	receipt := &request.Receipt
	decoded := receipt.Decoded.Load()
	undecodable := receipt.Undecodable.Load()
	dead := receipt.DeadLetters.Load()
	status := http.StatusOK
	if decoded == 0 && undecodable > 0 {
		status = http.StatusBadRequest
	}
	reply(w, status, fmt.Sprintf(`{"accepted":%d,"dead_letters":%d}`, max(0, decoded+undecodable-dead), dead))
}

// credentialHeader matches the names of the headers that are kept out of $meta, since they may hold secrets.
var credentialHeader = regexp.MustCompile(`authorization|cookie|token|secret|password|api-?key|access-key`)

func (s *Source) describe(r *http.Request, label string) value.Value {
	fields := meta.NewWriter(s.server.Intake)
	fields.Text("source_type", label)
	fields.Put("path", value.String(r.URL.Path))
	readsHeaders := fields.Open("headers")
	if readsHeaders {
		fields.Entry("host", r.Host)
		for _, name := range slices.Sorted(maps.Keys(r.Header)) {
			lower := strings.ToLower(name)
			if lower != "host" && !credentialHeader.MatchString(lower) {
				fields.Entry(lower, strings.Join(r.Header[name], ", "))
			}
		}
		fields.Close()
	}
	fields.Text("peer", push.Peer(r.RemoteAddr))
	return fields.Done()
}
