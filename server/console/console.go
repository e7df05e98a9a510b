// Package console serves the web console: the pages in web, and a small API through which they run SQL.
//
// The console is a client like psql. It cannot reach the engine: it logs in over the wire protocol with
// the user's own name and password, so roles, limits and logs hold for it with no code here.
package console

import (
	"crypto/tls"
	"embed"
	"io/fs"
	"net"
	"net/http"
)

//go:embed web
var embedded embed.FS

// Config ties a console to its server.
type Config struct {
	// Attach serves the wire protocol on a socket.
	Attach            func(socket net.Conn, encrypted bool)
	RequiresPasswords func() bool
	// Hosts are the names under which it answers, besides localhost, IP addresses and those of the Certificate, if any.
	Hosts       []string
	Certificate func() *tls.Certificate
	RequireTLS  bool
}

type console struct {
	Config
	logins logins
}

// New returns the console's handler. Its connections end with the server that they are attached to.
func New(config Config) http.Handler {
	c := &console{Config: config, logins: logins{byToken: map[string]*login{}}}
	// The folder is embedded, so it exists.
	pages, _ := fs.Sub(embedded, "web")
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(pages))
	routes.Handle("GET /api/login", endpoint(c.describeLogin))
	routes.Handle("POST /api/login", endpoint(c.logIn))
	routes.Handle("DELETE /api/login", c.loggedIn(c.logOut))
	routes.Handle("POST /api/query", c.loggedIn(c.queryOnce))
	routes.Handle("POST /api/connections", c.loggedIn(c.openConnection))
	routes.Handle("POST /api/connections/{id}/query", c.loggedIn(onConnection(queryKept)))
	routes.Handle("POST /api/connections/{id}/cancel", c.loggedIn(onConnection(cancelKept)))
	routes.Handle("DELETE /api/connections/{id}", c.loggedIn(onConnection(closeKept)))
	return c.guard(routes)
}
