// Package post is what the sinks that speak HTTP share: batching, and the meaning of a status.
package post

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/httpclient"
	"github.com/pipec-dev/pipec/runtime/setting"
)

const (
	timeout      = time.Minute
	largestReply = 1 << 20
)

// Client posts to one destination.
type Client struct {
	driver.Confirmed
	// URL is the destination, as the spec gives it.
	URL *url.URL
	// Advice says what to check after a status, where the sink knows better than the general advice.
	Advice map[int]string
	http   *http.Client
}

// Prepare checks the address and loads the certificates.
func (c *Client) Prepare(address string, security *setting.TLS) (err error) {
	c.URL, err = url.Parse(address)
	// The error would quote the URL, whose query may be a credential.
	if err != nil || c.URL.Host == "" || c.URL.Scheme != "http" && c.URL.Scheme != "https" {
		return errors.New("the URL must start with http:// or https://, and name a host")
	}
	if security != nil && c.URL.Scheme == "http" {
		slog.Warn("tls is set, but the URL starts with http://, so nothing is encrypted: write https://", "host", c.URL.Host)
	}
	credentials, err := security.Open()
	if err != nil {
		return err
	}
	c.http = httpclient.New(credentials.ForHost(c.URL.Hostname()), timeout)
	return nil
}

// RequireHTTP2 follows Prepare, for a destination that speaks nothing else. An http:// URL then uses no proxy,
// since that would be asked in HTTP/1.
func (c *Client) RequireHTTP2() { httpclient.RequireHTTP2(c.http, c.URL.Scheme == "http") }

// GatherSize implements driver.Remote.
func (*Client) GatherSize() int { return 4 << 20 }

// NewHeader gives a new header for one request. Headers are not reused, since credentials may rotate.
func NewHeader() http.Header {
	return http.Header{"User-Agent": {"pipec"}, "Content-Type": {"application/json"}}
}

// Request is a POST.
type Request struct {
	Address string
	Header  http.Header
	// Body may be reused once Post has returned.
	Body []byte
	// Cookies, if not nil, supplies the request's cookies and keeps the reply's.
	Cookies http.CookieJar
	// Auth, if not nil, adds the credentials.
	Auth *setting.Auth
	// ReadSuccess, if not nil, reads the body of a 2xx, which may have any length. The Reply then has none.
	ReadSuccess func(body io.Reader) error
}

// Post sends a request. An error means that there is no whole reply.
func (c *Client) Post(ctx context.Context, r Request) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.Address, nil)
	if err != nil {
		return Reply{}, errors.New("the URL is not valid")
	}
	request.Header = r.Header
	lent := loans{body: r.Body}
	defer lent.end()
	if len(r.Body) > 0 {
		request.ContentLength = int64(len(r.Body))
		request.GetBody = lent.open
		request.Body, _ = lent.open() // it cannot fail
	}
	err = r.Auth.Authorize(request, r.Body)
	if err != nil {
		return Reply{}, err
	}
	client := *c.http
	client.Jar = r.Cookies
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, httpclient.Explain(c.URL, err)
	}
	defer response.Body.Close()
	if r.ReadSuccess != nil && response.StatusCode/100 == 2 {
		err = r.ReadSuccess(response.Body)
		// Reading the rest only serves to keep the connection.
		_, _ = io.CopyN(io.Discard, response.Body, largestReply)
		return Reply{Status: response.StatusCode}, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, largestReply))
	if err != nil {
		return Reply{}, httpclient.Explain(c.URL, err)
	}
	status := response.StatusCode
	return Reply{Status: status, Header: response.Header, Trailer: response.Trailer, Body: body, pause: pauseOf(response.Header), advice: c.Advice[status]}, nil
}
