// Package sparkapp takes a SparkApplication through its life cycle, from submission to deletion.
package sparkapp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// errStale ends a pass that began from an application which has changed since.
var errStale = errors.New("the application has changed")

// Options are the choices of whoever runs Usher.
type Options struct {
	// OwnNamespace is Usher's, where an application fails without a driver.
	OwnNamespace string
	// StartTimeout is how long a driver may be stuck before its attempt fails. Zero is for ever.
	StartTimeout time.Duration
	Addons       sparkaddons.Options
	Metrics      *Metrics
}

type reconciler struct {
	Options
	// client reads applications and pods from the cache, and live reads anything from the API server.
	client   client.Client
	live     client.Reader
	recorder events.EventRecorder
	clock    clock.PassiveClock
	// written holds, by key, the resource version of each status that the cache has yet to show.
	written sync.Map
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	wait, err := r.pass(ctx, request.NamespacedName)
	if errors.Is(err, errStale) {
		return controllers.Retry()
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: wait}, nil
}

// pass makes one step. The status is its last write, and all before it can be done again.
func (r *reconciler) pass(ctx context.Context, key types.NamespacedName) (wait time.Duration, err error) {
	app := &v1beta2.SparkApplication{}
	if err := r.client.Get(ctx, key, app); err != nil {
		r.written.Delete(key)
		return 0, client.IgnoreNotFound(err)
	}
	if r.behind(key, app) || !ours(app) || !app.DeletionTimestamp.IsZero() || stored.Problem(app) != "" {
		return 0, nil
	}
	seen, err := r.gather(ctx, app)
	if err != nil {
		return 0, err
	}
	p := decide(seen)
	err = r.act(ctx, p)
	if errors.Is(err, errStale) {
		return 0, err
	}
	if err != nil {
		p.hold(err)
	}
	if failed := r.record(ctx, p); failed != nil {
		return 0, failed
	}
	// The queue backs off for an error, but not for an obstacle, which hold has planned for.
	if _, known := errors.AsType[obstacle](err); known {
		err = nil
	}
	return p.wait, err
}

func ours(app *v1beta2.SparkApplication) bool {
	return ptr.Deref(app.Spec.ManagedBy, v1beta2.ManagedByOperator) == v1beta2.ManagedByOperator
}

// behind reports whether the cache has yet to show our last write. Acting now would repeat that step.
func (r *reconciler) behind(key types.NamespacedName, app *v1beta2.SparkApplication) bool {
	if version, found := r.written.Load(key); found {
		if order, err := resourceversion.CompareResourceVersion(app.ResourceVersion, version.(string)); err == nil && order < 0 {
			return true
		}
		r.written.Delete(key)
	}
	return false
}

func (r *reconciler) act(ctx context.Context, p *plan) error {
	switch p.action {
	case submit:
		return r.submit(ctx, p)
	case stop:
		_, err := r.sweep(ctx, p.app, "")
		return err
	case stopAndWait:
		return r.sweepAndWait(ctx, p.app, "")
	case release:
		return r.release(ctx, p.app)
	case expire:
		// An edit may have brought it back to life.
		exactly := client.Preconditions{UID: &p.app.UID, ResourceVersion: &p.app.ResourceVersion}
		return staleIfChanged(r.client.Delete(ctx, p.app, exactly, client.PropagationPolicy(metav1.DeletePropagationBackground)))
	default:
		return nil
	}
}

// record writes the status, and only then tells of it.
func (r *reconciler) record(ctx context.Context, p *plan) error {
	if p.action == expire || equality.Semantic.DeepEqual(p.app.Status, p.status) {
		return nil
	}
	app, first := p.app, p.app.Status.AppState.State == v1beta2.NewState
	app.Status = p.status
	if err := r.client.Status().Update(ctx, app); err != nil {
		return staleIfChanged(fmt.Errorf("writing the status: %w", err))
	}
	r.written.Store(client.ObjectKeyFromObject(app), app.ResourceVersion)
	if first {
		r.announce(app, normal(applicationAdded, "Added"), p.now)
	}
	for _, e := range p.events {
		r.announce(app, e, p.now)
	}
	return nil
}

func staleIfChanged(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return errStale
	}
	return err
}
