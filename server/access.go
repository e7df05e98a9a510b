package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/lookbackdb/lookback/pgwire"
)

// Access says who may connect, and how. The zero value suits a server on loopback.
type Access struct {
	// Password is given to the superuser "lookback" if no superuser has one yet, or if ResetPassword is set.
	Password      string
	ResetPassword bool
	// TLSCert and TLSKey are the paths of PEM files.
	TLSCert, TLSKey string
	TLSMode         TLSMode
	// HTTPHosts adds to the host names under which the console answers.
	HTTPHosts []string
	// MaxConnections and StartupTimeout are as in [pgwire.Config], and IdleTimeout as in engine.Options.
	MaxConnections              int
	StartupTimeout, IdleTimeout time.Duration
}

// TLSMode says whether clients must encrypt.
type TLSMode string

// The modes. Any other value means TLSAuto.
const (
	// TLSAuto requires TLS if a certificate is given. Otherwise it offers TLS beyond loopback, and not on it.
	TLSAuto     TLSMode = "auto"
	TLSRequired TLSMode = "required"
	TLSOptional TLSMode = "optional"
)

// isExposed reports whether other machines could reach an address. One with no host means every interface.
func isExposed(address *net.TCPAddr) bool { return !address.IP.IsLoopback() }

func errNeedsPassword(address string) error {
	return fmt.Errorf("refusing to listen on %q: there are no passwords, so anyone who reached it could read and drop everything. "+
		"Give the superuser \"lookback\" one with LOOKBACK_PASSWORD or --password-file, or listen on 127.0.0.1", address)
}

// wireConfig loads or makes the certificate, and decides whether plaintext is refused.
func (a *Access) wireConfig(exposed bool, logger *slog.Logger) (config pgwire.Config, err error) {
	given := a.TLSCert != ""
	config = pgwire.Config{
		MaxConnections: a.MaxConnections, StartupTimeout: a.StartupTimeout, Logger: logger,
		RequireTLS: a.TLSMode == TLSRequired || given && a.TLSMode != TLSOptional,
	}
	switch {
	case given != (a.TLSKey != ""):
		err = errors.New("--tls-cert and --tls-key must be given together")
	case given:
		files := &certificateFiles{cert: a.TLSCert, key: a.TLSKey, logger: logger}
		config.Certificate, err = files.current, files.load()
	case exposed || a.TLSMode == TLSRequired || a.TLSMode == TLSOptional:
		var made *tls.Certificate
		made, err = selfSigned()
		config.Certificate = func() *tls.Certificate { return made }
	}
	return config, err
}

// certificateFiles picks up a renewed certificate with no restart.
type certificateFiles struct {
	cert, key string
	logger    *slog.Logger

	mu     sync.Mutex
	loaded *tls.Certificate
	readAt time.Time
}

func (f *certificateFiles) load() error {
	f.readAt = time.Now()
	certificate, err := tls.LoadX509KeyPair(f.cert, f.key)
	if err != nil {
		return fmt.Errorf("cannot load the TLS certificate: %w", err)
	}
	f.loaded = &certificate
	return nil
}

func (f *certificateFiles) current() *tls.Certificate {
	const rereadAfter = time.Second
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.readAt) > rereadAfter {
		if err := f.load(); err != nil {
			f.logger.Warn("keeping the previous certificate", "error", err)
		}
	}
	return f.loaded
}

// selfSigned returns a certificate that lives only in memory. It proves nothing by itself, but it
// defeats listening in, and a client that binds its password to the channel detects an impostor.
func selfSigned() (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "lookback"}, NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(10, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(encoded)
	return &tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key, Leaf: leaf}, err
}
