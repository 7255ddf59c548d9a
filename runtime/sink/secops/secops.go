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
	"github.com/pipec-dev/pipec/runtime/internal/instant"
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
	// logTypes is the address that each log type is below.
	logTypes string
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config} }

// Open implements driver.Sink.
func (s *Sink) Open(*driver.Host) (err error) {
	endpoint := cmp.Or(strings.TrimSuffix(s.config.Endpoint, "/"), "https://chronicle."+url.PathEscape(s.config.Region)+".rep.googleapis.com")
	s.logTypes = fmt.Sprintf("%s/v1/projects/%s/locations/%s/instances/%s/logTypes/",
		endpoint, url.PathEscape(s.config.Project), url.PathEscape(s.config.Region), url.PathEscape(s.config.Instance))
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
	c := &connection{Sink: s, Batcher: post.Batcher{Output: w, MaxBytes: 2_000_000, MaxItems: 1000}}
	c.Encode, c.Send = c.encode, c.send
	return c.Write
}

func appendSegment(dst []byte, text string) []byte {
	return append(dst, strings.ReplaceAll(url.PathEscape(text), ".", "%2E")...)
}

func (c *connection) encode(dst []byte, e *event.Event) (_ []byte, logType string) {
	w, now := c.Output, time.Now().UTC()
	body, ok := w.Body(c.config.Body, e)
	name := w.Buffer()
	if ok {
		*name, ok = w.Fill(*name, c.config.LogType, e, appendSegment)
	}
	if !ok {
		return dst, ""
	}
	entered := now.Add(-time.Millisecond)
	if v, ok := w.Evaluate(c.config.Time, e); !ok {
		return dst, ""
	} else if !v.IsNull() {
		if entered, ok = instant.Of(&w.Context, v); !ok {
			w.Reject(e, c.config.Time.At+": the time is neither RFC 3339 nor seconds since 1970")
			return dst, ""
		}
	}
	// The API wants the collection to be later, whatever the sender's clock says.
	collected := now.Add(max(0, entered.Sub(now)+time.Millisecond))
	if lex.View(*name) != c.logType {
		c.logType = string(*name)
	}
	dst = base64.StdEncoding.AppendEncode(append(dst, `{"data":"`...), []byte(w.Format(body)))
	dst = entered.AppendFormat(append(dst, `","logEntryTime":"`...), time.RFC3339Nano)
	return append(collected.AppendFormat(append(dst, `","collectionTime":"`...), time.RFC3339Nano), `"}`...), c.logType
}

func (c *connection) send(ctx context.Context, logType string, items []post.Item) error {
	token, err := c.tokens.Token()
	if err != nil {
		return err
	}
	header := c.Header.Clone()
	header.Set("Authorization", "Bearer "+token.AccessToken)
	reply, err := c.Post(ctx, c.logTypes+logType+"/logs:import", header, post.Join(`{"inlineSource":{"logs":[`, items, ",", "]}}"))
	complaint := strings.ToLower(string(reply.Body))
	blamesLogType := (reply.Status == http.StatusBadRequest || reply.Status == http.StatusNotFound) &&
		(strings.Contains(complaint, "log type") || strings.Contains(complaint, "log_type") || strings.Contains(complaint, "logtype "))
	if _, isFixed := c.config.LogType.Constant(); blamesLogType && isFixed {
		return fmt.Errorf("HTTP %d: the instance has no log type %s", reply.Status, logType)
	} else if blamesLogType {
		for _, item := range items {
			c.Reject(item, "the instance has no log type of the name that the template gives")
		}
		return nil
	}
	return c.Outcome(items, reply, err)
}
