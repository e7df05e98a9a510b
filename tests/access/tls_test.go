package access_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// writeCertificate makes a new one for 127.0.0.1, which is its own authority.
func writeCertificate(t *testing.T, dir string) server.Access {
	certificate, key := harness.SelfSigned(t)
	access := server.Access{TLSCert: filepath.Join(dir, "cert.pem"), TLSKey: filepath.Join(dir, "key.pem")}
	harness.Check(t, os.WriteFile(access.TLSCert, certificate, 0o600))
	harness.Check(t, os.WriteFile(access.TLSKey, key, 0o600))
	return access
}

const ownTLS = "SELECT 'tls=' || tls FROM lookback.activity WHERE pid = pg_backend_pid()"

func TestACertificateMakesTLSRequired(t *testing.T) {
	dir := t.TempDir()
	access := writeCertificate(t, dir)
	s := startSecured(t, access)
	wantState(t, "plaintext", logIn(t, s.asAdmin(t, "sslmode=disable")), "28000")
	wantPsql(t, s.asAdmin(t, "sslmode=disable"), ownTLS, "this server requires TLS")

	verified := s.asAdmin(t, "sslmode=verify-full", "sslrootcert="+access.TLSCert, "channel_binding=require")
	wantPsql(t, verified, ownTLS, "tls=true")
	wantPsql(t, s.asAdmin(t, "sslmode=require", "channel_binding=disable"), ownTLS, "tls=true")
	wantPsql(t, harness.As(t, verified, "lookback", "wrong"), ownTLS, "password authentication failed")
	wantText(t, "a long result", harness.Text(t, harness.Connect(t, verified), "SELECT repeat('x', 300000)"), strings.Repeat("x", 300000))

	// The client now trusts only the new certificate.
	writeCertificate(t, dir)
	for ctx := harness.Context(t); logIn(t, verified) != nil; time.Sleep(50 * time.Millisecond) {
		harness.Check(t, ctx.Err())
	}
}

func TestTLSWithNoCertificate(t *testing.T) {
	for mode, plaintext := range map[server.TLSMode]string{server.TLSRequired: "28000", server.TLSOptional: ""} {
		s := startSecured(t, server.Access{TLSMode: mode})
		wantState(t, string(mode), logIn(t, s.asServing(t, "sslmode=disable")), plaintext)
		wantPsql(t, s.asServing(t, "channel_binding=require"), ownTLS, "tls=true")
	}
}

func TestPlaintextCannotRideOnTheRequestForTLS(t *testing.T) {
	s := startSecured(t, server.Access{TLSMode: server.TLSRequired})
	socket := dialSocket(t, s.URL())
	wire := pgproto3.NewFrontend(socket, socket)
	wire.Send(&pgproto3.SSLRequest{})
	wire.Send(&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "lookback"}})
	harness.Check(t, wire.Flush())
	if reply, _ := io.ReadAll(socket); !strings.Contains(string(reply), "unencrypted data") {
		t.Errorf("the server answered %q", reply)
	}
}
