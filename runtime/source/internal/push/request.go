package push

import (
	"context"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

const (
	// patience is how long a request may wait for memory, and how long the pipeline may stand still before
	// new requests are turned away.
	patience = telemetry.Patience
	// uploadPatience is how long a body is safe from being cut off for a much faster sender's sake.
	uploadPatience = 2 * time.Second
)

// IsOverloaded reports whether a request would be turned away now. That is so while the program stops,
// or when the pipeline has finished with no body for longer than patience. One slow request does not cause it, as long
// as later ones get through.
func (s *Server) IsOverloaded() bool {
	return s.host.Stopping.Err() != nil || s.admitted.Age() > patience
}

// Denial is why a request was not taken.
type Denial struct {
	Status int
	Reason string
}

var (
	busy     = &Denial{http.StatusServiceUnavailable, "the pipeline is busy: try again"}
	jammed   = &Denial{http.StatusServiceUnavailable, "some events are bad, and no dead letter can be stored now: try again"}
	tooLarge = &Denial{http.StatusRequestEntityTooLarge, "the body is " + errTooLarge.Error()}
	cutShort = &Denial{http.StatusBadRequest, "the body was cut short"}
)

// MayPass reports whether the same request could be taken at another try.
func (d *Denial) MayPass() bool {
	return d == cutShort || d.Status == http.StatusServiceUnavailable || d.Status == http.StatusRequestTimeout
}

// Request is a request whose body has been read. Deliver or Discard must follow.
type Request struct {
	// Origin is for the request's events. It Resumes, since a sender repeats only the requests that got no answer.
	Origin  event.Origin
	Receipt event.Receipt

	server *Server
	writer http.ResponseWriter
	// gone is closed when the sender has closed its connection.
	gone   <-chan struct{}
	conn   *budget.Conn
	body   body
	entry  telemetry.BacklogEntry
	reader driver.Reader
	// loan is settled when the core no longer reads the body, which closes returned. owed is settled when the events
	// are delivered, which closes delivered.
	loan, owed          *ack.Ack
	returned, delivered chan struct{}
}

// Read reads and unpacks a request's body.
func (s *Server) Read(w http.ResponseWriter, r *http.Request) (*Request, *Denial) {
	q := &Request{server: s, writer: w, gone: r.Context().Done(), conn: connOf(r)}
	q.conn.Active()
	denial := q.readBody(r)
	if denial != nil {
		return nil, q.deny(denial)
	}
	q.Origin = s.Intake.NewOrigin()
	q.Origin.Place = event.Object("peer", Peer(r.RemoteAddr))
	q.Origin.Resumes = true
	q.Origin.Receipt = &q.Receipt
	q.reader = s.Intake.NewReader()
	q.returned = make(chan struct{})
	q.delivered = make(chan struct{})
	q.loan = ack.New(func() { close(q.returned) })
	q.owed = ack.New(func() { close(q.delivered) })
	q.conn.Hold()
	q.entry = s.admitted.Add()
	s.splitting <- struct{}{}
	return q, nil
}

func (q *Request) deny(denial *Denial) *Denial {
	q.server.host.Counter("refused_requests").Add(1)
	if denial.Status == http.StatusServiceUnavailable {
		q.writer.Header().Set("Retry-After", "1")
		q.server.unavailable.Raise("it answers senders with 503: " + denial.Reason)
	}
	return denial
}

var encodings = []string{"", "identity", "gzip", "x-gzip", "zstd"}

// canUnpack takes a Content-Encoding, which may list several layers.
func canUnpack(header string) bool {
	for layer := range strings.SplitSeq(strings.ToLower(header), ",") {
		if !slices.Contains(encodings, strings.TrimSpace(layer)) {
			return false
		}
	}
	return true
}

func (q *Request) readBody(r *http.Request) *Denial {
	s := q.server
	limit := s.host.Limits.RequestSize
	switch {
	case r.ContentLength > int64(limit):
		return tooLarge
	case !canUnpack(r.Header.Get("Content-Encoding")):
		return &Denial{http.StatusUnsupportedMediaType, "the Content-Encoding must be gzip or zstd"}
	case s.IsOverloaded():
		return busy
	}
	paced := &pacedBody{
		Reader:     http.MaxBytesReader(q.writer, r.Body, int64(limit)),
		controller: http.NewResponseController(q.writer),
		end:        time.Now().Add(bodyTimeout),
	}
	stopWatching := context.AfterFunc(s.host.Stopping, func() { paced.endIn(stopGrace) })
	defer stopWatching()
	q.body = body{waiting: &s.waiting, claim: s.Intake.NewClaim(uploadPatience, func() { go paced.endIn(0) })}
	text := unpack.NewCountedReader(paced, limit, q.body.addDecoder)
	defer text.Close()
	err := q.body.readFrom(text, int(max(r.ContentLength, 0)), limit)
	wasCutShort := paced.finish()
	if err == nil {
		return nil
	}
	q.body.free()
	return denialFor(err, wasCutShort)
}

func denialFor(err error, wasCutShort bool) *Denial {
	damage, isDamaged := errors.AsType[*unpack.DamageError](err)
	switch {
	case errors.Is(err, errTooLarge) || errors.Is(err, unpack.ErrTooLarge) || errors.As(err, new(*http.MaxBytesError)):
		return tooLarge
	case errors.Is(err, errNoRoom) || wasCutShort:
		return busy
	case errors.Is(err, os.ErrDeadlineExceeded):
		return &Denial{http.StatusRequestTimeout, "the body came too slowly"}
	case isDamaged:
		return &Denial{http.StatusBadRequest, damage.Error()}
	}
	return cutShort
}

// Text gives the body, which lasts until Deliver or Discard.
func (q *Request) Text() string { return lex.View(q.body.bytes) }

// Submit passes on some of the messages of a large request, and lets other requests have their turn.
func (q *Request) Submit(messages []driver.Message) {
	q.submit(messages)
	q.yield()
}

// SubmitCopies is Submit for messages that share no memory with the body. They count against limits.memory by
// their own size, which may be many times the body's.
func (q *Request) SubmitCopies(messages []driver.Message) {
	q.reader.Submit(driver.Parcel{Messages: messages, Ack: q.owed.Retain()})
	q.yield()
}

// yield goes to the back of the queue for a turn at splitting.
func (q *Request) yield() {
	<-q.server.splitting
	q.server.splitting <- struct{}{}
}

func (q *Request) submit(messages []driver.Message) {
	q.reader.Submit(driver.Parcel{Messages: messages, Ack: q.owed.Retain(), Loan: q.loan.Retain()})
}

// Deliver passes on the last messages. It gives nil once all are delivered.
func (q *Request) Deliver(messages []driver.Message) *Denial {
	defer q.conn.Unhold()
	if len(messages) > 0 {
		q.submit(messages)
	}
	q.finishWithBody()
	q.server.admitted.RemoveThrough(q.entry)
	q.owed.Settle()
	if !q.Receipt.Refused.Load() {
		select {
		case <-q.delivered:
		case <-q.gone:
			return busy
		}
	}
	if q.Receipt.Refused.Load() {
		return q.deny(jammed)
	}
	return nil
}

// Discard ends a request that has no further messages, and needs no confirmation.
func (q *Request) Discard() {
	defer q.conn.Unhold()
	q.finishWithBody()
	q.server.admitted.Remove(q.entry)
}

// finishWithBody waits until the core no longer reads the body, and frees it.
func (q *Request) finishWithBody() {
	<-q.server.splitting
	q.loan.Settle()
	<-q.returned
	q.body.free()
}
