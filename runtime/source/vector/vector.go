// Package vector is the source that receives logs from Vector's own sink. Its calls are unary gRPC, served
// as plain HTTP/2, so that a request can be turned away unread.
package vector

import (
	"context"
	"encoding/binary"
	"io"
	"net/http"
	"strconv"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/source/internal/meta"
	"github.com/pipec-dev/pipec/runtime/source/internal/push"
)

// Config is the source's keys.
type Config struct {
	Listen    string
	TLS       *setting.TLS
	Anonymous bool
}

// Source implements flow.SourceDriver.
type Source struct {
	config Config
	server push.Server
	depth  int
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// Open implements flow.SourceDriver.
func (s *Source) Open(c *flow.Component) error {
	s.depth = c.Limits().Depth
	return s.server.Bind(c, s.config.Listen, s.config.TLS, nil)
}

// gRPC's status codes. Vector drops a batch for the first and the last of these errors, and retries the others.
const (
	ok              = 0
	invalidArgument = 3
	unavailable     = 14
	unimplemented   = 12
)

// Run implements flow.SourceDriver.
func (s *Source) Run(ctx context.Context, in *flow.Intake) error {
	return s.server.Serve(ctx, in, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/grpc")
		w.Header().Set("Grpc-Accept-Encoding", "identity,gzip,zstd")
		var response []byte
		code, reason := ok, ""
		switch r.URL.Path {
		case "/vector.Vector/PushEvents":
			code, reason = s.push(w, r)
		case "/vector.Vector/HealthCheck": // serving is 0, so the response is empty
		case "/grpc.health.v1.Health/Check":
			response = []byte{0x08, 0x01} // here, serving is 1
		default:
			code, reason = unimplemented, "this is a listener for protocol 2 of Vector"
		}
		if code != ok {
			w.Header().Set("Grpc-Status", strconv.Itoa(code))
			w.Header().Set("Grpc-Message", reason)
			return
		}
		w.Header().Set("Trailer", "Grpc-Status")
		_, _ = w.Write(append([]byte{0, 0, 0, 0, byte(len(response))}, response...)) // a sender that has gone will send again
		w.Header().Set("Grpc-Status", "0")
	}))
}

func (s *Source) push(w http.ResponseWriter, r *http.Request) (code int, reason string) {
	var frame [5]byte
	if _, err := io.ReadFull(r.Body, frame[:]); err != nil {
		return unavailable, "the request was cut short"
	}
	// The message's first bytes tell its compression.
	r.ContentLength = int64(binary.BigEndian.Uint32(frame[1:]))
	body, denial := s.server.Read(w, r)
	if denial != nil && denial.Status == http.StatusRequestEntityTooLarge {
		return invalidArgument, denial.Reason
	} else if denial != nil {
		return unavailable, denial.Reason
	}
	messages := s.decode(body.Text(), r)
	if messages == nil {
		body.Free()
		return invalidArgument, "not a PushEventsRequest"
	}
	s.server.Deliver(body, messages)
	return ok, ""
}

// decode gives nil for a malformed request.
func (s *Source) decode(body string, r *http.Request) []flow.Message {
	d := decoder{json: make([]byte, 0, len(body)+len(body)/8), room: s.depth}
	messages, origins := make([]flow.Message, 0, len(body)/512), map[string]*event.Origin{}
	for rest := lex.Bytes(body); len(rest) > 0; {
		var wrapper field
		rest = d.cut(rest, &wrapper)
		var message flow.Message
		if log := d.last(wrapper.bytes, 1).bytes; log != nil {
			start := len(d.json)
			if d.log(log); d.tooDeep {
				message.Fault = "nested deeper than limits.depth"
			}
			message.Payload, message.Label = lex.View(d.json[start:]), d.label
		} else {
			message.Fault = "a metric or a trace, and the vector source takes only logs"
		}
		if origins[message.Label] == nil {
			fields, origin := meta.NewWriter(s.server.Intake), s.server.NewOrigin(r)
			fields.Text("source_type", message.Label)
			fields.Text("peer", push.Peer(r.RemoteAddr))
			origin.Meta = fields.Done()
			origins[message.Label] = &origin
		}
		message.Origin = origins[message.Label]
		messages = append(messages, message)
	}
	if d.malformed {
		return nil
	}
	return messages
}
