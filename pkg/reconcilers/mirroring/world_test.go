package mirroring

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/testing/testmirror"
	"github.com/usher/usher/pkg/reconcilers/mirroring/metrics"
)

const (
	namespace = "team"
	sliceSize = 3
)

// tb is what *testing.T and *rapid.T share.
type tb interface {
	Helper()
	Context() context.Context
	Fatalf(string, ...any)
}

// world is a reconciler that is stepped by hand. Its fake API server does what a real one cannot be made to:
// it stores invalid addresses, fails a chosen write, and stands behind a cache that lags for as long as is wanted.
type world struct {
	t        tb
	api      client.WithWatch
	r        *reconciler
	clock    *clocktesting.FakeClock
	registry *prometheus.Registry
	events   []string

	// cached is what the reconciler's cache has of Usher's slices, if frozen is set.
	cached []discoveryv1.EndpointSlice
	frozen bool
	// The write of a slice that takes failIn to 0 fails.
	failIn int
	// landsAnyway lets that write happen, as when only its answer is lost.
	landsAnyway bool
	writes      map[string]float64
}

func newWorld(t tb, all bool) *world {
	w := &world{t: t, clock: clocktesting.NewFakeClock(time.Now())}
	w.api = fake.NewClientBuilder().
		WithObjectTracker(clienttesting.NewObjectTracker(scheme.Scheme, scheme.Codecs.UniversalDecoder())).
		WithGlobalResourceVersionCounter().
		WithIndex(&discoveryv1.EndpointSlice{}, discoveryv1.LabelServiceName, func(slice client.Object) []string { return []string{slice.GetLabels()[discoveryv1.LabelServiceName]} }).
		WithInterceptorFuncs(interceptor.Funcs{Create: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.CreateOption) error {
			object.SetUID(uuid.NewUUID())
			return c.Create(ctx, object, options...)
		}}).
		Build()
	w.restart(all)
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

// restart replaces the reconciler with one that remembers nothing.
func (w *world) restart(all bool) {
	w.registry, w.writes, w.frozen = prometheus.NewRegistry(), map[string]float64{}, false
	registered, err := metrics.RegisterMetrics(w.registry, sliceSize)
	w.must(err)
	w.r = &reconciler{all: all, size: sliceSize, services: serviceReader{w.api}, metrics: registered}
	w.r.Clients = controllers.Clients{
		Live: w.api, Events: w, Clock: w.clock,
		Client: interceptor.NewClient(w.api, interceptor.Funcs{
			List: w.listCached,
			Create: func(ctx context.Context, c client.WithWatch, slice client.Object, options ...client.CreateOption) error {
				return w.write("create", func() error { return c.Create(ctx, slice, options...) })
			},
			Update: func(ctx context.Context, c client.WithWatch, slice client.Object, options ...client.UpdateOption) error {
				return w.write("update", func() error { return c.Update(ctx, slice, options...) })
			},
			Delete: func(ctx context.Context, c client.WithWatch, slice client.Object, options ...client.DeleteOption) error {
				return w.write("delete", func() error { return c.Delete(ctx, slice, options...) })
			},
		}),
	}
}

func (w *world) listCached(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
	if !w.r.all {
		options = append(options, client.MatchingLabels{discoveryv1.LabelManagedBy: testmirror.Usher})
	}
	if !w.frozen {
		return c.List(ctx, list, options...)
	}
	name, _ := (&client.ListOptions{}).ApplyOptions(options).FieldSelector.RequiresExactMatch(discoveryv1.LabelServiceName)
	list.(*discoveryv1.EndpointSliceList).Items = slices.DeleteFunc(slices.Clone(w.cached), func(slice discoveryv1.EndpointSlice) bool {
		return slice.Labels[discoveryv1.LabelServiceName] != name
	})
	return nil
}

func (w *world) freezeCache() { w.cached, w.frozen = w.slices(testmirror.Usher, ""), true }

func (w *world) write(operation string, call func() error) error {
	if w.failIn--; w.failIn == 0 {
		if w.landsAnyway {
			_ = call() // Its outcome is the answer that is lost.
		}
		return errors.New("the connection broke")
	}
	err := call()
	if err == nil {
		w.writes[operation]++
	}
	return err
}

func (w *world) Eventf(_, _ runtime.Object, _, reason, _, note string, args ...any) {
	w.events = append(w.events, reason+": "+fmt.Sprintf(note, args...))
}

// wantEvent fails unless exactly one Event has the reason, and its note has the text.
func (w *world) wantEvent(reason, text string) {
	w.t.Helper()
	found := slices.DeleteFunc(slices.Clone(w.events), func(event string) bool { return !strings.HasPrefix(event, reason+": ") })
	if len(found) != 1 || !strings.Contains(found[0], text) {
		w.t.Fatalf("want one %s Event with %q; got %q", reason, text, w.events)
	}
}

func (w *world) try(name string) (reconcile.Result, error) {
	return w.r.Reconcile(w.t.Context(), reconcile.Request{NamespacedName: types.NamespacedName{Namespace: namespace, Name: name}})
}

// sync returns how soon the reconciler wants to run again.
func (w *world) sync(name string) time.Duration {
	w.t.Helper()
	result, err := w.try(name)
	w.must(err)
	return result.RequeueAfter
}

func (w *world) create(name string, subsets ...corev1.EndpointSubset) *corev1.Endpoints {
	endpoints := testmirror.OptIn(testmirror.Endpoints(namespace, name, subsets...))
	w.must(testmirror.Create(w.t.Context(), w.api, endpoints))
	return endpoints
}

func (w *world) update(object client.Object, change func()) {
	w.must(testmirror.Update(w.t.Context(), w.api, object, change))
}

func (w *world) slices(manager, name string) []discoveryv1.EndpointSlice {
	found, err := testmirror.Slices(w.t.Context(), w.api, manager, testmirror.Endpoints(namespace, name))
	w.must(err)
	return found
}

// metric returns a gauge, the sum of a histogram, or the counter of one operation.
func (w *world) metric(name string, operation ...string) (value float64) {
	families, err := w.registry.Gather()
	w.must(err)
	for _, family := range families {
		if family.GetName() != metrics.EndpointSliceMirroringSubsystem+"_"+name {
			continue
		}
		for _, series := range family.GetMetric() {
			if len(operation) == 0 || series.GetLabel()[0].GetValue() == operation[0] {
				value += series.GetGauge().GetValue() + series.GetCounter().GetValue() + series.GetHistogram().GetSampleSum()
			}
		}
	}
	return value
}
