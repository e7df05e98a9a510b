package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/lookbackdb/lookback/server/console"
)

// guardMetrics keeps the names of relations from strangers. A token, unlike a role, lets a monitor see them all and read no row.
func (w *web) guardMetrics(token string, metrics http.Handler) http.Handler {
	if token == "" && !w.exposed {
		return console.Guard(w.console, metrics)
	}
	wanted := sha256.Sum256([]byte(token))
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch sum := sha256.Sum256([]byte(given)); {
		case token == "":
			http.Error(out, "Metrics name streams and views, so beyond loopback they need a token. Start the server with --metrics-token-file.", http.StatusForbidden)
		case w.console.RequireTLS && r.TLS == nil:
			http.Error(out, "This server requires TLS. Use https.", http.StatusForbidden)
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(sum[:], wanted[:]) != 1:
			out.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(out, "Send the metrics token, as Authorization: Bearer.", http.StatusUnauthorized)
		default:
			metrics.ServeHTTP(out, r)
		}
	})
}
