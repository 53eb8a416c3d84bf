// Package endpoint has the rules that every protocol's server keeps: where it may listen, and who may reach it how.
package endpoint

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// DefaultStartupTimeout is used if a Config gives none.
const DefaultStartupTimeout = time.Minute

// Config says how clients connect. The zero Config is a safe one.
type Config struct {
	// Certificate is for TLS. Without one, a server on loopback has no TLS, and any other signs its own.
	Certificate *tls.Certificate
	// AllowCleartext lets other hosts connect without TLS.
	AllowCleartext bool
	// StartupTimeout is how long a client has to log in.
	StartupTimeout time.Duration
}

// ErrNotLoopback is Listen's refusal of an address that other hosts could reach.
var ErrNotLoopback = errors.New("until a password is set, the address must be a loopback one")

// Listen opens a loopback TCP address. No other should be opened before the engine NeedsPassword.
func Listen(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !IsLoopback(resolved) {
		return nil, fmt.Errorf("cannot listen on %s: %w, such as 127.0.0.1:%d", address, ErrNotLoopback, resolved.Port)
	}
	return net.Listen("tcp", resolved.String())
}

// IsLoopback reports whether only this host has an address.
func IsLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

// AdmitRemote says why a client on another host may not try to log in, if it may not.
func (c Config) AdmitRemote(needsPassword, encrypted bool) *sqlerr.Error {
	const code = pgerrcode.InvalidAuthorizationSpecification
	switch {
	case !needsPassword:
		return sqlerr.New(code, "connections from other hosts are refused until a password is set")
	case !encrypted && !c.AllowCleartext:
		return sqlerr.New(code, "connections from other hosts must use TLS").
			WithHint("Connect with sslmode=require or https, or start the server with --allow-cleartext.")
	}
	return nil
}

// CertificateAt returns that of a server at an address, or nil if it has none.
// One that it signs itself encrypts, though it proves nothing of who the server is.
func (c Config) CertificateAt(address net.Addr) (*tls.Certificate, error) {
	if c.Certificate != nil || IsLoopback(address) {
		return c.Certificate, nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "streamsql"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(10, 0, 0)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, err
}
