package push

import (
	"container/list"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

const (
	// patience is how old the oldest unanswered request may be, before new ones are turned away.
	patience = 5 * time.Second
	// A body may fall silent for stallTimeout, and take bodyTimeout in all.
	stallTimeout = 15 * time.Second
	bodyTimeout  = 5 * time.Minute
	// stopGrace is how long a body that is on its way gets, once the program is stopping.
	stopGrace = 2 * time.Second
)

// admissions has the times of the requests that wait for delivery, oldest first.
type admissions struct {
	mu    sync.Mutex
	times list.List
}

// IsOverloaded reports whether a request would be turned away now.
func (s *Server) IsOverloaded() bool {
	s.admitted.mu.Lock()
	defer s.admitted.mu.Unlock()
	oldest := s.admitted.times.Front()
	return s.stopping.Err() != nil || oldest != nil && time.Since(oldest.Value.(time.Time)) > patience
}

// Denial is why a request was not read.
type Denial struct {
	Status int
	Reason string
}

var (
	busy     = &Denial{http.StatusServiceUnavailable, "the pipeline is busy: try again"}
	tooLarge = &Denial{http.StatusRequestEntityTooLarge, "the body is " + flow.ErrTooLarge.Error()}
)

// Read gives a request's unpacked body, which the caller must Deliver or Free.
func (s *Server) Read(w http.ResponseWriter, r *http.Request) (*flow.Body, *Denial) {
	body, denial := s.read(w, r)
	if denial != nil {
		s.component.Counter("refused_requests").Add(1)
	}
	if denial == busy {
		w.Header().Set("Retry-After", "1")
	}
	return body, denial
}

func (s *Server) read(w http.ResponseWriter, r *http.Request) (*flow.Body, *Denial) {
	limit := int64(s.component.Limits().RequestSize)
	switch {
	case r.ContentLength > limit:
		return nil, tooLarge
	case !slices.Contains([]string{"", "identity", "gzip", "x-gzip", "zstd"}, strings.ToLower(r.Header.Get("Content-Encoding"))):
		return nil, &Denial{http.StatusUnsupportedMediaType, "the Content-Encoding must be gzip or zstd"}
	case s.IsOverloaded():
		return nil, busy
	}
	start := time.Now()
	paced := &pacedBody{Reader: http.MaxBytesReader(w, r.Body, limit), controller: http.NewResponseController(w), end: start.Add(bodyTimeout)}
	defer paced.finish()
	defer context.AfterFunc(s.stopping, paced.hurry)()
	text := unpack.NewReader(paced)
	defer text.Close()
	body, err := s.Intake.ReadBody(text, int(max(r.ContentLength, 0)), start.Add(patience))
	switch damage, damaged := errors.AsType[*unpack.DamageError](err); {
	case err == nil:
		return body, nil
	case errors.Is(err, flow.ErrTooLarge) || errors.As(err, new(*http.MaxBytesError)):
		return nil, tooLarge
	case errors.Is(err, flow.ErrNoRoom) || s.stopping.Err() != nil:
		return nil, busy
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, &Denial{http.StatusRequestTimeout, "the body came too slowly"}
	case damaged:
		return nil, &Denial{http.StatusBadRequest, damage.Error()}
	}
	return nil, &Denial{http.StatusBadRequest, "the body was cut short"}
}

// pacedBody gives up on a sender that falls silent.
type pacedBody struct {
	io.Reader
	mu sync.Mutex
	// controller is nil once the body is read.
	controller *http.ResponseController
	end        time.Time
}

func (b *pacedBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	b.allow(stallTimeout)
	b.mu.Unlock()
	return b.Reader.Read(p)
}

func (b *pacedBody) allow(wait time.Duration) {
	if b.controller != nil {
		_ = b.controller.SetReadDeadline(time.Now().Add(min(wait, time.Until(b.end)))) // the server supports it
	}
}

func (b *pacedBody) hurry() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.end = time.Now().Add(stopGrace)
	b.allow(stopGrace)
}

func (b *pacedBody) finish() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.controller = nil
}

// NewOrigin gives the Origin of a request's events. A sender repeats only what was not answered.
func (s *Server) NewOrigin(r *http.Request) event.Origin {
	origin := s.Intake.NewOrigin()
	origin.Place, origin.Resumes = event.Object("peer", Peer(r.RemoteAddr)), true
	return origin
}

// Deliver returns when the messages are delivered, even if the sender has gone by then.
func (s *Server) Deliver(body *flow.Body, messages []flow.Message) {
	s.admitted.mu.Lock()
	entry := s.admitted.times.PushBack(time.Now())
	s.admitted.mu.Unlock()
	delivered := make(chan struct{})
	s.Intake.Submit(flow.Parcel{Messages: messages, Body: body, Ack: flow.NewAck(func() { close(delivered) })})
	<-delivered
	s.admitted.mu.Lock()
	defer s.admitted.mu.Unlock()
	s.admitted.times.Remove(entry)
}
