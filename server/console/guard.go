package console

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// contentPolicy allows the console's own files and nothing else, and no way of turning text into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Guard gives another handler on the console's address the same protection.
func Guard(config Config, next http.Handler) http.Handler {
	return (&console{Config: config}).guard(next)
}

// guard keeps other sites that the user's browser has open away from the console.
func (c *console) guard(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch host := (&url.URL{Host: r.Host}).Hostname(); {
		case !c.answersTo(host):
			http.Error(w, fmt.Sprintf("The console does not answer to the name %q. If that is this server's, give it with --http-host.", host), http.StatusForbidden)
		case r.TLS != nil || !c.RequireTLS:
			next.ServeHTTP(w, r)
		case r.Method == http.MethodGet:
			http.Redirect(w, r, "https://"+r.Host+"/", http.StatusTemporaryRedirect)
		default:
			http.Error(w, "This server requires TLS. Use https.", http.StatusForbidden)
		}
	})
}

// answersTo refuses a stranger's name, whose DNS could have been pointed here to make the stranger's page and ours one origin.
func (c *console) answersTo(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	host = strings.TrimSuffix(host, ".")
	isHost := func(name string) bool { return name != "" && strings.EqualFold(name, host) }
	return isHost("localhost") || slices.ContainsFunc(c.Hosts, isHost) || c.Certificate != nil && c.Certificate().Leaf.VerifyHostname(host) == nil
}
