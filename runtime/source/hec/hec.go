// Package hec is the source that answers as a Splunk HTTP Event Collector.
package hec

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/lines"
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
	host      *driver.Host
	config    Config
	server    push.Server
	eventSize int
	scratches sync.Pool
	receipts  *receipts
}

const maxChannelLength = 128

// New returns the source.
func New(config Config) *Source { return &Source{config: config, receipts: newReceipts()} }

// Open implements driver.Source.
func (s *Source) Open(c *driver.Host) error {
	s.host = c
	fields := envelopeFields(c.Fields)
	s.eventSize = c.Limits.EventSize
	s.scratches.New = func() any { return newScratch(fields, c.Limits) }
	return s.server.Bind(c, s.config.Listen, s.config.TLS, s.config.Tokens)
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	return s.server.Serve(ctx, in, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := s.handle(w, r)
		w.Header()["Content-Type"] = contentType
		w.WriteHeader(answer.status)
		_, _ = w.Write(answer.encode()) // a sender that has gone will send again
	}))
}

// endpoint is one of the collector's URLs.
type endpoint int

const (
	unknownEndpoint endpoint = iota
	eventEndpoint
	rawEndpoint
	ackEndpoint
	healthEndpoint
)

var endpoints = map[string]endpoint{
	"/services/collector":        eventEndpoint,
	"/services/collector/event":  eventEndpoint,
	"/services/collector/raw":    rawEndpoint,
	"/services/collector/ack":    ackEndpoint,
	"/services/collector/health": healthEndpoint,
}

// endpointOf allows the endings that Splunk does: a version, and a slash.
func endpointOf(path string) endpoint {
	path = strings.TrimSuffix(path, "/")
	path = strings.TrimSuffix(path, "/1.0")
	return endpoints[path]
}

func (s *Source) handle(w http.ResponseWriter, r *http.Request) reply {
	target := endpointOf(r.URL.Path)
	switch {
	case target == unknownEndpoint:
		return notFound
	case target == healthEndpoint && s.server.IsOverloaded():
		return unhealthy
	case target == healthEndpoint || r.Method == http.MethodOptions: // Docker's driver probes with OPTIONS
		return healthy
	case r.Method != http.MethodPost:
		return badMethod
	}
	q := request{Source: s, query: r.URL.Query(), peer: push.Peer(r.RemoteAddr)}
	refusal, isAllowed := q.authenticate(r)
	if !isAllowed {
		return refusal
	}
	channel := cmp.Or(r.Header.Get("X-Splunk-Request-Channel"), q.query.Get("channel"))
	if len(channel) > maxChannelLength {
		return badChannel
	}
	body, denial := s.server.Read(w, r)
	switch {
	case denial != nil && denial.Status == busy.status:
		return busy
	case denial != nil:
		return reply{status: denial.Status, Text: badFormat.Text + ": " + denial.Reason, Code: badFormat.Code}
	case format.IsBlank(body.Text()):
		body.Discard()
		return noData
	case target == ackEndpoint:
		defer body.Discard()
		return s.acknowledge(channel, body.Text())
	}
	answer := q.deliver(body, target)
	if channel != "" && answer.Code == success.Code {
		answer.AckID = new(s.receipts.issue(channel))
	}
	return answer
}

// deliver passes on the events of a body, and waits until they are delivered.
func (q *request) deliver(body *push.Request, target endpoint) reply {
	q.origin = &body.Origin
	q.submit = body.Submit
	q.defaultLabel = q.query.Get("sourcetype")
	q.readsMeta = q.server.Intake.ReadsAny()
	q.scratch = q.scratches.Get().(*scratch)
	defer q.scratches.Put(q.scratch)
	defer q.reset()
	answer := success
	if target == rawEndpoint {
		message := q.add(body.Text(), nil)
		message.Format = lines.Format{}
	} else {
		answer = q.addEnvelopes(body.Text())
	}
	denial := body.Deliver(q.messages)
	if denial != nil {
		return busy
	}
	return answer
}

// authenticate checks the request's token, and notes the source type that it is bound to.
func (q *request) authenticate(r *http.Request) (refusal reply, ok bool) {
	header := r.Header.Get("Authorization")
	scheme, token, _ := strings.Cut(header, " ")
	refusal = badToken
	switch strings.ToLower(scheme) {
	case "splunk", "bearer":
	case "basic":
		_, token, _ = r.BasicAuth()
	case "":
		token = q.query.Get("token")
	default:
		token = ""
	}
	token = strings.TrimSpace(token)
	if token == "" && header == "" {
		refusal = tokenRequired
	} else if token == "" {
		refusal = badScheme
	}
	q.bound, ok = q.server.Authenticate(token)
	return refusal, ok
}

// acknowledge answers a sender that asks which of its ack ids are delivered.
func (s *Source) acknowledge(channel, body string) reply {
	var asked struct{ Acks []int64 }
	if channel == "" {
		return noChannel
	}
	err := json.Unmarshal([]byte(body), &asked)
	if err != nil {
		return badFormat
	}
	answer := success
	answer.Acks = map[int64]bool{}
	for _, id := range asked.Acks {
		answer.Acks[id] = isReceipt(channel, id)
	}
	return answer
}
