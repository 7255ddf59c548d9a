// Package post is what the sinks that speak HTTP share: batching, and the meaning of a status.
package post

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/setting"
)

const (
	timeout = time.Minute
	// longestPause bounds what a Retry-After can ask for.
	longestPause = 5 * time.Minute
)

// Client posts to one destination.
type Client struct {
	driver.Confirmed
	// URL is the destination, as the spec gives it.
	URL    *url.URL
	Header http.Header
	http   *http.Client
}

// Prepare checks the address and loads the certificates.
func (c *Client) Prepare(address string, security *setting.TLS) (err error) {
	// An error would quote the URL, whose query may be a credential.
	if c.URL, err = url.Parse(address); err != nil || c.URL.Host == "" || c.URL.Scheme != "http" && c.URL.Scheme != "https" {
		return errors.New("the URL must start with http:// or https://, and name a host")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	transport.TLSClientConfig, err = security.Load()
	// Following a redirect would turn the POST into a GET, whose success would say nothing.
	c.http = &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	c.Header = http.Header{"User-Agent": {"pipec"}, "Content-Type": {"application/json"}}
	return err
}

// GatherSize implements driver.Remote.
func (*Client) GatherSize() int { return 4 << 20 }

// Reply is a response.
type Reply struct {
	Status int
	Body   []byte
	pause  time.Duration
}

// Post sends a body, which the transport may go on reading after an early reply.
func (c *Client) Post(ctx context.Context, address string, header http.Header, body []byte) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return Reply{}, errors.New("the URL is not valid")
	}
	request.Header = header
	response, err := c.http.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return Reply{}, fmt.Errorf("%s: %w", c.URL.Host, wrapped.Err)
	}
	defer response.Body.Close()
	reply, after := Reply{Status: response.StatusCode}, response.Header.Get("Retry-After")
	if seconds, err := strconv.Atoi(after); err == nil {
		reply.pause = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(after); err == nil {
		reply.pause = time.Until(at)
	}
	reply.Body, err = io.ReadAll(io.LimitReader(response.Body, 1<<20))
	return reply, err
}

// Err gives nil for a success, a driver.Refusal for a status that blames the events, or the destination's
// fault. It never quotes the body, which may quote an event.
func (r Reply) Err() error {
	status := fmt.Sprintf("HTTP %d %s", r.Status, http.StatusText(r.Status))
	switch {
	case r.Status/100 == 2:
		return nil
	case r.Status == http.StatusBadRequest || r.Status == http.StatusRequestEntityTooLarge || r.Status == http.StatusUnprocessableEntity:
		return driver.Refusal("refused with " + status)
	case r.pause > 0:
		return fmt.Errorf("%s: %w", status, &backoff.RetryAfterError{Duration: min(r.pause, longestPause)})
	}
	return errors.New(status)
}
