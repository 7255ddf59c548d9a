package syslog

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"syscall"
	"time"
)

const (
	dialTimeout = 30 * time.Second
	// A connection that has been idle for quietTime is probed, and ends if no answer comes within as long again.
	quietTime = 15 * time.Second
	tcpProbes = 3
	// probation is how long a new link must last after its first messages, before they count as sent. A balancer with
	// nothing behind it, a server that refuses our certificate, and a closed UDP port all take the first bytes.
	probation = 500 * time.Millisecond
)

var (
	errClosed = errors.New("the receiver has closed the connection")
	errSilent = errors.New("the receiver's machine does not answer")
)

// dialer opens links to the receiver. security is nil without TLS.
type dialer struct {
	network, address string
	security         *tls.Config
}

// link is a connection, or a connected UDP socket, that is watched for its end.
type link struct {
	conn net.Conn
	// tcp is what lies under conn, or nil for UDP.
	tcp *net.TCPConn
	// isProven says that the link has lasted through its probation.
	isProven bool

	// ended is closed once cause and endedAt are set.
	ended   chan struct{}
	cause   error
	endedAt time.Time
	ending  sync.Once
}

// dial gives a link that calls onEnd when it ends.
func (d *dialer) dial(ctx context.Context, onEnd func()) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	probing := net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: quietTime, Interval: quietTime / tcpProbes, Count: tcpProbes}}
	conn, err := probing.DialContext(ctx, d.network, d.address)
	if err != nil {
		return nil, err
	}
	l := &link{conn: conn, ended: make(chan struct{})}
	l.tcp, _ = conn.(*net.TCPConn)
	if d.security != nil {
		secured := tls.Client(conn, d.security)
		err = secured.HandshakeContext(ctx)
		if err != nil {
			_ = conn.Close() // nothing was sent
			return nil, fmt.Errorf("the TLS handshake failed: %w", err)
		}
		l.conn = secured
	}
	go func() {
		// A receiver sends nothing, so a read returns only when the link has ended.
		_, err := io.Copy(io.Discard, l.conn)
		if err == nil {
			err = errClosed
		}
		l.end(err)
		onEnd()
	}()
	if l.tcp != nil {
		go l.watchForSilence()
	}
	return l, nil
}

// explain adds what to check to an error.
func (d *dialer) explain(err error) error {
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	advice := "check the receiver's log, and that both sides agree on tls, its certificates and the framing"
	switch {
	case isCertificate:
		advice = `check tls.ca, and set tls.server_name to a name in the certificate, or tls.verify: "chain"`
	case errors.Is(err, syscall.ECONNREFUSED):
		advice = "check the address and the protocol, and that the receiver is running"
	case errors.Is(err, errSilent) || errors.Is(err, context.DeadlineExceeded):
		advice = "check the receiver, and any firewall on the way"
	}
	return fmt.Errorf("%s: %w: %s", d.address, err, advice)
}

// watchForSilence ends a half-open connection, which TCP would go on trying for a quarter of an hour.
func (l *link) watchForSilence() {
	ticks := time.Tick(time.Second)
	for {
		select {
		case <-l.ended:
			return
		case <-ticks:
		}
		if isSilent(l.tcp) {
			l.end(errSilent)
		}
	}
}

// end closes the link, if it is open. What the system has not sent yet is dropped, since it will be sent again.
func (l *link) end(cause error) {
	l.ending.Do(func() {
		l.cause = cause
		l.endedAt = time.Now()
		if l.tcp == nil {
			_ = l.conn.Close() // UDP has nothing left to send
		} else {
			_ = l.tcp.SetLinger(0) // these fail only if the connection is gone
			_ = l.tcp.Close()
		}
		close(l.ended)
	})
}

func (l *link) hasEnded() bool {
	select {
	case <-l.ended:
		return true
	default:
		return false
	}
}

// outlasts waits for a while, and reports whether the link is then still open.
func (l *link) outlasts(pause time.Duration) bool {
	select {
	case <-l.ended:
		return false
	case <-time.After(pause):
		return true
	}
}

// deliver returns once the receiver's machine has the parcels, as far as can be known. After an error the link has ended.
func (l *link) deliver(ctx context.Context, parcels []*parcel) error {
	stop := context.AfterFunc(ctx, func() { l.end(ctx.Err()) })
	defer stop()
	for _, p := range parcels {
		err := l.write(p)
		if err != nil {
			l.end(err)
			return l.cause
		}
	}
	const firstPause, longestPause = 100 * time.Microsecond, 20 * time.Millisecond
	for pause := firstPause; l.tcp != nil && hasUnacknowledged(l.tcp); pause = min(2*pause, longestPause) {
		if !l.outlasts(pause) {
			return l.cause
		}
	}
	if !l.isProven {
		l.isProven = l.outlasts(probation)
	}
	if l.hasEnded() {
		return l.cause
	}
	return nil
}

func (l *link) write(p *parcel) error {
	if l.tcp != nil {
		_, err := l.conn.Write(p.text)
		return err
	}
	start := 0
	for _, end := range p.ends {
		_, err := l.conn.Write(p.text[start:end])
		if err != nil {
			return err
		}
		start = end
	}
	return nil
}

// finish tells the receiver that nothing more comes, and waits for it to close in turn, which shows that it has read
// everything. It gives an error if the link breaks instead. A receiver that just stays open is left to read on.
func (l *link) finish(ctx context.Context) error {
	stream, isStream := l.conn.(interface{ CloseWrite() error })
	if !isStream {
		l.end(errClosed)
		return nil
	}
	_ = stream.CloseWrite() // the read gives a better error
	select {
	case <-l.ended:
	case <-ctx.Done():
		_ = l.tcp.Close() // unlike end, this does not reset the connection
		return nil
	}
	if errors.Is(l.cause, errClosed) {
		return nil
	}
	return l.cause
}
