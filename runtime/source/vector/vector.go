// Package vector is the source that receives logs from Vector's own sink. Its calls are unary gRPC, served
// as plain HTTP/2, so that a request can be turned away unread.
package vector

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/grpcwire"
	"github.com/pipec-dev/pipec/runtime/internal/poison"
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
	if denial != nil {
		return statusOf(denial)
	}
	last := parts.Get().(*part)
	defer last.recycle()
	isWhole := s.decode(request, push.Peer(r.RemoteAddr), last)
	if !isWhole {
		request.Discard()
		return grpcwire.Status{Code: grpcwire.InvalidArgument, Message: "not a PushEventsRequest"}
	}
	denial = request.Deliver(last.messages)
	if denial != nil {
		return statusOf(denial)
	}
	return grpcwire.Status{}
}

func statusOf(denial *push.Denial) grpcwire.Status {
	if denial.Status == http.StatusRequestEntityTooLarge {
		return grpcwire.Status{Code: grpcwire.InvalidArgument, Message: denial.Reason}
	}
	return grpcwire.Status{Code: grpcwire.Unavailable, Message: denial.Reason}
}

// part is some of a request's messages, with the JSON that their payloads point into.
type part struct {
	messages []driver.Message
	json     []byte
}

// parts has the memory of answered requests.
var parts = sync.Pool{New: func() any { return new(part) }}

func (p *part) recycle() {
	clear(p.messages)
	poison.Spoil(p.json)
	p.messages = p.messages[:0]
	p.json = driver.Reuse(p.json)
	parts.Put(p)
}

// decode submits a large request in parts, and leaves the last one in p. It reports false for a malformed request.
func (s *Source) decode(request *push.Request, peer string, p *part) (isWhole bool) {
	d := decoder{levelsLeft: s.depth}
	byLabel := map[string]labelled{}
	for rest := request.Text(); rest != "" && !d.IsMalformed; {
		if len(p.json) >= driver.ParcelSize || len(p.messages) == driver.ParcelMessages {
			request.Submit(p.messages)
			p.messages = make([]driver.Message, 0, len(p.messages))
			p.json = make([]byte, 0, min(cap(p.json), 2*driver.ParcelSize))
		}
		var wrapper protofield.Field
		rest = d.Cut(rest, &wrapper)
		message := p.decodeEvent(&d, wrapper.Text)
		known, isKnown := byLabel[d.label]
		if !isKnown {
			known = s.newLabelled(request, d.label, peer)
			byLabel[known.label] = known
		}
		message.Label = known.label
		message.Origin = known.origin
		p.messages = append(p.messages, message)
	}
	return !d.IsMalformed
}

// decodeEvent gives the message for an EventWrapper, and leaves its label in d.
func (p *part) decodeEvent(d *decoder, wrapper string) driver.Message {
	d.label = ""
	log := d.Last(wrapper, wrapperLog)
	if log.Number == 0 {
		return driver.Message{Fault: "a metric or a trace, and the vector source takes only logs"}
	}
	start := len(p.json)
	p.json = d.appendLog(p.json, log.Text)
	message := driver.Message{Payload: lex.View(p.json[start:])}
	if d.isTooDeep {
		message.Fault = "nested deeper than limits.depth"
	}
	return message
}

// labelled is what a request's events share if they have the same source_type. It outlives the request's body.
type labelled struct {
	label  string
	origin *event.Origin
}

func (s *Source) newLabelled(request *push.Request, label, peer string) labelled {
	fields := meta.NewWriter(s.server.Intake)
	fields.Text("source_type", label)
	fields.Text("peer", peer)
	origin := request.Origin
	origin.Meta = fields.Done()
	return labelled{label: strings.Clone(label), origin: &origin}
}
