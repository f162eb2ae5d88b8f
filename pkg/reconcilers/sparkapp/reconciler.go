// Package sparkapp takes a SparkApplication through its life cycle, from submission to deletion.
package sparkapp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/internal/kube/turns"
	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Options are the choices of the cluster's administrator.
type Options struct {
	// OwnNamespace is Usher's, where an application fails without a driver.
	OwnNamespace string
	// StartTimeout is how long a driver may be stuck before its attempt fails. Zero is for ever.
	StartTimeout time.Duration
	Addons       sparkaddons.Options
	Metrics      *Metrics
	// Defaults fill the gaps that an application and its namespace's defaults leave.
	Defaults *v1beta2.SparkApplicationSpec
	// HistoryURLFormat gives status.historyURL. It may hold {{$appId}}, {{$appName}} and {{$appNamespace}}.
	HistoryURLFormat string
	// ReadLogs lets the status quote the cause of a failure from the driver's log.
	ReadLogs bool
	// Admitting lets one driver of a namespace at a time look for room. Set it to take turns with another reconciler.
	Admitting *turns.Keyed[string]
}

type reconciler struct {
	Options
	controllers.Clients
	written   expectations.Store
	inspector *sparkpod.Inspector
	// retried holds the drivers whose extras were tried a moment ago.
	retried *utilcache.Expiring
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	app := &v1beta2.SparkApplication{}
	if err := r.Client.Get(ctx, key, app); err != nil {
		r.written.Forget(key)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	// Acting before the cache shows our last write would repeat that step.
	if !r.written.Satisfied(key, app) || !reconciled(app) {
		return reconcile.Result{}, nil
	}
	if stored.IsTrimmed(app) {
		if wait, rests := r.rests(ctx, app); rests {
			return controllers.Result(wait, nil)
		}
		version := app.ResourceVersion
		app = &v1beta2.SparkApplication{}
		// If it has changed, the event of that change follows.
		if err := r.Live.Get(ctx, key, app); err != nil || app.ResourceVersion != version {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
	}
	return controllers.Result(r.step(ctx, app))
}

func reconciled(app *v1beta2.SparkApplication) bool {
	return sparksubmit.RunsHere(&app.Spec) && app.DeletionTimestamp.IsZero() && stored.Problem(app) == ""
}

// step gathers, decides, acts and records. All that it writes before the status can be written again.
func (r *reconciler) step(ctx context.Context, app *v1beta2.SparkApplication) (wait time.Duration, err error) {
	in, err := r.gather(ctx, app)
	if err != nil {
		return 0, err
	}
	in.findings = r.inspect(ctx, in)
	p := decide(in)
	if err = r.act(ctx, p); errors.Is(err, expectations.ErrStale) {
		return 0, err
	} else if err != nil {
		p.hold(err)
	}
	p.summarize(r.HistoryURLFormat)
	if err := r.record(ctx, p); err != nil {
		return 0, err
	}
	// The queue backs off for an error, but not for a waitError, which hold has planned for.
	if _, known := errors.AsType[waitError](err); known {
		err = nil
	}
	return p.wait, err
}

func (r *reconciler) act(ctx context.Context, p *plan) error {
	switch p.action {
	case submit:
		return r.submit(ctx, p)
	case stop:
		_, err := r.cleanUp(ctx, p.app, "")
		return err
	case stopAndWait:
		return r.cleanUpAndWait(ctx, p.app, "")
	case release:
		return r.release(ctx, p.app)
	case complete:
		r.retryExtras(ctx, p)
		return nil
	case halt:
		return r.halt(ctx, p.input)
	case vacate:
		return r.vacate(ctx, p.input)
	case expire:
		// An edit since it was read may have started it again.
		return expectations.StaleIfChanged(r.DeleteUnchanged(ctx, p.app))
	default:
		return nil
	}
}

// record writes the status, and only then its Events.
func (r *reconciler) record(ctx context.Context, p *plan) error {
	if p.action == expire || equality.Semantic.DeepEqual(p.app.Status, p.status) {
		return nil
	}
	app, first := p.app, p.app.Status.AppState.State == v1beta2.NewState
	waiting := meta.FindStatusCondition(app.Status.Conditions, v1beta2.ConditionWaiting)
	app.Status = p.status
	if err := r.Client.Status().Update(ctx, app); err != nil {
		return expectations.StaleIfChanged(fmt.Errorf("writing the status: %w", err))
	}
	r.written.Wrote(client.ObjectKeyFromObject(app), app)
	if waiting != nil && !meta.IsStatusConditionTrue(app.Status.Conditions, v1beta2.ConditionWaiting) {
		r.Metrics.teams.waits.WithLabelValues(app.Namespace).Observe(p.now.Sub(waiting.LastTransitionTime.Time).Seconds())
	}
	if first {
		p.events = slices.Insert(p.events, 0, eventnote.Normal(applicationAdded, "Added"))
	}
	r.RecordEvents(app, p.events...)
	for _, e := range p.events {
		r.Metrics.observe(app, e.Reason, p.now)
	}
	return nil
}
