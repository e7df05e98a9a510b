package server

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/lookbackdb/lookback/server/console"
)

// No test listens beyond loopback, so this one calls the guard itself.
func TestMetricsBeyondLoopbackNeedATokenAndKeepToTLS(t *testing.T) {
	for _, c := range []struct {
		token, url  string
		requiresTLS bool
		status      int
	}{
		{"", "http://localhost/metrics", false, http.StatusForbidden},
		{"t", "http://localhost/metrics", false, http.StatusOK},
		{"t", "http://localhost/metrics", true, http.StatusForbidden},
		{"t", "https://localhost/metrics", true, http.StatusOK},
	} {
		w := &web{exposed: true, console: console.Config{RequireTLS: c.requiresTLS}}
		request, response := httptest.NewRequest(http.MethodGet, c.url, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+c.token)
		if w.guardMetrics(c.token, http.HandlerFunc(serveHealth)).ServeHTTP(response, request); response.Code != c.status {
			t.Errorf("%+v gives %d", c, response.Code)
		}
	}
}
