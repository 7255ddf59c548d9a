package setting

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/reload"
)

// TLS has the paths of PEM files, which are read again when they change. A nil *TLS means no TLS, or for a URL the
// system's defaults.
type TLS struct {
	CA, Cert, Key, ClientCA string
	// ServerName is what the server's certificate must name, in place of the host that is dialled.
	ServerName string
	// Verify is "chain" to take a certificate whatever it names.
	Verify string
}

// Credentials are the files of a TLS. Each is nil if it is not set.
type Credentials struct {
	settings            *TLS
	certificate         *reload.Files[*tls.Certificate]
	authority, clientCA *reload.Files[*x509.CertPool]
}

// Open reads the files. It gives nil for a nil TLS.
func (t *TLS) Open() (*Credentials, error) {
	if t == nil {
		return nil, nil
	}
	c := &Credentials{settings: t}
	var pairErr, caErr, clientCAErr error
	if t.Cert != "" {
		c.certificate, pairErr = follow("tls.cert and tls.key", newPairParser(), t.Cert, t.Key)
	}
	if t.CA != "" {
		c.authority, caErr = follow("tls.ca", parseAuthorities, t.CA)
	}
	if t.ClientCA != "" {
		c.clientCA, clientCAErr = follow("tls.client_ca", parseAuthorities, t.ClientCA)
	}
	return c, errors.Join(pairErr, caErr, clientCAErr)
}

func follow[T *tls.Certificate | *x509.CertPool](key string, parse func([]string) (T, error), paths ...string) (*reload.Files[T], error) {
	name := fmt.Sprintf("%s (%s)", key, paths[0])
	files, err := reload.New(name, parse, paths...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return files, nil
}

// newPairParser returns a parser for the successive contents of a certificate and its key. It accepts an expired
// certificate at the start, since some peers do not check the date, but never replaces a certificate with an expired
// one.
func newPairParser() func(contents []string) (*tls.Certificate, error) {
	isFirst := true
	return func(contents []string) (*tls.Certificate, error) {
		pair, err := tls.X509KeyPair([]byte(contents[0]), []byte(contents[1]))
		if err == nil && !isFirst && time.Now().After(pair.Leaf.NotAfter) {
			return nil, errors.New("the certificate has expired")
		}
		isFirst = false
		return &pair, err
	}
}

func parseAuthorities(contents []string) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	hasAny := pool.AppendCertsFromPEM([]byte(contents[0]))
	if !hasAny {
		return nil, errors.New("the file has no PEM certificate")
	}
	return pool, nil
}

// ForListener gives a server's configuration, which offers some application protocols.
func (c *Credentials) ForListener(protocols []string) (*tls.Config, error) {
	if c.certificate == nil {
		return nil, errors.New("a listener's tls needs cert and key")
	}
	current := func(*tls.ClientHelloInfo) (*tls.Config, error) {
		config := &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: protocols, Certificates: []tls.Certificate{*c.certificate.Get()}}
		if c.clientCA != nil {
			config.ClientCAs = c.clientCA.Get()
			config.ClientAuth = tls.RequireAndVerifyClientCert
			config.SessionTicketsDisabled = true // a resumed session would outlive its authority
		}
		return config, nil
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetConfigForClient: current}, nil
}

// ForHost gives a client's configuration for connections to a host. It is nil for nil Credentials.
func (c *Credentials) ForHost(host string) *tls.Config {
	if c == nil {
		return nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: c.settings.ServerName}
	if c.certificate != nil {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return c.certificate.Get(), nil }
	}
	if c.authority != nil {
		// The check in crypto/tls can neither use a reloaded authority, nor skip the name for verify: "chain".
		config.InsecureSkipVerify = true //nolint:gosec // VerifyConnection takes its place
		config.VerifyConnection = func(state tls.ConnectionState) error { return c.verify(state, host) }
	}
	return config
}

func (c *Credentials) verify(state tls.ConnectionState, host string) error {
	options := x509.VerifyOptions{Roots: c.authority.Get(), Intermediates: x509.NewCertPool()}
	if c.settings.Verify != "chain" {
		// The state has no name where an IP address was dialled.
		options.DNSName = cmp.Or(c.settings.ServerName, state.ServerName, host)
	}
	for _, intermediate := range state.PeerCertificates[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	_, err := state.PeerCertificates[0].Verify(options)
	if err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
	}
	return nil
}
