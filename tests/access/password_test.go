package access_test

import (
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/tests/harness"
)

func TestStrangersAllFailAlike(t *testing.T) {
	s := startSecured(t, server.Access{})
	harness.Exec(t, s.admin, "CREATE USER passwordless; CREATE ROLE retired PASSWORD 'known'")
	for _, user := range []string{"lookback", "serving", "passwordless", "retired", "unknown"} {
		for _, password := range []string{"wrong", ""} {
			wantState(t, user, logIn(t, harness.As(t, s.URL(), user, password)), "28P01")
		}
		wantPsql(t, harness.As(t, s.URL(), user, "wrong"), "SELECT 1", `password authentication failed for user "`+user+`"`)
	}
	wantState(t, "NOLOGIN", logIn(t, harness.As(t, s.URL(), "retired", "known")), "28000")
	wantPsql(t, s.asServing(t), "SELECT current_user, * FROM totals", "serving|a|1")
}

// dial opens a connection that has said who it is, and been asked for a password.
func dial(t *testing.T, url, user string) *pgproto3.Frontend {
	socket := dialSocket(t, url)
	wire := pgproto3.NewFrontend(socket, socket)
	wire.Send(&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": user}})
	if _, asked := answer(t, wire).(*pgproto3.AuthenticationSASL); !asked {
		t.Fatalf("%s was not asked for a password", user)
	}
	return wire
}

func dialSocket(t *testing.T, url string) net.Conn {
	config, err := pgconn.ParseConfig(url)
	harness.Check(t, err)
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	socket, err := net.Dial(network, address)
	harness.Check(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	harness.Check(t, socket.SetDeadline(time.Now().Add(time.Minute)))
	return socket
}

func answer(t *testing.T, wire *pgproto3.Frontend) pgproto3.BackendMessage {
	harness.Check(t, wire.Flush())
	message, err := wire.Receive()
	harness.Check(t, err)
	return message
}

func TestAnUnknownUserKeepsItsSalt(t *testing.T) {
	s := startSecured(t, server.Access{})
	salt := func(user string) string {
		wire := dial(t, s.URL(), user)
		wire.Send(&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("n,,n=,r=nonce")})
		_, rest, _ := strings.Cut(string(answer(t, wire).(*pgproto3.AuthenticationSASLContinue).Data), ",s=")
		return rest
	}
	before := salt("unknown")
	s.Restart()
	wantText(t, "after a restart", salt("unknown"), before)
	if other, known := salt("other"), salt("serving"); other == before || len(known) != len(before) {
		t.Errorf("salts %q and %q can be told from a real one, %q", before, other, known)
	}
}

func TestNothingRunsBeforeThePassword(t *testing.T) {
	s := startSecured(t, server.Access{})
	for _, message := range []pgproto3.FrontendMessage{
		&pgproto3.Query{String: "DELETE FROM s"},
		&pgproto3.Parse{Query: "SELECT * FROM s"},
		&pgproto3.PasswordMessage{Password: adminPassword},
		&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256"},
		&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256-PLUS", Data: []byte("p=tls-server-end-point,,n=,r=nonce")},
	} {
		wire := dial(t, s.URL(), "lookback")
		wire.Send(message)
		if failure, ok := answer(t, wire).(*pgproto3.ErrorResponse); !ok || failure.Severity != "FATAL" || failure.Code != "08P01" {
			t.Errorf("%#v was answered with %#v", message, failure)
		}
	}
	wantText(t, "rows", harness.Text(t, s.admin, "SELECT count(*) FROM s"), "1")
}

func TestARoleChangesItsOwnPassword(t *testing.T) {
	s := startSecured(t, server.Access{})
	serving := harness.Connect(t, s.asServing(t))
	// The second is normalised, and the third cannot be.
	for _, password := range []string{"plain", "pa\u00adss\u2168", "bell\u0007é"} {
		harness.Exec(t, serving, "ALTER USER CURRENT_USER PASSWORD '"+password+"'")
		wantPsql(t, harness.As(t, s.URL(), "serving", password), "SELECT 'in' || 'side'", "inside")
	}
	wantState(t, "the old password", logIn(t, s.asServing(t)), "28P01")

	// psql sends a verifier of its own making.
	psql(t, s.asAdmin(t), "\\password serving\nfrom psql\nfrom psql\n")
	wantState(t, `after \password`, logIn(t, harness.As(t, s.URL(), "serving", "from psql")), "")
}

func TestLoopbackIsOpenUntilASuperuserHasAPassword(t *testing.T) {
	s := harness.Start(t, server.Config{Memory: 16 << 20})
	anyone := harness.Connect(t, harness.As(t, s.URL(), "anyone", ""))
	harness.Exec(t, anyone, "CREATE USER serving PASSWORD 'x'")
	wantState(t, "a role with a password", logIn(t, harness.As(t, s.URL(), "serving", "")), "28P01")
	harness.Exec(t, anyone, "BEGIN; ALTER ROLE lookback PASSWORD 'y'")
	wantState(t, "before the commit", logIn(t, s.URL()), "")
	harness.Exec(t, anyone, "COMMIT")
	s.Restart()
	wantState(t, "after the commit", logIn(t, harness.As(t, s.URL(), "anyone", "")), "28P01")
	wantState(t, "with the password", logIn(t, harness.As(t, s.URL(), "lookback", "y")), "")
}

func TestTheFirstPasswordIsUsedOnce(t *testing.T) {
	s := startSecured(t, server.Access{})
	harness.Exec(t, s.admin, "ALTER ROLE lookback PASSWORD 'rotated'")
	s.Restart()
	wantState(t, "the first password", logIn(t, s.asAdmin(t)), "28P01")

	rotated := harness.Connect(t, harness.As(t, s.URL(), "lookback", "rotated"))
	harness.Exec(t, rotated, "ALTER ROLE serving SUPERUSER")
	harness.Exec(t, harness.Connect(t, s.asServing(t)), "DROP ROLE lookback")
	s.Stop()
	s.Server = harness.Start(t, server.Config{Dir: s.Dir(), Access: server.Access{Password: adminPassword, ResetPassword: true}})
	wantText(t, "after a reset", harness.Text(t, harness.Connect(t, s.asAdmin(t)), "SHOW is_superuser"), "on")
}

// The engine is told that it is exposed, and is served on loopback.
func TestAnExposedServerKeepsAPassword(t *testing.T) {
	e, err := engine.Open(engine.Options{
		Dir: t.TempDir(), Memory: 16 << 20, Clock: time.Now, Logger: slog.New(slog.DiscardHandler), Password: adminPassword, Exposed: true,
	})
	harness.Check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	wire := pgwire.NewServer(e, pgwire.Config{Verifier: e.Verifier})
	go func() { _ = wire.Serve(listener) }()
	defer func() {
		harness.Check(t, wire.Shutdown(harness.Context(t)))
		harness.Check(t, e.Close())
	}()
	url := harness.As(t, "postgres://"+listener.Addr().String(), "lookback", adminPassword)
	one, two := harness.Connect(t, url), harness.Connect(t, url)
	harness.Exec(t, one, "CREATE USER second SUPERUSER")
	for _, change := range []string{"PASSWORD NULL", "PASSWORD ''", "NOLOGIN", "NOSUPERUSER"} {
		wantState(t, change, run(t, one, "ALTER ROLE lookback "+change), "55006")
	}
	harness.Exec(t, one, "ALTER ROLE second PASSWORD 'x'")
	harness.Exec(t, one, "BEGIN; ALTER ROLE lookback PASSWORD NULL")
	harness.Exec(t, two, "DROP ROLE second")
	wantState(t, "two transactions together", run(t, one, "COMMIT"), "55006")
}
