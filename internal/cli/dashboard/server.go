// Package dashboard serves `usher ui`, and writes the page of `usher trials --html` with the same plots.
// It only reads, with the rights of the user who started it.
package dashboard

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"io/fs"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/cli/why"
	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/placement/placer"
)

//go:embed web/*.html web/*.css web/*.js web/*.svg
var web embed.FS

// contentTypes are fixed, because a machine's own table may call a script plain text, which a browser then refuses.
var contentTypes = map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

// Trusted Types make the browser refuse to turn any text into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Options say what to show.
type Options struct {
	Config *rest.Config
	// Context is the cluster's name for people. Namespace is the one shown first, or "" for all.
	Context, Namespace string
	Commands           why.Commands
	// NewPlacer returns one that asks for each image once.
	NewPlacer func(imagearch.SecretGetter) (*placer.Placer, error)
}

// Server is the dashboard's http.Handler.
type Server struct {
	options Options
	// life bounds the work that outlives a request.
	life    context.Context
	objects *inventory.Watched
	core    corev1client.CoreV1Interface
	dynamic dynamic.Interface
	routes  *http.ServeMux

	token string
	// ticket leads to the token once. It goes on the browser's command line, which other users of the machine can read.
	ticket     string
	ticketUsed atomic.Bool

	mu      sync.Mutex
	recent  *recent
	reports map[reportKey]*reportJob
}

// New makes no request yet. Its watches end with ctx.
func New(ctx context.Context, options Options) (*Server, error) {
	s := &Server{options: options, life: ctx, token: rand.Text(), ticket: rand.Text(), reports: map[reportKey]*reportJob{}}
	cluster, err := inventory.New(options.Config)
	if err != nil {
		return nil, err
	}
	s.objects = cluster.Watch(ctx)
	if s.core, err = corev1client.NewForConfig(options.Config); err != nil {
		return nil, err
	}
	if s.dynamic, err = dynamic.NewForConfig(options.Config); err != nil {
		return nil, err
	}
	if err := s.renew(); err != nil {
		return nil, err
	}
	s.routes = http.NewServeMux()
	s.routes.HandleFunc("GET /{$}", serveFile)
	s.routes.HandleFunc("GET /{file}", serveFile)
	s.routes.HandleFunc("GET /api/log/{namespace}/{name}/{container}", s.serveLog)
	s.routes.Handle("GET /api/settings", page(s.settings))
	s.routes.Handle("GET /api/namespaces", page(s.namespaces))
	s.routes.Handle("GET /api/overview", page(s.overview))
	s.routes.Handle("GET /api/experiments", page(s.experiments))
	s.routes.Handle("GET /api/spark", page(s.spark))
	s.routes.Handle("GET /api/architectures", page(s.architectures))
	s.routes.Handle("GET /api/importance/{namespace}/{name}", page(s.importance))
	s.routes.Handle("GET /api/{kind}/{namespace}/{name}", page(s.object))
	return s, nil
}

// Path is where the dashboard is served. It holds the token: unlike a cookie, a path is not sent to other ports of the machine.
func (s *Server) Path() string { return "/" + s.token + "/" }

// LaunchPath redirects to Path, once.
func (s *Server) LaunchPath() string { return "/" + s.ticket }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy": contentPolicy, "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff",
		"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
	} {
		w.Header().Set(name, value)
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	is := func(secret string) bool { return subtle.ConstantTimeCompare([]byte(first), []byte(secret)) == 1 }
	switch {
	case !isLoopback(r.Host):
		http.Error(w, "The dashboard answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
	case is(s.token) && r.URL.Path == "/"+first, is(s.ticket) && !s.ticketUsed.Swap(true):
		http.Redirect(w, r, s.Path(), http.StatusSeeOther)
	case is(s.token):
		http.StripPrefix("/"+s.token, s.routes).ServeHTTP(w, r)
	default:
		http.Error(w, "Open the whole address that `usher ui` printed. It has a new token at each start.", http.StatusUnauthorized)
	}
}

// isLoopback refuses a site that has pointed its own name at this machine. The port is free, so that a tunnel works.
func isLoopback(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = hostPort
	}
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host)
}

func serveFile(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.PathValue("file"), "index.html")
	content, err := fs.ReadFile(web, "web/"+name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(content)
}
