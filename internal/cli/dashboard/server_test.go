package dashboard

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/placement/placer"
	"github.com/usher/usher/internal/testing/builders"
)

func TestWhoMayAsk(t *testing.T) {
	cluster := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the cluster was asked for %s", r.URL) }))
	defer cluster.Close()
	options := Options{Config: &rest.Config{Host: cluster.URL}, NewPlacer: func(imagearch.SecretGetter) (*placer.Placer, error) { return nil, nil }}
	s, other := builders.Must(New(t.Context(), options)), builders.Must(New(t.Context(), options))
	const here = "GET http://127.0.0.1:8400"
	for _, c := range []struct {
		request string
		status  int
		kind    string
	}{
		{here + s.Path(), http.StatusOK, "text/html"},
		{here + s.Path() + "app.js", http.StatusOK, "text/javascript"},
		{"GET http://localhost:9000" + s.Path() + "api/settings", http.StatusOK, "application/json"},
		{here + strings.TrimSuffix(s.Path(), "/"), http.StatusSeeOther, ""},
		{here + s.Path() + "..%2Fserver.go", http.StatusNotFound, ""},
		{"POST http://127.0.0.1" + s.Path() + "api/overview", http.StatusMethodNotAllowed, ""},
		{here + "/", http.StatusUnauthorized, ""},
		{here + "/api/overview", http.StatusUnauthorized, ""},
		{here + other.Path() + "api/overview", http.StatusUnauthorized, ""},
		{here + strings.TrimSuffix(s.Path(), "/") + "x/api/overview", http.StatusUnauthorized, ""},
		{"GET http://rebound.example:8400" + s.Path() + "api/overview", http.StatusForbidden, ""},
		{"GET http://127.0.0.1.rebound.example" + s.LaunchPath(), http.StatusForbidden, ""},
		{here + s.LaunchPath(), http.StatusSeeOther, ""},
		{here + s.LaunchPath(), http.StatusUnauthorized, ""},
	} {
		method, address, _ := strings.Cut(c.request, " ")
		reply := httptest.NewRecorder()
		s.ServeHTTP(reply, httptest.NewRequest(method, address, nil))
		header := reply.Header()
		if reply.Code != c.status || !strings.HasPrefix(header.Get("Content-Type"), c.kind) || (header.Get("Location") == s.Path()) != (c.status == http.StatusSeeOther) {
			t.Errorf("%s: want %d %s, got %d %v", c.request, c.status, c.kind, reply.Code, header)
		}
		if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || header.Get("Referrer-Policy") != "no-referrer" {
			t.Errorf("%s: got %v", c.request, header)
		}
	}
}
