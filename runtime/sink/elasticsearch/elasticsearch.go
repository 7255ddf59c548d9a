// Package elasticsearch is the sink that creates documents in Elasticsearch or OpenSearch. It speaks the bulk API:
// https://www.elastic.co/docs/api/doc/elasticsearch/operation/operation-bulk.
package elasticsearch

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/refusal"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Config is the sink's keys.
type Config struct {
	URL      string
	Index    template.Template
	ID       *template.Expr
	Pipeline string
	Auth     *setting.Auth
	TLS      *setting.TLS
}

// Sink implements driver.Remote.
type Sink struct {
	post.Client
	config  Config
	bulkURL string
	// indexes is nil if the index is fixed.
	indexes *post.Classes
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config} }

// Open implements driver.Sink.
func (s *Sink) Open(h *driver.Host) error {
	err := s.Prepare(s.config.URL, s.config.TLS)
	if err != nil {
		return err
	}
	base := *s.URL
	base.Path = strings.TrimSuffix(base.Path, "/_bulk")
	query := base.Query()
	// Without a filter, the reply has some 200 bytes for each document.
	query.Set("filter_path", "errors,items.*.status,items.*.error")
	if s.config.Pipeline != "" {
		query.Set("pipeline", s.config.Pipeline)
	}
	base.RawQuery = query.Encode()
	s.bulkURL = base.JoinPath("_bulk").String()
	s.Advice = map[int]string{
		http.StatusUnauthorized: "check auth",
		http.StatusForbidden:    "check auth, and that its user or role may make bulk requests",
		http.StatusNotFound:     "check that the URL is the cluster's, and not that of Kibana or Dashboards",
	}
	index, isFixed := s.config.Index.Constant()
	if !isFixed {
		s.indexes = post.NewClasses(h, "the cluster refuses an index that the template gives: check that it exists and that the user may write there, and see the dead letters")
		return nil
	}
	problem := setting.IndexProblem(index)
	if problem != "" {
		return errors.New("the name of the index " + problem)
	}
	return nil
}

// connection is one goroutine's side of the sink.
type connection struct {
	post.Batcher
	sink *Sink
	// index is the name of the last event's index. action is the start of an action line for that index, and class is
	// its class. They are cached, since most events have the same index as the one before.
	index  string
	action []byte
	class  post.Class
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	// The smallest instances of Amazon's service take 10 MiB.
	batcher := post.Batcher{Output: w, MaxBytes: 5 << 20, MaxItems: 10_000, Classes: s.indexes}
	c := &connection{sink: s, Batcher: batcher}
	c.Encode = c.encode
	c.Send = c.send
	return c.Write
}

const (
	actionStart = `{"create":{"_index":`
	idKey       = `,"_id":`
)

// encode uses the action create, which is the only one that a data stream takes, and which overwrites nothing.
func (c *connection) encode(dst []byte, e *event.Event) ([]byte, post.Label) {
	w := c.Output
	ok := c.chooseIndex(e)
	if !ok {
		return dst, post.Label{}
	}
	id, ok := w.Evaluate(c.sink.config.ID, e)
	if !ok {
		return dst, post.Label{}
	}
	const actionRoom = 1024
	dst = slices.Grow(dst, actionRoom+len(e.JSON))
	lines := append(dst, c.action...)
	if !id.IsNull() {
		text := w.Format(id)
		ok = refusal.ElasticID(w, e, text)
		if !ok {
			return dst, post.Label{}
		}
		lines = append(lines, idKey...)
		lines = lex.AppendQuoted(lines, text)
	}
	lines = append(lines, "}}\n"...)
	lines = append(lines, e.JSON...)
	return append(lines, '\n'), post.Label{Class: c.class}
}

// chooseIndex sets the action and the class for an event. It reports false if the event has become a dead letter.
func (c *connection) chooseIndex(e *event.Event) (ok bool) {
	w := c.Output
	index := c.sink.config.Index
	name := w.Buffer()
	*name, ok = w.Fill(*name, index, e, template.AppendVerbatim)
	if !ok || c.action != nil && lex.View(*name) == c.index {
		return ok
	}
	ok = refusal.ElasticIndex(w, e, index, lex.View(*name))
	if !ok {
		return false
	}
	c.index = string(*name)
	c.class = post.ClassOf(*name)
	c.action = append(c.action[:0], actionStart...)
	c.action = lex.AppendQuoted(c.action, c.index)
	return true
}

func hasID(item post.Item) bool {
	action, _, _ := bytes.Cut(item.Text, []byte("\n"))
	return bytes.Contains(action, []byte(idKey))
}

// indexOf gives the name in an item's action. A valid name has no quotation mark.
func indexOf(item post.Item) []byte {
	name, _, _ := bytes.Cut(item.Text[len(actionStart+`"`):], []byte(`"`))
	return name
}
