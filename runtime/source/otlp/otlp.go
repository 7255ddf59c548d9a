// Package otlp is the source that receives OpenTelemetry logs, over gRPC and HTTP on one port.
package otlp

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"strings"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/grpcwire"
	"github.com/pipec-dev/pipec/runtime/internal/otlpwire"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/source/internal/push"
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
	host   *driver.Host
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// Open implements driver.Source.
func (s *Source) Open(h *driver.Host) error {
	s.host = h
	return s.server.Bind(h, s.config.Listen, s.config.TLS, s.config.Tokens)
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	return s.server.Serve(ctx, in, http.HandlerFunc(s.handle))
}

// transport is one of the three ways in which OTLP travels.
type transport int

const (
	unknownTransport transport = iota
	grpc
	httpProtobuf
	httpJSON
)

func transportOf(r *http.Request) transport {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // a bad one is unknown
	switch mediaType {
	case grpcwire.ContentType, grpcwire.ContentType + "+proto":
		return grpc
	case otlpwire.Protobuf:
		return httpProtobuf
	case otlpwire.JSON:
		return httpJSON
	}
	return unknownTransport
}

func (s *Source) handle(w http.ResponseWriter, r *http.Request) {
	way := transportOf(r)
	switch {
	case way == grpc && r.URL.Path == grpcwire.HealthPath:
		grpcwire.Reply(w, grpcwire.Status{}, []byte(grpcwire.Serving))
	case r.Method == http.MethodGet && r.URL.Path == "/health":
		httpJSON.accept(w, 0)
	default:
		rejected, denial := s.export(w, r, way)
		if denial != nil {
			way.refuse(w, denial)
			return
		}
		way.accept(w, rejected)
	}
}

// misdirection gives nil for a request that is an export of logs.
func misdirection(r *http.Request, way transport) *push.Denial {
	switch {
	case way == grpc && r.URL.Path != otlpwire.GRPCPath:
		return &push.Denial{Status: http.StatusNotFound, Reason: "this listener takes only logs"}
	case way != grpc && strings.TrimSuffix(r.URL.Path, "/") != otlpwire.HTTPPath:
		return &push.Denial{Status: http.StatusNotFound, Reason: "this listener takes only logs, at " + otlpwire.HTTPPath}
	case r.Method != http.MethodPost:
		return &push.Denial{Status: http.StatusMethodNotAllowed, Reason: "send logs with POST"}
	case way == unknownTransport:
		return &push.Denial{Status: http.StatusUnsupportedMediaType, Reason: "the Content-Type must be " + otlpwire.Protobuf + " or " + otlpwire.JSON}
	}
	return nil
}

// export returns once a request's records are delivered, and gives how many of them could not be decoded.
func (s *Source) export(w http.ResponseWriter, r *http.Request, way transport) (rejected int64, denial *push.Denial) {
	bound, isKnown := s.server.Authenticate(push.Bearer(r))
	if !isKnown {
		return 0, &push.Denial{Status: http.StatusUnauthorized, Reason: "send a valid token as Authorization: Bearer TOKEN"}
	}
	denial = misdirection(r, way)
	if denial != nil {
		return 0, s.counted(denial)
	}
	read := s.server.Read
	if way == grpc {
		read = s.server.ReadCall
	}
	request, denial := read(w, r)
	if denial != nil {
		return 0, denial
	}
	logs := newExport(request.Text(), way == httpJSON)
	denial = inspect(logs, s.host.Limits.RequestSize)
	if denial != nil {
		request.Discard()
		return 0, s.counted(denial)
	}
	parts := splitter{
		intake: s.server.Intake, depth: s.host.Limits.Depth, submit: request.SubmitCopies,
		origin: request.Origin, peer: push.Peer(r.RemoteAddr),
		label: cmp.Or(bound, r.Header.Get("X-Source-Type")), isBound: bound != "",
	}
	parts.split(logs, len(request.Text()))
	denial = request.Deliver(nil)
	return request.Receipt.Undecodable.Load(), denial
}

// counted counts and logs a refusal that is made here and not by push.Server, and returns it. The sender will drop the
// request.
func (s *Source) counted(denial *push.Denial) *push.Denial {
	s.host.Warn("refused_requests", 1, "a request was refused: "+denial.Reason)
	return denial
}
