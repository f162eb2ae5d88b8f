package spark

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/turns"
	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/pkg/reconcilers/schedule"
	"github.com/usher/usher/pkg/reconcilers/sparkapp"
	"github.com/usher/usher/pkg/reconcilers/sparkconnect"
)

// writeHook stands between the reconcilers and the API server for each write but of an Event.
type writeHook func(request *http.Request, next http.RoundTripper) (*http.Response, error)

type hookedTransport struct {
	next http.RoundTripper
	hook writeHook
}

func (h hookedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || strings.Contains(request.URL.Path, "/events") {
		return h.next.RoundTrip(request)
	}
	return h.hook(request, h.next)
}

// accounts holds each namespace's *rest.Config, as its reconcilers start many times.
var accounts sync.Map

func accountOf(t *testing.T, namespace string) *rest.Config {
	account, found := accounts.Load(namespace)
	if !found {
		account = cluster.Account(t, namespace, "--spark=full")
		accounts.Store(namespace, account)
	}
	return account.(*rest.Config)
}

// reconcile runs new reconcilers, with new caches, in this process until ctx ends. No webhook is in their way.
func reconcile(ctx context.Context, t *testing.T, namespace string, hook writeHook) {
	hooked := rest.CopyConfig(accountOf(t, namespace))
	hooked.Wrap(func(next http.RoundTripper) http.RoundTripper { return hookedTransport{next, hook} })
	cache := sparkapp.Cache()
	cache.ByObject[&corev1.Service{}] = sparkconnect.Services()
	cache.DefaultNamespaces = controllers.InNamespaces([]string{namespace})
	mgr, err := manager.New(hooked, manager.Options{
		Scheme:         cluster.Client.Scheme(),
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return cluster.Client.RESTMapper(), nil },
		Cache:          cache,
		Metrics:        metricsserver.Options{BindAddress: "0"},
		Controller:     config.Controller{SkipNameValidation: new(true)},
	})
	if err == nil {
		options := sparkapp.Options{Addons: sparkaddons.Options{UIService: true}, Metrics: sparkapp.NewMetrics(prometheus.NewRegistry())}
		servers := sparkconnect.Options{Admitting: turns.NewKeyed[string](1), Metrics: sparkconnect.NewMetrics(prometheus.NewRegistry())}
		err = errors.Join(sparkapp.Setup(mgr, options), schedule.Setup(mgr, ""), sparkconnect.Setup(mgr, servers), mgr.Start(ctx))
	}
	if err != nil && ctx.Err() == nil {
		t.Error(err)
	}
}

// crashAfter runs the reconcilers until the API server has taken so many of their writes.
// They never get the response to the last write, and no later one gets through.
func crashAfter(t *testing.T, namespace string, writes int) {
	life, die := context.WithCancel(t.Context())
	defer die()
	var oneAtATime sync.Mutex
	reconcile(life, t, namespace, func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		if writes == 0 {
			return nil, context.Canceled
		}
		response, err := next.RoundTrip(request)
		if err != nil || response.StatusCode >= http.StatusMultipleChoices {
			return response, err
		}
		if writes--; writes > 0 {
			return response, nil
		}
		die()
		return nil, errors.Join(context.Canceled, response.Body.Close())
	})
}

// inBackground runs until the test ends.
func inBackground(t *testing.T, run func()) {
	var running sync.WaitGroup
	running.Go(run)
	t.Cleanup(running.Wait)
}

func crashAfterEachWrite(t *testing.T, namespace string) {
	inBackground(t, func() {
		for t.Context().Err() == nil && !t.Failed() {
			crashAfter(t, namespace, 1)
		}
	})
}

func reconcileSteadily(t *testing.T, namespace string) {
	inBackground(t, func() { crashAfter(t, namespace, math.MaxInt) })
}
