// Package trial runs a Katib Trial's job, reads its metrics from its pods' logs, and decides its result.
//
// The job has the Trial's name, so it cannot be created twice. It is deleted only once the Trial's result is
// stored, and that result is written only once the logs have been read to their end.
package trial

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

type reconciler struct {
	controllers.Clients
	options Options
	openLog triallogs.Opener
	jobs    *jobWatches
	runs    *runs
	written expectations.Store
	started time.Time
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	trial, key := &v1beta1.Trial{}, request.NamespacedName
	if err := r.Client.Get(ctx, key, trial); err != nil || trial.DeletionTimestamp != nil || stored.Problem(trial) != "" {
		r.runs.end(key)
		r.written.Forget(key)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	wait, err := recheck, expectations.ErrStale
	if r.written.Satisfied(key, trial) {
		wait, err = r.step(ctx, trial)
	}
	if errors.Is(err, expectations.ErrStale) || apierrors.IsConflict(err) {
		// No quick retry is needed: the event that brings the cache up to date requeues the trial.
		wait, err = recheck, nil
	}
	return controllers.Result(wait, err)
}

// step gathers, decides, acts and records. It writes the status last, and at most once.
func (r *reconciler) step(ctx context.Context, trial *v1beta1.Trial) (wait time.Duration, err error) {
	in, run := r.gather(ctx, trial)
	p := decide(in)
	if p.linesWanted != nil {
		in.lastLines = new(r.lastLines(ctx, trial, *p.linesWanted))
		p = decide(in)
	}
	if in.failure = r.act(ctx, p, run); in.failure != nil {
		p = decide(in)
	}
	if errors.Is(p.err, expectations.ErrStale) {
		return 0, p.err
	}
	if err := r.record(ctx, trial, p); err != nil {
		return 0, err
	}
	if run != nil {
		run.remember(p, r.Clock.Now())
	}
	return p.wait, p.err
}

// record writes the status, and only then its Events.
func (r *reconciler) record(ctx context.Context, trial *v1beta1.Trial, p *plan) error {
	if !p.write {
		return nil
	}
	trial.Status = p.trial.Status
	trial.Status.LastReconcileTime = new(metav1.NewTime(p.now))
	if err := r.Client.Status().Update(ctx, trial); err != nil {
		return expectations.StaleIfChanged(fmt.Errorf("write the status: %w", err))
	}
	r.written.Wrote(client.ObjectKeyFromObject(trial), trial)
	r.RecordEvents(trial, p.events...)
	return nil
}
