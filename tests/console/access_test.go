package console_test

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/server/console"
	"github.com/lookbackdb/lookback/tests/harness"
)

func withPassword() server.Config { return server.Config{Access: server.Access{Password: "admin's"}} }

func TestTheConsoleAdmitsExactlyWhomTheWireDoes(t *testing.T) {
	for name, config := range map[string]server.Config{"open": {}, "with passwords": withPassword()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startSite(t, config, "CREATE USER guarded PASSWORD 'pw'; CREATE USER bare; CREATE ROLE absent PASSWORD 'pw'")
			admitted := 0
			for _, login := range [][2]string{{"lookback", ""}, {"lookback", "admin's"}, {"guarded", "pw"}, {"guarded", ""}, {"bare", ""}, {"absent", "pw"}, {"stranger", "x"}} {
				conn, err := pgx.Connect(harness.Context(t), harness.As(t, s.URL(), login[0], login[1]))
				if err == nil {
					admitted++
					harness.Check(t, conn.Close(t.Context()))
				}
				r := s.client(t).tryLogIn(login[0], login[1])
				want(t, login[0]+"'s SQLSTATE", r.Code, harness.SQLState(err))
				want(t, login[0]+" has a token", r.Token != "", err == nil)
			}
			want(t, "admitted", admitted, map[string]int{"open": 5, "with passwords": 2}[name])
			want(t, "with no login", s.client(t).query("SELECT 1").status, http.StatusUnauthorized)
			want(t, "a NUL in the name", s.client(t).tryLogIn("bare\x00user\x00lookback", "").Code, "22021")
		})
	}
}

func TestTheServersOwnVariablesLogNobodyIn(t *testing.T) {
	s := startSite(t, withPassword(), "")
	t.Setenv("PGPASSWORD", "admin's")
	t.Setenv("PGTZ", "Asia/Tokyo")
	want(t, "no password", s.client(t).tryLogIn("lookback", "").Code, "28P01")
	want(t, "time zone", s.client(t).logIn("lookback", "admin's").query("SHOW TimeZone").rows(), `[["UTC"]]`)
}

func TestALoginHasItsRolesRightsAndNoMore(t *testing.T) {
	s := startSite(t, withPassword(), `CREATE STREAM shown (k text KEY, ts timestamptz EVENT TIME); CREATE STREAM hidden (k text KEY, ts timestamptz EVENT TIME);
		CREATE USER reader PASSWORD 'pw'; GRANT SELECT ON shown TO reader`)
	c := s.client(t).logIn("reader", "pw")
	want(t, "streams", c.query("SELECT current_user, name FROM lookback.streams").rows(), `[["reader","shown"]]`)
	want(t, "a hidden stream", c.query("SELECT * FROM hidden").Error.Code, "42501")
	want(t, "another's connection", c.run(s.client(t).logIn("lookback", "admin's").connect(), "DROP STREAM hidden").Code, "08006")
	want(t, "its address", c.query("SELECT client LIKE '127.0.0.1:%', tls FROM lookback.activity WHERE pid = pg_backend_pid()").rows(), `[["t","f"]]`)
	harness.Exec(t, s.admin, "ALTER ROLE reader PASSWORD 'new'")
	want(t, "after a change of password", c.query("SELECT 1").Code, "28P01")
	harness.Exec(t, s.admin, "ALTER ROLE reader PASSWORD 'pw'")
	want(t, "the login has ended", c.query("SELECT 1").status, http.StatusUnauthorized)
}

func TestWrongPasswordsWaitInTurn(t *testing.T) {
	t.Parallel()
	const tries, pause = 4, 250 * time.Millisecond
	c, began := startSite(t, withPassword(), "").client(t), time.Now()
	var all sync.WaitGroup
	for range tries {
		all.Go(func() { c.tryLogIn("lookback", "mistyped") })
	}
	all.Wait()
	want(t, "each sat out the pause", time.Since(began) >= tries*pause, true)
}

func TestOtherSitesAreKeptOut(t *testing.T) {
	s := startSite(t, server.Config{Access: server.Access{HTTPHosts: []string{"proxy.example"}}}, "")
	c := s.client(t)
	for _, test := range []struct {
		header, value string
		status        int
	}{
		{"Host", "localhost:5478", 200}, {"Host", "[::1]:5478", 200}, {"Host", "Proxy.Example", 200},
		{"Host", "other.example:5478", 403}, {"Host", "localhost.other.example", 403},
		{"Origin", c.base, 200}, {"Origin", "http://other.example", 403}, {"Origin", "http://127.0.0.1:1", 403}, {"Origin", "null", 403},
		{"Sec-Fetch-Site", "same-origin", 200}, {"Sec-Fetch-Site", "same-site", 403}, {"Content-Type", "text/plain", 400},
	} {
		request := c.request(t.Context(), http.MethodPost, "/api/login", map[string]string{"user": "lookback"})
		if request.Header.Set(test.header, test.value); test.header == "Host" {
			request.Host = test.value
		}
		want(t, test.header+": "+test.value, c.send(request).status, test.status)
	}
	page, err := c.http.Get(c.base)
	harness.Check(t, err)
	defer page.Body.Close()
	policy := page.Header.Get("Content-Security-Policy")
	want(t, policy, strings.Contains(policy, "default-src 'none'") && strings.Contains(policy, "frame-ancestors 'none'") && !strings.Contains(policy, "unsafe"), true)
}

func TestAnAddressBeyondLoopbackNeedsAPassword(t *testing.T) {
	// The port is taken, so that nothing would be exposed even if the check failed.
	everywhere := strings.TrimPrefix(startSite(t, server.Config{}, "").address, "127.0.0.1")
	_, err := server.Start(server.Config{Dir: t.TempDir(), Listen: "127.0.0.1:0", HTTP: server.HTTP{Address: everywhere}})
	want(t, "refused for want of a password", err != nil && strings.Contains(err.Error(), "LOOKBACK_PASSWORD"), true)
}

func TestOnePortTakesTLSAndPlaintext(t *testing.T) {
	s := startSite(t, server.Config{Access: server.Access{TLSMode: server.TLSRequired}}, "")
	silent, err := net.Dial("tcp", s.address)
	harness.Check(t, err)
	defer silent.Close()
	for scheme, encrypted := range map[string]string{"http": `[["f"]]`, "https": `[["t"]]`} {
		c := s.client(t)
		// The certificate is self-signed, and new at each start.
		c.base, c.http.Transport.(*http.Transport).TLSClientConfig = scheme+"://"+s.address, &tls.Config{InsecureSkipVerify: true}
		want(t, scheme, c.logIn("lookback", "").query("SELECT tls FROM lookback.activity WHERE pid = pg_backend_pid()").rows(), encrypted)
	}
}

// The console is told that it must encrypt, as it is beyond loopback, and is called with no socket.
func TestPlaintextIsSentOnOrRefusedWhereTLSIsRequired(t *testing.T) {
	handler := console.New(console.Config{RequireTLS: true})
	for _, test := range []struct {
		method, address, location string
		status                    int
	}{
		{http.MethodGet, "http://localhost:5478/", "https://localhost:5478/", http.StatusTemporaryRedirect},
		{http.MethodPost, "http://localhost:5478/api/login", "", http.StatusForbidden},
		{http.MethodGet, "https://localhost:5478/", "", http.StatusOK},
	} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(test.method, test.address, nil))
		want(t, test.address, response.Code, test.status)
		want(t, test.address, response.Header().Get("Location"), test.location)
	}
}
