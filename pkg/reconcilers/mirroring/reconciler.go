package mirroring

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/mirroring/slicemirror"
	"github.com/usher/usher/pkg/reconcilers/mirroring/metrics"
)

type reconciler struct {
	all      bool
	size     int
	client   client.Client // Its reads share memory with the cache: never change what they return.
	live     client.Reader
	services services
	recorder events.EventRecorder
	metrics  *metrics.Metrics
	clock    clock.PassiveClock

	memories memories
	// running is read-locked by each sync, so that stop can wait for them.
	running sync.RWMutex
}

// subject is what one sync has gathered.
type subject struct {
	key       types.NamespacedName
	endpoints *corev1.Endpoints // nil if there is none
	// eligible is set if some controller should mirror it, skip-mirror aside.
	eligible bool
	*memory
	mirrors
}

// Reconcile syncs the slices of one Endpoints object.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	r.running.RLock()
	defer r.running.RUnlock()
	if ctx.Err() != nil {
		return reconcile.Result{}, nil
	}
	start := r.clock.Now()
	defer func() { r.metrics.EndpointsSyncDuration.Observe(r.clock.Since(start).Seconds()) }()

	s := &subject{key: request.NamespacedName, memory: r.memories.recall(request.NamespacedName)}
	again, err := r.sync(ctx, s)
	switch {
	case err == nil:
		return reconcile.Result{RequeueAfter: again}, nil
	case errors.Is(err, errCacheBehind):
		return reconcile.Result{RequeueAfter: cacheGrace}, nil
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return controllers.Retry()
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return reconcile.Result{}, nil
	}
	if s.endpoints != nil && ctx.Err() == nil {
		r.warn(s, reasonFailed, "Will try again: %v", err)
	}
	return reconcile.Result{}, err
}

// stop empties the gauges at the end of a term of leadership.
func (r *reconciler) stop() {
	r.running.Lock()
	defer r.running.Unlock()
	r.metrics.Cache.Reset()
}

// sync returns how soon to run again if nothing happens, or 0.
func (r *reconciler) sync(ctx context.Context, s *subject) (time.Duration, error) {
	if err := r.gatherEndpoints(ctx, s); err != nil {
		return 0, err
	}
	if err := r.gatherSlices(ctx, s); err != nil {
		return 0, err
	}

	var err error
	switch {
	case s.eligible && r.isOurs(s.endpoints):
		err = r.hold(ctx, s)
	case s.eligible && !slicemirror.SkippedByUser(s.endpoints.Labels):
		return r.handBack(ctx, s)
	default:
		err = r.abandon(ctx, s)
	}
	if err != nil {
		return 0, err
	}
	return r.clearLeftovers(ctx, s)
}

func (r *reconciler) isOurs(endpoints *corev1.Endpoints) bool {
	return slicemirror.OptedIn(endpoints.Labels) || r.all && !slicemirror.SkippedByUser(endpoints.Labels)
}

func (r *reconciler) forget(s *subject) {
	r.memories.forget(s.key)
	// An object that has opted in must hear when its Service appears or loses its selector.
	if s.endpoints == nil || !slicemirror.OptedIn(s.endpoints.Labels) {
		r.services.forget(s.key)
	}
}

func (r *reconciler) gatherEndpoints(ctx context.Context, s *subject) error {
	endpoints := &corev1.Endpoints{}
	err := r.client.Get(ctx, s.key, endpoints)
	if apierrors.IsNotFound(err) && !r.all {
		// The cache cannot tell an object that is gone from one that has lost its label.
		if err = r.live.Get(ctx, s.key, endpoints); err == nil && slicemirror.OptedIn(endpoints.Labels) {
			return errCacheBehind
		}
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("get the Endpoints: %w", err)
	}
	return r.consider(ctx, s, endpoints)
}

func (r *reconciler) consider(ctx context.Context, s *subject, endpoints *corev1.Endpoints) (err error) {
	s.endpoints = endpoints
	if _, isLock := endpoints.Annotations[resourcelock.LeaderElectionRecordAnnotationKey]; !isLock {
		s.eligible, err = r.services.selectorless(ctx, s.key)
	}
	return err
}
