package hec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

// response is the body of a collector's reply.
type response struct {
	Text         string
	Code         *int
	AckID        *int64 `json:"ackId"`
	InvalidEvent *int   `json:"invalid-event-number"`
	Acks         map[int64]bool
}

// parse gives the zero response for a body that is not a collector's, such as a proxy's error.
func parse(body []byte) response {
	var r response
	err := json.Unmarshal(body, &r)
	if err != nil {
		return response{}
	}
	return r
}

// Splunk's codes. With the last two it has taken the events, and warns that a queue is filling up.
const (
	codeSuccess         = 0
	codeIncorrectIndex  = 7
	codeQueueNearlyFull = 24
	codeAcksNearlyFull  = 25
)

// eventFaults has the codes that blame an event.
var eventFaults = map[int]string{5: "no data", 6: "invalid data format", codeIncorrectIndex: "incorrect index", 12: "no event", 13: "blank event", 15: "bad indexed fields"}

func adviceFor(code int) string {
	switch code {
	case 1, 2, 3, 4, 21, 22: // the token is disabled, missing or invalid
		return "check that the token is right and enabled"
	case codeIncorrectIndex:
		return "check that the index exists, and that the token may use it"
	case 10, 11: // the channel is missing or invalid
		return "check that no proxy removes the header X-Splunk-Request-Channel"
	case 14: // acknowledgement is disabled
		return "turn on the token's indexer acknowledgement, or turn ack off"
	case 17: // "HEC is healthy"
		return "that is the answer to a health check, so check the URL, and any proxy on the way"
	}
	return "check Splunk's health, and splunkd.log"
}

// confirms reports whether the body of a 2xx says that the events are taken. Some imitations of HEC have no codes,
// and answer with nothing, "OK" or only the text. None of those can acknowledge.
func (s *Sink) confirms(r response, body []byte) bool {
	if r.Code != nil {
		return *r.Code == codeSuccess || *r.Code == codeQueueNearlyFull || *r.Code == codeAcksNearlyFull
	}
	text := string(bytes.TrimSpace(body))
	return r.Text == "Success" || r.AckID != nil || !s.config.Ack && (text == "" || text == `"OK"`)
}

// complaint is a reply that blames an event of its request.
type complaint struct {
	driver.Refusal
	blamesIndex bool
	// number is the invalid-event-number, or -1.
	number int
}

func (c complaint) Unwrap() error { return c.Refusal }

// failure explains a 400, or a 2xx that does not confirm.
func (s *Sink) failure(reply post.Reply, r response, items []post.Item) error {
	if r.Code == nil {
		unknown := fmt.Errorf("HTTP %d, but the reply is not that of a HEC: check the URL's port, http or https, and any proxy on the way", reply.Status)
		return cmp.Or(reply.Misconfiguration(items), unknown)
	}
	code := *r.Code
	blamesIndex := code == codeIncorrectIndex
	if eventFaults[code] == "" || blamesIndex && s.indexes == nil {
		return fmt.Errorf("HTTP %d with HEC code %d: %s", reply.Status, code, adviceFor(code))
	}
	refusal := driver.Refusal(fmt.Sprintf("Splunk refuses it with code %d: %s", code, eventFaults[code]))
	number := cmp.Or(r.InvalidEvent, new(-1))
	return complaint{Refusal: refusal, blamesIndex: blamesIndex, number: *number}
}

// pollFailure explains the reply to a poll that has no acknowledgements in it.
func pollFailure(reply post.Reply, r response) error {
	switch {
	case !reply.IsSuccess() && reply.Status != http.StatusBadRequest:
		return fmt.Errorf("cannot ask for acknowledgements: %w", reply.Err())
	case r.Code != nil:
		return fmt.Errorf("cannot ask for acknowledgements: HEC code %d: %s", *r.Code, stickyAdvice)
	}
	return errors.New("cannot ask for acknowledgements: check that /services/collector/ack reaches the collector")
}
