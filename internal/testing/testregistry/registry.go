// Package testregistry runs a real image registry on loopback, for tests and the demo.
// It counts requests, can ask for a password, and can be made to misbehave.
// Images are stored in memory, so a push can fail only for a mistake in a test, and then it panics.
package testregistry

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/registry"
)

// Options configures a Registry. The zero value is an open registry over plain HTTP on a free port.
type Options struct {
	// Users maps user names to passwords. If there are any, every request needs one of them.
	Users map[string]string
	// Bearer makes clients exchange their password for a token, as Docker Hub does.
	Bearer bool
	// TLS serves HTTPS with the certificate that CAPEM returns.
	TLS bool
}

// Counts tells how many requests have arrived, failed ones included. Pushes are not counted.
type Counts struct {
	Total         int
	ManifestGETs  int
	ManifestHEADs int
}

// Registry is a running registry that keeps its images in memory.
type Registry struct {
	options Options
	store   http.Handler
	server  *httptest.Server

	mu     sync.Mutex
	counts Counts
	fault  Fault
	// changed is closed when the fault changes, which frees the requests that hang.
	changed chan struct{}
}

// Start starts a registry, which the caller must Close.
func Start(options Options) *Registry {
	silent := log.New(io.Discard, "", 0)
	r := &Registry{options: options, store: registry.New(registry.Logger(silent)), changed: make(chan struct{})}
	r.server = httptest.NewUnstartedServer(http.HandlerFunc(r.serve))
	r.server.Config.ErrorLog = silent
	if options.TLS {
		r.server.StartTLS()
	} else {
		r.server.Start()
	}
	return r
}

// StartForExamples starts a registry with fake versions of every image that examples/ names.
// It returns the flags that make Usher look them up there.
func StartForExamples() (_ *Registry, flags []string) {
	r := Start(Options{})
	r.PushIndex("shop/web:1", "linux/amd64", "linux/arm64")
	r.PushIndex("vendor/agent:3", "linux/amd64")
	r.PushIndex("spark:4.1.2", "linux/amd64", "linux/arm64")
	return r, []string{"--insecure-registry=" + r.Host(), "--registry-mirror=registry.example=" + r.Host()}
}

// Host returns HOST:PORT, the value for --insecure-registry.
func (r *Registry) Host() string { return r.server.Listener.Addr().String() }

// CAPEM returns the certificate of a registry started with TLS.
func (r *Registry) CAPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.server.Certificate().Raw})
}

// Requests returns the counts since the start.
func (r *Registry) Requests() Counts {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.counts
}

// Close stops the registry.
func (r *Registry) Close() {
	r.SetFault(Reset)
	r.server.Close()
}

func (r *Registry) serve(w http.ResponseWriter, req *http.Request) {
	r.count(req)
	if r.misbehave(w, req) || !r.authorize(w, req) {
		return
	}
	r.store.ServeHTTP(w, req)
}

func (r *Registry) count(req *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts.Total++
	if !strings.Contains(req.URL.Path, "/manifests/") {
		return
	}
	switch req.Method {
	case http.MethodGet:
		r.counts.ManifestGETs++
	case http.MethodHead:
		r.counts.ManifestHEADs++
	}
}

// authorize reports whether the request may reach the store. If not, it has answered.
func (r *Registry) authorize(w http.ResponseWriter, req *http.Request) bool {
	const token = "test-token"
	user, password, _ := req.BasicAuth()
	want, isUser := r.options.Users[user]
	mayPull := len(r.options.Users) == 0 || isUser && password == want

	challenge := `Basic realm="test"`
	switch {
	case !r.options.Bearer:
		if mayPull {
			return true
		}
	case req.URL.Path == "/token":
		if mayPull {
			fmt.Fprintf(w, `{"token":%q}`, token)
			return false
		}
	case req.Header.Get("Authorization") == "Bearer "+token:
		return true
	default:
		challenge = fmt.Sprintf(`Bearer realm="%s/token",service="test"`, r.server.URL)
	}
	w.Header().Set("WWW-Authenticate", challenge)
	http.Error(w, FaultBody, http.StatusUnauthorized)
	return false
}
