package dashboard

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/cli/why"
	"github.com/usher/usher/internal/cli/workloads"
	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/placement/placer"
)

const (
	// answerTimeout bounds a request. The watches that it started go on, so the next one finds more.
	answerTimeout = 10 * time.Second
	// lookupBudget is how long a page waits for registries. A later answer shows at the next refresh.
	lookupBudget = 500 * time.Millisecond
	// recentLimit is how long the architectures of images and Spark's defaults are trusted.
	recentLimit = 5 * time.Minute
)

var (
	errMissing = errors.New("there is no such object")
	tagSeed    = maphash.MakeSeed()
)

// loadingError says what a page waits for.
type loadingError string

func (e loadingError) Error() string { return string(e) }

// problem is why a page has no content. It is sent with the status 200, because it is an answer about the cluster.
type problem struct {
	State   string `json:"state"`
	Message string `json:"message"`
}

func problemOf(err error) *problem {
	state := "disconnected"
	switch _, loading := errors.AsType[loadingError](err); {
	case loading:
		state = "loading"
	case errors.Is(err, errMissing):
		state = "missing"
	case apierrors.IsForbidden(err):
		state = "forbidden"
	case apierrors.IsUnauthorized(err):
		state = "unauthorized"
	case inventory.NotInstalled(err):
		state = "notInstalled"
	}
	return &problem{state, err.Error()}
}

// page serves what read returns as JSON, unless the browser has it already.
func page[T any](read func(context.Context, *http.Request) (*T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeoutCause(r.Context(), answerTimeout, loadingError("The cluster has not answered yet."))
		defer cancel()
		var reply struct {
			Data    *T       `json:"data,omitempty"`
			Problem *problem `json:"problem,omitempty"`
		}
		var err error
		if namespace := cmp.Or(r.PathValue("namespace"), scopeOf(r)); namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
			reply.Problem = problemOf(errMissing)
		} else if reply.Data, err = read(ctx, r); err != nil {
			reply.Data, reply.Problem = nil, problemOf(err)
		}
		body, err := json.Marshal(reply)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		tag := fmt.Sprintf(`"%x"`, maphash.Bytes(tagSeed, body))
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body)
	})
}

// recent holds what is read once and not watched.
type recent struct {
	since  time.Time
	placer *placer.Placer
	sizer  *workloads.SparkSizer
}

// current keeps the old one if a new one cannot be made, as when a file of certificates has gone.
func (s *Server) current() *recent {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.recent.since) > recentLimit {
		_ = s.renew()
	}
	return s.recent
}

func (s *Server) renew() error {
	p, err := s.options.NewPlacer(imagearch.SecretsFrom(s.core))
	if err == nil {
		s.recent = &recent{time.Now(), p, workloads.NewSparkSizer(s.life, s.dynamic)}
	}
	return err
}

func (s *Server) explainer(scope string) *why.Explainer {
	return &why.Explainer{Lister: s.objects, Scope: scope, Now: time.Now(), Commands: s.options.Commands, Placer: s.current().placer, LookupBudget: lookupBudget}
}

// scopeOf returns the namespace of a list, or "" for all.
func scopeOf(r *http.Request) string { return r.URL.Query().Get("namespace") }

// listEach returns the objects of each query. A kind that is forbidden or not installed is an error only if all are.
func (s *Server) listEach(ctx context.Context, queries ...inventory.Query) (lists [][]client.Object, refusals []error, err error) {
	s.objects.Start(queries...)
	for _, query := range queries {
		objects, err := s.objects.List(ctx, query)
		if err != nil && !apierrors.IsForbidden(err) && !inventory.NotInstalled(err) {
			return nil, nil, err
		}
		slices.SortFunc(objects, newestFirst)
		lists, refusals = append(lists, objects), append(refusals, err)
	}
	if !slices.Contains(refusals, nil) {
		return nil, nil, refusals[max(0, slices.IndexFunc(refusals, apierrors.IsForbidden))]
	}
	return lists, refusals, nil
}

func newestFirst(a, b client.Object) int {
	return cmp.Or(b.GetCreationTimestamp().Compare(a.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(a.GetNamespace(), b.GetNamespace()))
}

// one returns the object of a query for one name.
func (s *Server) one(ctx context.Context, query inventory.Query) (client.Object, error) {
	objects, err := s.objects.List(ctx, query)
	if len(objects) == 0 {
		return nil, cmp.Or(err, errMissing)
	}
	return objects[0], nil
}

type namespacesPage struct {
	// Namespaces is empty if the user may not list them.
	Namespaces []string `json:"namespaces"`
}

func (s *Server) namespaces(ctx context.Context, _ *http.Request) (*namespacesPage, error) {
	namespaces, err := s.objects.List(ctx, inventory.Query{Kind: inventory.Namespace, Form: inventory.Metadata})
	p := &namespacesPage{}
	for _, namespace := range namespaces {
		p.Namespaces = append(p.Namespaces, namespace.GetName())
	}
	slices.Sort(p.Namespaces)
	return p, err
}

type settings struct {
	Context   string `json:"context"`
	Namespace string `json:"namespace"`
}

// settings needs no cluster, so the frame of a page shows at once.
func (s *Server) settings(context.Context, *http.Request) (*settings, error) {
	return &settings{s.options.Context, s.options.Namespace}, nil
}
