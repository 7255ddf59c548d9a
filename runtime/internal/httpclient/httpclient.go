// Package httpclient makes HTTP clients that notice a dead connection, and explains their errors.
package httpclient

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"
)

// A connection that has been silent for quietTime is probed, and is closed if no answer comes within probeTime.
// Without that, HTTP/2 sends every later request into a connection that a firewall has forgotten.
const (
	quietTime = 15 * time.Second
	probeTime = 15 * time.Second
	tcpProbes = 3
)

// New gives a client whose requests end after a timeout. security may be nil.
func New(security *tls.Config, timeout time.Duration) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	transport.TLSClientConfig = security
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: quietTime, PingTimeout: probeTime, WriteByteTimeout: quietTime + probeTime}
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		tcp, isTCP := conn.(*net.TCPConn)
		if isTCP {
			// A system that lacks these options keeps its slower defaults.
			_ = tcp.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: quietTime, Interval: probeTime / tcpProbes, Count: tcpProbes})
		}
		return conn, err
	}
	// Following a redirect would turn a POST into a GET, whose success would say nothing.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: stay}
}

// RequireHTTP2 makes a client from New speak only HTTP/2. Without TLS, it then uses no proxy.
func RequireHTTP2(client *http.Client, isPlain bool) {
	transport := client.Transport.(*http.Transport)
	transport.Protocols = new(http.Protocols)
	transport.Protocols.SetHTTP2(true)
	transport.Protocols.SetUnencryptedHTTP2(true)
	if isPlain {
		transport.Proxy = nil
	}
}
