// Package console_test uses the web console as its pages do, over HTTP, and as people do, in Chromium.
package console_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

// site is a server with its console on loopback, and a superuser's connection to it.
type site struct {
	*server.Server
	address string
	admin   *pgx.Conn
}

func startSite(t *testing.T, config server.Config, setup string) *site {
	t.Helper()
	config.Dir, config.Listen, config.Logger = t.TempDir(), "127.0.0.1:0", slog.New(slog.DiscardHandler)
	config.HTTP.Address = "127.0.0.1:0"
	running, err := server.Start(config)
	harness.Check(t, err)
	t.Cleanup(func() { harness.Check(t, running.Close()) })
	s := &site{Server: running, address: running.HTTPAddr(), admin: harness.Connect(t, harness.As(t, running.URL(), "lookback", config.Access.Password))}
	harness.Exec(t, s.admin, setup)
	return s
}

type complaint struct {
	Severity, Code, Message, Hint string
	Position                      int
}

// reply has the fields of every answer of the API.
type reply struct {
	complaint
	status    int
	Token, ID string
	Results   []struct {
		Rows [][]*string
		More bool
		Tag  string
	}
	Notices     []complaint
	Error       complaint
	Transaction string
}

// rows spells the last result as JSON.
func (r reply) rows() string {
	if len(r.Results) == 0 {
		return "no result: " + r.Message + r.Error.Message
	}
	text, _ := json.Marshal(r.Results[len(r.Results)-1].Rows)
	return string(text)
}

type client struct {
	t           *testing.T
	http        *http.Client
	base, token string
}

func (s *site) client(t *testing.T) *client {
	return &client{t: t, http: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}, base: "http://" + s.address}
}

func (c *client) request(ctx context.Context, method, path string, body map[string]string) *http.Request {
	text, _ := json.Marshal(body)
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(text))
	harness.Check(c.t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+c.token)
	return request
}

// send leaves a failure in the reply's message, so that any goroutine can call it.
func (c *client) send(request *http.Request) (r reply) {
	response, err := c.http.Do(request)
	if err != nil {
		return reply{complaint: complaint{Message: err.Error()}}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if r.status = response.StatusCode; json.Unmarshal(text, &r) != nil {
		r.Message = string(text)
	}
	return r
}

func (c *client) post(path string, body map[string]string) reply {
	return c.send(c.request(harness.Context(c.t), http.MethodPost, path, body))
}

func (c *client) tryLogIn(user, password string) reply {
	return c.post("/api/login", map[string]string{"user": user, "password": password})
}

func (c *client) logIn(user, password string) *client {
	c.t.Helper()
	r := c.tryLogIn(user, password)
	want(c.t, "logging in: "+r.Message, r.status, http.StatusOK)
	c.token = r.Token
	return c
}

func (c *client) query(sql string) reply { return c.run("/api", sql) }

// connect returns the path of a connection that is kept.
func (c *client) connect() string { return "/api/connections/" + c.post("/api/connections", nil).ID }

func (c *client) run(connection, sql string) reply {
	return c.post(connection+"/query", map[string]string{"sql": sql})
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, wanted)
	}
}
