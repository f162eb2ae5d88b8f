package mirroring

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/mirroring/slicemirror"
	"github.com/usher/usher/pkg/reconcilers/mirroring/metrics"
)

type reconciler struct {
	// Reads of Client share memory with the cache: never change what they return.
	controllers.Clients
	all      bool
	size     int
	services services
	metrics  *metrics.Metrics

	// expected has Usher's slices as they were last read or written.
	expected expectations.Store
	// states holds a *syncState for each key.
	states sync.Map
	// running is read-locked by each sync, so that stop can wait for them.
	running sync.RWMutex
}

// input is what one sync has gathered.
type input struct {
	key       types.NamespacedName
	endpoints *corev1.Endpoints // nil if there is none
	// eligible is set if some controller should mirror it, apart from the skip-mirror label.
	eligible bool
	*syncState
	mirrors
}

// Reconcile syncs the slices of one Endpoints object.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	r.running.RLock()
	defer r.running.RUnlock()
	if ctx.Err() != nil {
		return reconcile.Result{}, nil
	}
	start := r.Clock.Now()
	defer func() { r.metrics.EndpointsSyncDuration.Observe(r.Clock.Since(start).Seconds()) }()

	in := &input{key: request.NamespacedName, syncState: r.stateOf(request.NamespacedName)}
	again, err := r.sync(ctx, in)
	switch {
	case errors.Is(err, expectations.ErrStale):
		again, err = cacheGrace, nil
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		err = expectations.ErrStale
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		again, err = 0, nil
	case err != nil && in.endpoints != nil && ctx.Err() == nil:
		r.warn(in, reasonFailed, "Will try again: %v", err)
	}
	return controllers.Result(again, err)
}

// stop empties the gauges at the end of a term of leadership.
func (r *reconciler) stop() {
	r.running.Lock()
	defer r.running.Unlock()
	r.metrics.Cache.Reset()
}

// sync returns how soon to run again if nothing happens, or 0.
func (r *reconciler) sync(ctx context.Context, in *input) (time.Duration, error) {
	if err := r.gatherEndpoints(ctx, in); err != nil {
		return 0, err
	}
	if err := r.gatherSlices(ctx, in); err != nil {
		return 0, err
	}

	var err error
	switch {
	case in.eligible && r.isOurs(in.endpoints):
		err = r.hold(ctx, in)
	case in.eligible && !slicemirror.SkippedByUser(in.endpoints.Labels):
		return r.handBack(ctx, in)
	default:
		err = r.abandon(ctx, in)
	}
	if err != nil {
		return 0, err
	}
	return r.clearLeftovers(ctx, in)
}

func (r *reconciler) isOurs(endpoints *corev1.Endpoints) bool {
	return slicemirror.OptedIn(endpoints.Labels) || r.all && !slicemirror.SkippedByUser(endpoints.Labels)
}

func (r *reconciler) forget(in *input) {
	r.states.Delete(in.key)
	r.expected.Forget(in.key)
	// An object that has opted in must be synced when its Service appears or loses its selector.
	if in.endpoints == nil || !slicemirror.OptedIn(in.endpoints.Labels) {
		r.services.forget(in.key)
	}
}

func (r *reconciler) gatherEndpoints(ctx context.Context, in *input) error {
	endpoints := &corev1.Endpoints{}
	err := r.Client.Get(ctx, in.key, endpoints)
	if apierrors.IsNotFound(err) && !r.all {
		// The cache cannot tell an object that is gone from one that has lost its label.
		if err = r.Live.Get(ctx, in.key, endpoints); err == nil && slicemirror.OptedIn(endpoints.Labels) {
			return expectations.ErrStale
		}
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("get the Endpoints: %w", err)
	}
	return r.consider(ctx, in, endpoints)
}

func (r *reconciler) consider(ctx context.Context, in *input, endpoints *corev1.Endpoints) (err error) {
	in.endpoints = endpoints
	if _, isLock := endpoints.Annotations[resourcelock.LeaderElectionRecordAnnotationKey]; !isLock {
		in.eligible, err = r.services.selectorless(ctx, in.key)
	}
	return err
}

// syncState is what one sync of an Endpoints object leaves for the next. If it is lost, more is read, and the result is the same.
// The queue gives a key to one worker at a time, so it needs no lock.
type syncState struct {
	wroteAt time.Time
	// unsure is set by a write that failed, since it may still have been stored.
	unsure bool
	// settled has the versions of the Endpoints that Usher's slices are known to be right for.
	settled []string

	handover *handover // nil unless a hand-back is under way

	// cleared has the built-in controller's slices that were deleted at clearedAt.
	cleared         sets.Set[types.UID]
	clearedAt       time.Time
	warnedOfBuiltIn bool
}

func versionsOf(slices []discoveryv1.EndpointSlice) expectations.Versions {
	versions := make(expectations.Versions, len(slices))
	for i := range slices {
		versions[slices[i].Name] = slices[i].ResourceVersion
	}
	return versions
}

func (r *reconciler) stateOf(key types.NamespacedName) *syncState {
	state, _ := r.states.LoadOrStore(key, &syncState{})
	return state.(*syncState)
}
