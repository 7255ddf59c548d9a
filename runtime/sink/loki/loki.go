// Package loki is the sink that pushes log lines to Grafana Loki. It speaks the JSON form of
// https://grafana.com/docs/loki/latest/reference/loki-http-api/#ingest-logs.
package loki

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Config is the sink's keys.
type Config struct {
	URL        string
	Labels     []setting.Entry[*template.Expr]
	MaxStreams int
	Time, Body *template.Expr
	Tenant     template.Template
	Auth       *setting.Auth
	TLS        *setting.TLS
}

// Sink implements driver.Remote.
type Sink struct {
	post.Client
	config  Config
	pushURL string
	active  *activeStreams

	mu sync.Mutex
	// nextTime is the earliest time that no entry has been given yet.
	nextTime int64
}

// New returns the sink.
func New(config Config) *Sink {
	return &Sink{config: config, active: newActiveStreams(config.MaxStreams)}
}

const pushPath = "/loki/api/v1/push"

// Open implements driver.Sink.
func (s *Sink) Open(*driver.Host) error {
	err := s.Prepare(s.config.URL, s.config.TLS)
	if err != nil {
		return err
	}
	base := *s.URL
	base.Path = strings.TrimSuffix(base.Path, pushPath)
	s.pushURL = base.JoinPath(pushPath).String()
	s.Advice = map[int]string{
		http.StatusUnauthorized:    "check auth, and set tenant if Loki has auth_enabled",
		http.StatusTooManyRequests: "check Loki's limits on the rate of ingestion and on the number of streams",
	}
	tenant, isFixed := s.config.Tenant.Constant()
	problem := setting.TenantProblem(tenant)
	if s.config.Tenant != nil && isFixed && problem != "" {
		return errors.New("the name of the tenant " + problem)
	}
	return nil
}

// GatherSize implements driver.Remote. It leaves room for escapes in a buffer that is reused.
func (*Sink) GatherSize() int { return 2 << 20 }

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	// Loki's default burst for a tenant is 6 MB, and its gRPC messages may have 4 MiB.
	c := &connection{sink: s, batcher: post.Batcher{Output: w, MaxBytes: 1 << 20, MaxItems: 4000}}
	return c.write
}

// reserveTimes gives the first of count nanoseconds, from now on, that no other entry gets. Loki would keep only one
// of two equal lines with the same time.
func (s *Sink) reserveTimes(now time.Time, count int) (first int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	first = max(s.nextTime, now.UnixNano())
	s.nextTime = first + int64(count)
	return first
}
