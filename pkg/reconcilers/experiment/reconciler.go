// Package experiment turns Katib Experiments into Trials and sums up how they went.
//
// An experiment's Trials are its state. Each has an index, its name follows from that index, and they are
// created in order. So a reconciler that was killed, or whose cache lags, can at worst try to create a Trial
// that exists, and the API server's refusal stops it before it uses any of the budget.
package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Reconciler runs Experiments. Add makes one.
type Reconciler struct {
	clients  controllers.Clients
	options  Options
	searches *searches
	// refreshed holds, by the UID of a running experiment, when its Suggestion may be written again.
	refreshed *utilcache.Expiring
	started   time.Time
}

func (r *Reconciler) reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	exp := &v1beta1.Experiment{}
	err := r.clients.Client.Get(ctx, request.NamespacedName, exp)
	if err == nil && stored.IsTrimmed(exp) {
		exp = &v1beta1.Experiment{}
		err = r.clients.Live.Get(ctx, request.NamespacedName, exp)
	}
	if err != nil || exp.DeletionTimestamp != nil || stored.Problem(exp) != "" {
		r.searches.forget(request.NamespacedName)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	wait, err := r.step(ctx, exp)
	if exp.IsCompleted() {
		r.searches.forget(request.NamespacedName)
	}
	if apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		err = expectations.ErrStale
	}
	return controllers.Result(wait, err)
}

// step gathers, decides, acts and records. All that it writes before the status can be written again.
func (r *Reconciler) step(ctx context.Context, exp *v1beta1.Experiment) (wait time.Duration, err error) {
	in, err := r.gather(ctx, exp)
	if err != nil {
		return 0, err
	}
	p := r.decideAndAct(ctx, in)
	if errors.Is(p.err, expectations.ErrStale) {
		return 0, p.err
	}
	if err := r.record(ctx, exp, p); err != nil {
		return 0, err
	}
	due, err := r.refreshSuggestion(ctx, p)
	return controllers.Sooner(p.wait, due), cmp.Or(p.err, err)
}

// decideAndAct returns a plan that has been carried out. A search is expensive, so it is run only if a first decision asks for one.
func (r *Reconciler) decideAndAct(ctx context.Context, in input) *plan {
	p := decide(in)
	if p.pointsWanted > 0 {
		in.found, in.failure = r.findPoints(ctx, in, p.pointsWanted)
		p = decide(in)
	}
	if in.trials, in.failure = r.act(ctx, in, p); in.failure != nil {
		p = decide(in)
	}
	return p
}

// record writes the status, and only then its Events.
func (r *Reconciler) record(ctx context.Context, exp *v1beta1.Experiment, p *plan) error {
	if equality.Semantic.DeepEqual(exp.Status, p.exp.Status) {
		return nil
	}
	exp.Status = p.exp.Status
	exp.Status.LastReconcileTime = new(metav1.NewTime(p.now))
	if err := r.clients.Client.Status().Update(ctx, exp); err != nil {
		return fmt.Errorf("write the status: %w", err)
	}
	r.clients.RecordEvents(exp, p.events...)
	return nil
}

// ReconcileExperiment reconciles an Experiment once: it evaluates the trials so far, creates or deletes
// trials as the budgets ask, and writes the status and the Suggestion.
func (r *Reconciler) ReconcileExperiment(ctx context.Context, exp *v1beta1.Experiment) error {
	if exp.DeletionTimestamp != nil {
		return nil
	}
	_, err := r.step(ctx, exp)
	return err
}

// ReconcileTrials creates or deletes Trials until as many are active as the budgets allow. It takes the
// experiment's trials in the order they were suggested and returns them as they then are, even with an error.
func (r *Reconciler) ReconcileTrials(ctx context.Context, exp *v1beta1.Experiment, trials []*v1beta1.Trial) ([]*v1beta1.Trial, error) {
	p := r.decideAndAct(ctx, input{exp: exp, trials: trials, now: r.clients.Clock.Now()})
	return p.trials, p.failure
}

// ReconcileSuggestions returns up to addCount assignments to follow trials. It returns none while the algorithm
// waits for running trials, and an error rather than wait for a slow search, whose end requeues the experiment.
func (r *Reconciler) ReconcileSuggestions(ctx context.Context, exp *v1beta1.Experiment, trials []*v1beta1.Trial, addCount int) ([]v1beta1.TrialAssignment, error) {
	in := input{exp: exp, trials: trials, found: &found{}}
	if err := r.search(ctx, in, addCount, in.found); err != nil {
		return nil, err
	}
	return in.assignments(addCount)
}
