// Package vector is the source that receives logs from Vector's own sink. Its calls are unary gRPC, served
// as plain HTTP/2, so that a request can be turned away unread.
package vector

import (
	"context"
	"net/http"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/grpcwire"
	"github.com/pipec-dev/pipec/runtime/internal/protofield"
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

// Source implements driver.Source.
type Source struct {
	config Config
	server push.Server
	depth  int
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

// Open implements driver.Source.
func (s *Source) Open(c *driver.Host) error {
	s.depth = c.Limits.Depth
	s.server.ExpectsHTTP2 = true // Vector's sink sends no ALPN by default
	return s.server.Bind(c, s.config.Listen, s.config.TLS, nil)
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	return s.server.Serve(ctx, in, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var response []byte
		var status grpcwire.Status
		switch r.URL.Path {
		case "/vector.Vector/PushEvents":
			status = s.push(w, r)
		case "/vector.Vector/HealthCheck": // serving is 0, so the response is empty
		case grpcwire.HealthPath:
			response = []byte(grpcwire.Serving)
		default:
			status = grpcwire.Status{Code: grpcwire.Unimplemented, Message: "this is a listener for protocol 2 of Vector"}
		}
		grpcwire.Reply(w, status, response)
	}))
}

// push takes a batch. Vector drops it for InvalidArgument, and sends it again for Unavailable.
func (s *Source) push(w http.ResponseWriter, r *http.Request) grpcwire.Status {
	request, denial := s.server.ReadCall(w, r)
	if denial != nil && denial.Status == http.StatusRequestEntityTooLarge {
		return grpcwire.Status{Code: grpcwire.InvalidArgument, Message: denial.Reason}
	} else if denial != nil {
		return grpcwire.Status{Code: grpcwire.Unavailable, Message: denial.Reason}
	}
	last, isWhole := s.decode(request, push.Peer(r.RemoteAddr))
	if !isWhole {
		request.Discard()
		return grpcwire.Status{Code: grpcwire.InvalidArgument, Message: "not a PushEventsRequest"}
	}
	denial = request.Deliver(last)
	if denial != nil {
		return grpcwire.Status{Code: grpcwire.Unavailable, Message: denial.Reason}
	}
	return grpcwire.Status{}
}

// decode submits a large request in parts, and gives the last one. It reports false for a malformed request.
func (s *Source) decode(request *push.Request, peer string) (messages []driver.Message, isWhole bool) {
	d := decoder{room: s.depth}
	origins := map[string]*event.Origin{}
	for rest := request.Text(); len(rest) > 0 && !d.IsMalformed; {
		if len(d.json) >= driver.ParcelSize || len(messages) == driver.ParcelMessages {
			request.Submit(messages)
			messages = nil
		}
		if messages == nil {
			size := min(len(rest), driver.ParcelSize)
			d.json = make([]byte, 0, size+size/8)
			messages = make([]driver.Message, 0, size/512)
		}
		var wrapper protofield.Field
		rest = d.Cut(rest, &wrapper)
		message := d.message(wrapper.Text)
		if origins[message.Label] == nil {
			origins[message.Label] = s.originFor(request, message.Label, peer)
		}
		message.Origin = origins[message.Label]
		messages = append(messages, message)
	}
	return messages, !d.IsMalformed
}

// message decodes an EventWrapper.
func (d *decoder) message(wrapper string) driver.Message {
	log := d.Last(wrapper, 1)
	if log.Number == 0 {
		return driver.Message{Fault: "a metric or a trace, and the vector source takes only logs"}
	}
	start := len(d.json)
	d.log(log.Text)
	message := driver.Message{Payload: lex.View(d.json[start:]), Label: d.label}
	if d.tooDeep {
		message.Fault = "nested deeper than limits.depth"
	}
	return message
}

func (s *Source) originFor(request *push.Request, label, peer string) *event.Origin {
	fields := meta.NewWriter(s.server.Intake)
	fields.Text("source_type", label)
	fields.Text("peer", peer)
	origin := request.Origin
	origin.Meta = fields.Done()
	return &origin
}
