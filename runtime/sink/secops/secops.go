// Package secops is the sink that imports logs into Google Security Operations.
package secops

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/googleauth"
	"github.com/pipec-dev/pipec/runtime/internal/refusal"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Config is the sink's keys.
type Config struct {
	Project                    string
	Credentials                secret.Secret
	Region, Instance, Endpoint string
	LogType                    template.Template
	Time, Body                 *template.Expr
}

// Sink implements driver.Remote.
type Sink struct {
	post.Client
	config Config
	tokens oauth2.TokenSource
	// logTypes is the start of the import URL, up to the name of the log type.
	logTypes string
	// classes is nil if the log type is fixed.
	classes *post.Classes
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config} }

// Open implements driver.Sink.
func (s *Sink) Open(h *driver.Host) (err error) {
	endpoint := cmp.Or(strings.TrimSuffix(s.config.Endpoint, "/"), "https://chronicle."+url.PathEscape(s.config.Region)+".rep.googleapis.com")
	s.logTypes = fmt.Sprintf("%s/v1/projects/%s/locations/%s/instances/%s/logTypes/",
		endpoint, url.PathEscape(s.config.Project), url.PathEscape(s.config.Region), url.PathEscape(s.config.Instance))
	s.Advice = map[int]string{
		http.StatusUnauthorized: "check credentials",
		http.StatusForbidden:    "check that the account has chronicle.logs.import, that the Chronicle API is on, and project and instance",
		http.StatusNotFound:     "check project, region, instance, log_type and endpoint",
	}
	_, isFixed := s.config.LogType.Constant()
	if !isFixed {
		s.classes = post.NewClasses(h, "SecOps refuses all events of a log type that the template gives: check log_type against the instance's, and see the dead letters")
	}
	s.tokens, err = googleauth.Tokens(s.config.Credentials)
	return errors.Join(err, s.Prepare(endpoint, nil))
}

type connection struct {
	post.Batcher
	*Sink
	logType string
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	c := &connection{Sink: s, Batcher: post.Batcher{Output: w, MaxBytes: 2_000_000, MaxItems: 1000, Classes: s.classes}}
	c.Encode = c.encode
	c.Send = c.send
	return c.Write
}

// appendSegment escapes a value for a URL's path. Dots are escaped too, so that no value can form "..".
func appendSegment(dst []byte, text string) []byte {
	return append(dst, strings.ReplaceAll(url.PathEscape(text), ".", "%2E")...)
}

func (c *connection) encode(dst []byte, e *event.Event) ([]byte, post.Label) {
	w := c.Output
	now := time.Now().UTC()
	body, ok := w.Body(c.config.Body, e)
	name := w.Buffer()
	if ok {
		*name, ok = w.Fill(*name, c.config.LogType, e, appendSegment)
	}
	if !ok {
		return dst, post.Label{}
	}
	entered := now.Add(-time.Millisecond)
	stated, ok := w.Evaluate(c.config.Time, e)
	if !ok {
		return dst, post.Label{}
	}
	if !stated.IsNull() {
		entered, ok = refusal.SecOpsTime(w, e, c.config.Time.At, stated)
		if !ok {
			return dst, post.Label{}
		}
	}
	// The API demands a collectionTime after the logEntryTime, even if the sender's clock is ahead of ours.
	collected := now.Add(max(0, entered.Sub(now)+time.Millisecond))
	if lex.View(*name) != c.logType {
		c.logType = string(*name)
	}
	dst = append(dst, `{"data":"`...)
	dst = base64.StdEncoding.AppendEncode(dst, lex.Bytes(w.Format(body)))
	dst = append(dst, `","logEntryTime":"`...)
	dst = entered.AppendFormat(dst, time.RFC3339Nano)
	dst = append(dst, `","collectionTime":"`...)
	dst = collected.AppendFormat(dst, time.RFC3339Nano)
	dst = append(dst, `"}`...)
	return dst, post.Label{Group: c.logType, Class: post.ClassOf(*name)}
}

func (c *connection) send(ctx context.Context, logType string, items []post.Item) error {
	token, err := c.tokens.Token()
	if err != nil {
		return err
	}
	header := post.NewHeader()
	header.Set("Authorization", "Bearer "+token.AccessToken)
	body := post.Join(`{"inlineSource":{"logs":[`, items, ",", "]}}")
	reply, err := c.Post(ctx, post.Request{Address: c.logTypes + logType + "/logs:import", Header: header, Body: body})
	if err != nil {
		return err
	}
	culprit := blame(reply)
	switch {
	case culprit == theLogType && c.classes == nil:
		return fmt.Errorf("HTTP %d: the instance has no log type %s: check log_type", reply.Status, logType)
	case culprit == theLogType:
		c.RefuseClass(items, "the instance has no log type of the name that the template gives")
		return nil
	case culprit == theInstance:
		return errors.New("HTTP 400 that blames the instance: check project, region and instance, which is the customer ID")
	case reply.IsSuccess() && !isImported(reply.Body):
		return errors.New("the reply is not that of SecOps: check endpoint, and any proxy on the way")
	case reply.IsSuccess() && c.classes != nil:
		c.classes.NoteTaken(items)
	case culprit == unnamed && len(items) == 1 && c.classes != nil:
		c.classes.NoteStrike(items[0].Class)
	}
	return c.Outcome(items, reply)
}
