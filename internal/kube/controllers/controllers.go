// Package controllers holds what all of Usher's controllers have in common.
package controllers

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/kube/stored"
)

// reconcileTimeout keeps a request that hangs from holding a worker.
const reconcileTimeout = time.Minute

// Options are those of a controller whose retries of one object double from minRetry to maxRetry.
func Options(workers int, minRetry, maxRetry time.Duration) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		ReconciliationTimeout:   reconcileTimeout,
		NewQueue:                newFairQueue,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](minRetry, maxRetry),
	}
}

// Result ends a reconcile. Without an error the next is due after the given time, or never if that is zero.
// A stale cache or a conflict is not logged. It is retried with back-off, as a webhook may answer with a conflict for ever.
func Result(after time.Duration, err error) (reconcile.Result, error) {
	switch {
	case errors.Is(err, expectations.ErrStale), apierrors.IsConflict(err):
		// Requeue is deprecated, but no other result is both quiet and rate limited.
		return reconcile.Result{Requeue: true}, nil
	case err != nil:
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: after}, nil
}

// Sooner returns the shorter of two waits. One that is not positive is no wait at all.
func Sooner(wait, other time.Duration) time.Duration {
	if other > 0 && (wait == 0 || other < wait) {
		return other
	}
	return wait
}

// OnStop calls stopped when the manager stops, as it does at the end of a term of leadership.
func OnStop(mgr manager.Manager, stopped func()) error {
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		<-ctx.Done()
		stopped()
		return nil
	}))
}

// Clients are all that a reconciler uses to reach the world.
type Clients struct {
	// Client reads from the cache, and Live from the API server.
	Client client.Client
	Live   client.Reader
	Events events.EventRecorder
	Clock  clock.PassiveClock
}

// ClientsOf returns a manager's clients, whose Events are reported under the given name.
func ClientsOf(mgr manager.Manager, name string) Clients {
	return Clients{Client: stored.WholeOnly(mgr.GetClient()), Live: mgr.GetAPIReader(), Events: mgr.GetEventRecorder(name), Clock: clock.RealClock{}}
}

// RecordEvents records Events about an object.
func (c Clients) RecordEvents(regarding client.Object, events ...eventnote.Event) {
	for _, e := range events {
		c.Events.Eventf(regarding, e.Related, e.Type, e.Reason, e.Action, "%s", e.Note)
	}
}

// DeleteSame deletes an object and what it owns, but no later one of the same name. It is no error if the object is gone.
func (c Clients) DeleteSame(ctx context.Context, object client.Object) error {
	same := client.Preconditions{UID: new(object.GetUID())}
	return client.IgnoreNotFound(c.Client.Delete(ctx, object, same, client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

// DeleteUnchanged deletes an object and what it owns, unless it has changed since it was read.
func (c Clients) DeleteUnchanged(ctx context.Context, object client.Object) error {
	exactly := client.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}
	return c.Client.Delete(ctx, object, exactly, client.PropagationPolicy(metav1.DeletePropagationBackground))
}
