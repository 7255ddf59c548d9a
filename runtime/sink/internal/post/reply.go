package post

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/pipec-dev/pipec/runtime/driver"
)

// longestPause bounds what a Retry-After can ask for.
const longestPause = 5 * time.Minute

// Reply is a response.
type Reply struct {
	Status          int
	Header, Trailer http.Header
	Body            []byte
	pause           time.Duration
	advice          string
}

func pauseOf(header http.Header) time.Duration {
	after := header.Get("Retry-After")
	if after == "" {
		return 0
	}
	seconds, err := strconv.ParseInt(after, 10, 32)
	if err == nil {
		return time.Duration(seconds) * time.Second
	}
	at, err := http.ParseTime(after)
	if err != nil {
		return 0
	}
	return time.Until(at)
}

// IsSuccess reports whether the status is one of 2xx.
func (r Reply) IsSuccess() bool { return r.Status/100 == 2 }

// IsCut reports whether the body may have been longer than what has been read.
func (r Reply) IsCut() bool { return len(r.Body) == largestReply }

// Err gives nil for a success, a driver.Refusal for a status that may blame the events, or the destination's
// fault. It never quotes the body, which may quote an event.
func (r Reply) Err() error {
	if r.IsSuccess() {
		return nil
	}
	status := fmt.Sprintf("HTTP %d %s", r.Status, http.StatusText(r.Status))
	if r.Status == http.StatusBadRequest || r.Status == http.StatusRequestEntityTooLarge || r.Status == http.StatusUnprocessableEntity {
		return driver.Refusal("refused with " + status)
	}
	return RetryAfter(status+": "+cmp.Or(r.advice, generalAdvice(r.Status)), r.pause)
}

// RetryAfter gives the error of a destination that has asked for a pause, or for none if that is 0.
func RetryAfter(message string, pause time.Duration) error {
	if pause > 0 {
		return fmt.Errorf("%s: %w", message, &backoff.RetryAfterError{Duration: min(pause, longestPause)})
	}
	return errors.New(message)
}

func generalAdvice(status int) string {
	switch {
	case status/100 == 3:
		return "redirects are not followed, so set the URL to the final address"
	case status == http.StatusUnauthorized:
		return "check the token, or the header that has the credentials"
	case status == http.StatusForbidden:
		return "check that the token is valid, and may write there"
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return "check the URL's path and port"
	case status == http.StatusProxyAuthRequired:
		return "check the login in HTTPS_PROXY or HTTP_PROXY"
	case status == http.StatusUnsupportedMediaType:
		return "check the compression, and the Content-Type that the destination wants"
	case status == http.StatusTooManyRequests:
		return "check the destination's quota and load"
	}
	return "check the destination's health and its log"
}

const (
	wantsTLS         = "the port speaks TLS, so start the URL with https://"
	wantsCertificate = "the server wants a client certificate that it trusts, so check tls.cert and tls.key"
)

// misconfigurations has what web servers and balancers say in a 400 that is no event's fault.
var misconfigurations = []struct{ phrase, advice string }{
	{"HTTP request to an HTTPS server", wantsTLS},                                                        // Go
	{"HTTP request was sent to HTTPS port", wantsTLS},                                                    // nginx, and AWS's balancers
	{"plain HTTP to an SSL-enabled server", wantsTLS},                                                    // Apache
	{"host and port requires TLS", wantsTLS},                                                             // Tomcat
	{"No required SSL certificate", wantsCertificate},                                                    // nginx
	{"The SSL certificate error", wantsCertificate},                                                      // nginx
	{"Header Or Cookie Too Large", "check the headers and the token, which are too long for the server"}, // nginx
	{"Invalid Hostname", "check the URL's host, which the server does not serve"},                        // IIS
}

// Misconfiguration gives an error if the reply to some items is a 400 that blames the sink's settings. A phrase
// that is also in an item proves nothing, since the reply may be quoting that.
func (r Reply) Misconfiguration(items []Item) error {
	if r.Status != http.StatusBadRequest {
		return nil
	}
	for _, known := range misconfigurations {
		phrase := []byte(known.phrase)
		hasPhrase := func(item Item) bool { return bytes.Contains(item.Text, phrase) }
		if bytes.Contains(r.Body, phrase) && !slices.ContainsFunc(items, hasPhrase) {
			return errors.New("HTTP 400 Bad Request: " + known.advice)
		}
	}
	return nil
}
