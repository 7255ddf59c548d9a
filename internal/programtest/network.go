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

var (
	portOffset = mathrand.Int64N(10_000)
	portsGiven atomic.Int64
)

// FreeAddress gives a loopback address for a program that is restarted. Its port is below those that the
// system hands out by itself, and is given to no other test, so nobody takes it in between.
func FreeAddress(t testing.TB) string {
	for {
		port := 20_000 + (portOffset+portsGiven.Add(1))%10_000
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			Must(t, listener.Close())
			return listener.Addr().String()
		}
	}
}

// Certificate writes cert.pem and key.pem for 127.0.0.1, and gives a configuration that has and trusts them.
func (p *Program) Certificate() *tls.Config {
	public, private, err := ed25519.GenerateKey(nil)
	Must(p.t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}, IsCA: true, BasicConstraintsValid: true}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Must(p.t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	Must(p.t, err)
	text, pool := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), x509.NewCertPool()
	pool.AppendCertsFromPEM(text)
	p.Append("cert.pem", string(text))
	p.Append("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}, RootCAs: pool, ClientCAs: pool}
}
