package pgsource_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// selfSigned returns a certificate for 127.0.0.1 and its key, as PEM.
func selfSigned(t *testing.T) (certificate, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	harness.Check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	template.Subject.CommonName = "upstream"
	signed, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	harness.Check(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	harness.Check(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}

func TestTLS(t *testing.T) {
	t.Parallel()
	upstream := ownUpstream(t, "logical")
	p := pairWith(t, upstream.URL(), server.Config{})
	certificate, key := selfSigned(t)
	stranger, _ := selfSigned(t)
	dir := harness.Text(t, p.up, "SHOW data_directory")
	info, err := os.Stat(dir)
	harness.Check(t, err)
	for name, text := range map[string]string{"server.crt": certificate, "server.key": key} {
		harness.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		harness.Check(t, os.Chown(filepath.Join(dir, name), int(info.Sys().(*syscall.Stat_t).Uid), -1))
	}
	p.there("ALTER SYSTEM SET ssl = on")
	harness.Check(t, upstream.Restart(func() {}))
	p.up = upstream.Connect(t)

	p.there(createTable + "INSERT INTO t VALUES (1, 'a')")
	p.here(createStream)
	trusted := ", tls_ca = '" + certificate + "'"
	p.refuses(createSource(trusted), "22023", "verify-full")
	p.here("CREATE OR REPLACE SECRET u AS '" + strings.TrimSuffix(p.url, "?sslmode=disable") + "'")
	p.refuses(createSource(", tls_ca = '"+stranger+"'"), "08006", "certificate")
	p.follow(trusted)
	p.there("INSERT INTO t VALUES (2, 'b')")
	p.await("snapshot|1|a\ninsert|2|b", events)
	p.expect(p.up, "t", "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'lookback'")
}
