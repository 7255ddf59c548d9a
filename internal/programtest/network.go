package programtest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"regexp"
	"sync/atomic"
	"testing"
	"time"
)

var listening = regexp.MustCompile(`msg=listening .*address=(\S+)`)

// Address waits for the program's first listener.
func (r *Process) Address() string {
	r.t.Helper()
	r.AwaitLog("msg=listening")
	return listening.FindStringSubmatch(r.Log())[1]
}

// FreeAddress takes its ports from this range, which lies below the ports that the system assigns by itself.
const (
	firstPort = 20_000
	portCount = 10_000
)

var (
	// portOffset makes test binaries that run at the same time start at different ports.
	portOffset = mathrand.Int64N(portCount)
	portsGiven atomic.Int64
)

// FreeAddress gives a loopback address that stays free while a program is restarted. Neither the system nor another
// test of this binary is given the same port.
func FreeAddress(t testing.TB) string {
	for {
		given := portsGiven.Add(1)
		port := firstPort + (portOffset+given)%portCount
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			Must(t, listener.Close())
			return listener.Addr().String()
		}
	}
}

// Certificate writes a self-signed cert.pem for 127.0.0.1, and its key.pem. It gives a configuration, for a client or
// a server, that presents this certificate and trusts it.
func (p *Program) Certificate() *tls.Config {
	public, private, err := ed25519.GenerateKey(nil)
	Must(p.t, err)
	template := &x509.Certificate{
		NotAfter:              time.Now().Add(time.Hour),
		IPAddresses:           []net.IP{{127, 0, 0, 1}},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Must(p.t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	Must(p.t, err)
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	p.Append("cert.pem", string(certificatePEM))
	p.Append("key.pem", string(keyPEM))
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(certificatePEM)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		RootCAs:      pool,
		ClientCAs:    pool,
	}
}
