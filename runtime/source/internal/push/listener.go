package push

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"os"
	"sync"
	"syscall"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/setting"
)

// Listener is a listener within the budget of connections.
type Listener struct {
	*budget.Listener
	// tls is nil for plain connections.
	tls *tls.Config
}

// Listen opens a TCP Listener. It uses TLS unless security is nil.
func Listen(c *driver.Host, address string, security *setting.TLS, protocols ...string) (*Listener, error) {
	return listen(c, "tcp", address, security, protocols)
}

// ListenUnix is Listen for a Unix socket. It replaces a socket file that a killed program has left behind.
func ListenUnix(c *driver.Host, path string, security *setting.TLS) (*Listener, error) {
	if isAbandonedSocket(path) {
		_ = os.Remove(path) // if this fails, listening gives the error
	}
	return listen(c, "unix", path, security, nil)
}

func isAbandonedSocket(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || info.Mode().Type() != os.ModeSocket {
		return false
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: path})
	if err == nil {
		_ = conn.Close() // nothing was written
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

func listen(c *driver.Host, network, address string, security *setting.TLS, protocols []string) (*Listener, error) {
	credentials, err := security.Open()
	var config *tls.Config
	if err == nil && credentials != nil {
		config, err = credentials.ForListener(protocols)
	}
	if err != nil {
		return nil, err
	}
	listener, err := c.Listen(network, address)
	if err != nil {
		return nil, err
	}
	c.Log.Info("listening", "address", listener.Addr().String())
	return &Listener{listener, config}, nil
}

// Accept implements net.Listener.
func (l *Listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil || l.tls == nil {
		return conn, err
	}
	return tls.Server(conn, l.tls), nil
}

// Socket gives the budget's side of a connection that came from Listen.
func Socket(conn net.Conn) *budget.Conn {
	switch conn := conn.(type) {
	case *disguisedConn:
		return Socket(conn.Conn)
	case *tls.Conn:
		return Socket(conn.NetConn())
	}
	return conn.(*budget.Conn)
}

// disguising is a listener that hides from net/http that its connections have TLS. Over TLS, net/http speaks HTTP/2
// only if the handshake asked for it. On a connection that looks plain, it recognises HTTP/2 by the first bytes.
type disguising struct {
	net.Listener
	host *driver.Host
}

func (l disguising) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	secured, isSecured := conn.(*tls.Conn)
	if !isSecured {
		return conn, err
	}
	handshake := sync.OnceValue(func() error {
		err := secured.Handshake() //nolint:noctx // the server's deadline for reading bounds it
		if err != nil {
			Complain(l.host, "TLS handshake with "+conn.RemoteAddr().String()+": "+err.Error())
		}
		return err
	})
	return &disguisedConn{Conn: conn, handshake: handshake}, nil
}

type disguisedConn struct {
	net.Conn
	handshake func() error
}

func (c *disguisedConn) Read(p []byte) (int, error) {
	err := c.handshake()
	if err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

// Complain counts a failed connection. Only the first is logged, so that a flood of them does not flood the log.
func Complain(c *driver.Host, problem string) {
	const advice = "first failed connection: check that the sender uses TLS if and only if this listener does, and that each trusts the other's certificate"
	c.Warn("failed_connections", 1, advice, slog.String("error", problem))
}
