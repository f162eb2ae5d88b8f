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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/mirroring/slicemirror"
	"github.com/usher/usher/pkg/reconcilers/mirroring/metrics"
)

const releasePoll = 250 * time.Millisecond

// Release hands every Endpoints object that Usher mirrors in namespaces (empty means all) back to the built-in
// controller, with no moment at which an address is in no slice. It is for an uninstall, and must run when the
// reconciler has stopped: it leaves the users' opt-in labels, so a running one would take the objects again.
//
// It gives up on the built-in controller when that has mirrored nothing for the length of timeout. It returns the
// objects that no one else mirrors. Those lose Usher's marks but keep its slices, which keep serving and no longer change.
func Release(ctx context.Context, config *rest.Config, namespaces []string, timeout time.Duration) (kept []types.NamespacedName, err error) {
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext = rest.NoWarnings{} // Each call on Endpoints warns that they are deprecated.
	c, err := client.New(config, client.Options{})
	if err != nil {
		return nil, fmt.Errorf("make a client: %w", err)
	}
	unread, err := metrics.RegisterMetrics(prometheus.NewRegistry(), MaxSliceSize)
	if err != nil {
		return nil, err
	}
	r := &reconciler{
		Clients: controllers.Clients{Client: c, Live: c, Events: directRecorder{ctx, c}, Clock: clock.RealClock{}},
		size:    MaxSliceSize, services: serviceReader{c}, metrics: unread,
	}
	pending, err := findHeld(ctx, c, namespaces)
	if err != nil {
		return nil, err
	}
	return r.releaseAll(ctx, pending, timeout)
}

func (r *reconciler) releaseAll(ctx context.Context, pending []types.NamespacedName, timeout time.Duration) ([]types.NamespacedName, error) {
	// A failure is retried. Only the errors of the last round are returned.
	deadline := time.Now().Add(timeout)
	err := wait.PollUntilContextCancel(ctx, releasePoll, true, func(ctx context.Context) (bool, error) {
		before := len(pending)
		pending, _ = forEach(pending, func(key types.NamespacedName) (bool, error) { return r.releaseOne(ctx, key, false) })
		if len(pending) < before {
			deadline = time.Now().Add(timeout)
		}
		return len(pending) == 0 || time.Now().After(deadline), nil
	})
	if err != nil {
		return pending, err
	}
	return forEach(pending, func(key types.NamespacedName) (done bool, err error) {
		err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			done, err = r.releaseOne(ctx, key, true)
			return err
		})
		return done, err
	})
}

// releaseOne does the next step of a hand-back, and reports whether it is over. On the last try it leaves no marks.
func (r *reconciler) releaseOne(ctx context.Context, key types.NamespacedName, lastTry bool) (bool, error) {
	in := &input{key: key, syncState: r.stateOf(key)}
	endpoints := &corev1.Endpoints{}
	err := r.Live.Get(ctx, key, endpoints)
	if err == nil {
		err = r.consider(ctx, in, endpoints)
	}
	if client.IgnoreNotFound(err) != nil {
		return false, err
	}
	if err := r.gatherOwnSlicesLive(ctx, in); err != nil {
		return false, err
	}

	if !in.eligible || len(in.own) == 0 {
		return true, r.removeOwn(ctx, in)
	}
	if !slicemirror.SkippedByUser(in.endpoints.Labels) {
		if again, err := r.handBack(ctx, in); err != nil || again == 0 {
			return true, err
		}
	}
	if lastTry {
		return false, r.relabel(ctx, in, slicemirror.Unmarked(in.endpoints.Labels))
	}
	return false, nil
}

// forEach runs step for every key, a few at a time, and returns the keys that failed or are not done.
func forEach(keys []types.NamespacedName, step func(types.NamespacedName) (done bool, err error)) (rest []types.NamespacedName, _ error) {
	done, errs := make([]bool, len(keys)), make([]error, len(keys))
	workqueue.ParallelizeUntil(context.Background(), workers, len(keys), func(i int) { done[i], errs[i] = step(keys[i]) })
	for i, key := range keys {
		if errs[i] != nil {
			errs[i] = fmt.Errorf("hand back Endpoints %s: %w", key, errs[i])
		}
		if errs[i] != nil || !done[i] {
			rest = append(rest, key)
		}
	}
	return rest, errors.Join(errs...)
}

// findHeld returns the Endpoints that have a mark or a slice of Usher's.
func findHeld(ctx context.Context, c client.Reader, namespaces []string) ([]types.NamespacedName, error) {
	keys := sets.New[types.NamespacedName]()
	for _, namespace := range kube.OrAllNamespaces(namespaces) {
		var marked, own metav1.PartialObjectMetadataList
		marked.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("EndpointsList"))
		if err := c.List(ctx, &marked, client.InNamespace(namespace), client.HasLabels{slicemirror.StateLabel}); err != nil {
			return nil, fmt.Errorf("list marked Endpoints: %w", err)
		}
		for i := range marked.Items {
			keys.Insert(client.ObjectKeyFromObject(&marked.Items[i]))
		}
		own.SetGroupVersionKind(discoveryv1.SchemeGroupVersion.WithKind("EndpointSliceList"))
		if err := c.List(ctx, &own, client.InNamespace(namespace), client.MatchingLabels{discoveryv1.LabelManagedBy: slicemirror.ManagedBy}); err != nil {
			return nil, fmt.Errorf("list Usher's EndpointSlices: %w", err)
		}
		for i := range own.Items {
			for _, request := range requestsForSlice(ctx, &own.Items[i]) {
				keys.Insert(request.NamespacedName)
			}
		}
	}
	return slices.SortedFunc(slices.Values(keys.UnsortedList()), func(a, b types.NamespacedName) int {
		return strings.Compare(a.String(), b.String())
	}), nil
}
