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

// reply has Splunk's own codes and texts.
type reply struct {
	status       int
	Text         string         `json:"text"`
	Code         int            `json:"code"`
	InvalidEvent *int           `json:"invalid-event-number,omitempty"`
	AckID        *int64         `json:"ackId,omitempty"`
	Acks         map[int64]bool `json:"acks,omitzero"`
}

var (
	success       = reply{status: http.StatusOK, Text: "Success"}
	healthy       = reply{status: http.StatusOK, Text: "HEC is healthy", Code: 17}
	tokenRequired = reply{status: http.StatusUnauthorized, Text: "Token is required", Code: 2}
	badScheme     = reply{status: http.StatusUnauthorized, Text: "Invalid authorization", Code: 3}
	badToken      = reply{status: http.StatusForbidden, Text: "Invalid token", Code: 4}
	noData        = reply{status: http.StatusBadRequest, Text: "No data", Code: 5}
	badFormat     = reply{status: http.StatusBadRequest, Text: "Invalid data format", Code: 6}
	busy          = reply{status: http.StatusServiceUnavailable, Text: "Server is busy", Code: 9}
	noChannel     = reply{status: http.StatusBadRequest, Text: "Data channel is missing", Code: 10}
	badChannel    = reply{status: http.StatusBadRequest, Text: "Invalid data channel", Code: 11}
	noEvent       = reply{status: http.StatusBadRequest, Text: "Event field is required", Code: 12}
	blankEvent    = reply{status: http.StatusBadRequest, Text: "Event field cannot be blank", Code: 13}
	badFields     = reply{status: http.StatusBadRequest, Text: "Error in handling indexed fields", Code: 15}
	unhealthy     = reply{status: http.StatusServiceUnavailable, Text: "HEC is unhealthy, queues are full", Code: 18}
	notFound      = reply{status: http.StatusNotFound, Text: "The requested URL was not found on this server.", Code: 404}
)

var (
	contentType    = []string{"application/json; charset=UTF-8"}
	successText, _ = json.Marshal(success)
)

func (r reply) encode() []byte {
	if r.Code == success.Code && r.AckID == nil && r.Acks == nil {
		return successText
	}
	text, _ := json.Marshal(r) // it always encodes
	return text
}

func (s *Source) handle(w http.ResponseWriter, r *http.Request) reply {
	endpoint, isCollector := strings.CutPrefix(strings.TrimSuffix(strings.TrimSuffix(r.URL.Path, "/"), "/1.0"), "/services/collector")
	switch {
	case !isCollector || endpoint != "" && endpoint != "/event" && endpoint != "/raw" && endpoint != "/ack" && endpoint != "/health":
		return notFound
	case endpoint == "/health" && s.server.IsOverloaded():
		return unhealthy
	case endpoint == "/health" || r.Method == http.MethodOptions: // Docker's driver probes with OPTIONS
		return healthy
	case r.Method != http.MethodPost:
		return reply{status: http.StatusMethodNotAllowed, Text: notFound.Text, Code: notFound.Code}
	}
	q := request{Source: s, query: r.URL.Query(), peer: push.Peer(r.RemoteAddr)}
	channel := cmp.Or(r.Header.Get("X-Splunk-Request-Channel"), q.query.Get("channel"))
	if refusal, ok := q.authenticate(r); !ok {
		return refusal
	} else if len(channel) > maxChannelLength {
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
	case endpoint == "/ack":
		defer body.Discard()
		return s.acknowledge(channel, body.Text())
	}
	q.origin = &body.Origin
	q.submit = body.Submit
	q.scratch = s.scratches.Get().(*scratch)
	defer s.scratches.Put(q.scratch)
	defer q.reset()
	answer := success
	if endpoint == "/raw" {
		q.add(body.Text(), lines.Format{}, nil)
	} else {
		answer = q.open(body.Text())
	}
	denial = body.Deliver(q.messages)
	if denial != nil {
		return busy
	}
	if channel != "" && answer.Code == 0 {
		answer.AckID = new(s.receipts.issue(channel))
	}
	return answer
}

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

func (s *Source) acknowledge(channel, body string) reply {
	var asked struct{ Acks []int64 }
	if channel == "" {
		return noChannel
	} else if json.Unmarshal([]byte(body), &asked) != nil {
		return badFormat
	}
	answer := success
	answer.Acks = map[int64]bool{}
	for _, id := range asked.Acks {
		answer.Acks[id] = isReceipt(channel, id)
	}
	return answer
}
