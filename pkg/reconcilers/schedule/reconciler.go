// Package schedule starts a SparkApplication at each tick of a ScheduledSparkApplication.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/internal/spark/defaults"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

type reconciler struct {
	Options
	controllers.Clients
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	schedule, p, err := r.plan(ctx, r.Client, request.NamespacedName, func(schedule client.Object) client.ListOption {
		return client.MatchingFields{ownersIndex: string(schedule.GetUID())}
	})
	// A cache may show a tick that has fired, or miss the run that forbids this one.
	if err == nil && (p.ticked || len(p.expired) > 0) {
		schedule, p, err = r.plan(ctx, r.Live, request.NamespacedName, func(schedule client.Object) client.ListOption {
			return client.MatchingLabels{v1beta2.LabelScheduledAppName: schedule.GetName()}
		})
	}
	if err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	return controllers.Result(p.wait, r.write(ctx, schedule, p))
}

func (r *reconciler) plan(ctx context.Context, reader client.Reader, key types.NamespacedName, runsOf func(client.Object) client.ListOption) (*v1beta2.ScheduledSparkApplication, plan, error) {
	schedule := &v1beta2.ScheduledSparkApplication{}
	if err := reader.Get(ctx, key, schedule); err != nil {
		return nil, plan{}, err
	}
	if !schedule.DeletionTimestamp.IsZero() || stored.Problem(schedule) != "" {
		return schedule, plan{counted: outcome{status: schedule.Status}, outcome: outcome{status: schedule.Status}}, nil
	}
	var listed v1beta2.SparkApplicationList
	if err := reader.List(ctx, &listed, client.InNamespace(key.Namespace), runsOf(schedule), client.UnsafeDisableDeepCopy); err != nil {
		return nil, plan{}, fmt.Errorf("listing runs: %w", err)
	}
	var runs []*v1beta2.SparkApplication
	for i := range listed.Items {
		if slices.Contains(ownerUIDs(&listed.Items[i]), string(schedule.UID)) {
			runs = append(runs, &listed.Items[i])
		}
	}
	// It may have been stored without Usher's webhook, and so without its defaults.
	v1beta2.SetScheduledSparkApplicationDefaults(schedule)
	invalid := r.checkMetadata(schedule)
	if invalid == nil && sparksubmit.RunsHere(&schedule.Spec.Template) {
		switch base, err := (defaults.Provider{Cluster: r.Defaults, Reader: r.Live}).For(ctx, key.Namespace); {
		case errors.As(err, new(defaults.InvalidError)):
			// The run is created, and says what is wrong with them.
		case err != nil:
			return nil, plan{}, err
		default:
			invalid = checkRun(sparksubmit.Merge(newRun(schedule, r.Clock.Now()), base, nil))
		}
	}
	return schedule, decide(schedule, runs, invalid, r.Clock.Now()), nil
}

// checkMetadata returns why no run could be created.
func (r *reconciler) checkMetadata(schedule *v1beta2.ScheduledSparkApplication) error {
	if err := sparksubmit.CheckNamespace(schedule.Namespace, r.OwnNamespace); err != nil {
		return err
	}
	run := newRun(schedule, r.Clock.Now())
	if len(run.Name) > validation.LabelValueMaxLength {
		return field.Invalid(field.NewPath("metadata", "name"), schedule.Name,
			fmt.Sprintf("gives runs names such as %s, which are too long for a label: shorten it", run.Name))
	}
	return nil
}

// checkRun returns why a run could not be submitted. It leaves out the other rules of admission, which a schedule may be older than.
func checkRun(run *v1beta2.SparkApplication) error {
	found := sparksubmit.Check(run, field.NewPath("spec", "template"))
	return fielderrors.Join(append(found.Errors, found.Unsupported...))
}

func (r *reconciler) write(ctx context.Context, schedule *v1beta2.ScheduledSparkApplication, p plan) error {
	if err := r.record(ctx, schedule, p.counted); err != nil {
		return err
	}
	for _, run := range slices.Concat(p.replaced, p.expired) {
		// A run that has changed since we looked may have finished, or been edited so that it runs again.
		if err := r.DeleteUnchanged(ctx, run); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting the run %s: %w", run.Name, err)
		}
	}
	if p.start != nil {
		if err := r.Client.Create(ctx, p.start); err != nil {
			return r.reportLate(ctx, schedule, fmt.Errorf("creating the run %s: %w", p.start.Name, err))
		}
		r.Events.Eventf(schedule, p.start, corev1.EventTypeNormal, "RunStarted", "Schedule", "Started %s", p.start.Name)
	}
	return r.record(ctx, schedule, p.outcome)
}

func (r *reconciler) record(ctx context.Context, schedule *v1beta2.ScheduledSparkApplication, o outcome) error {
	if equality.Semantic.DeepEqual(schedule.Status, o.status) {
		return nil
	}
	schedule.Status = *o.status.DeepCopy()
	if err := r.Client.Status().Update(ctx, schedule); err != nil {
		return client.IgnoreNotFound(err)
	}
	r.RecordEvents(schedule, o.events...)
	return nil
}

// reportLate says why a run could not be created. The tick stays due, so the run is late and not lost.
func (r *reconciler) reportLate(ctx context.Context, schedule *v1beta2.ScheduledSparkApplication, cause error) error {
	r.Events.Eventf(schedule, nil, corev1.EventTypeWarning, "RunDelayed", "Schedule", "%s", eventnote.Truncate(cause.Error()))
	if schedule.Status.Reason != cause.Error() {
		schedule.Status.Reason = cause.Error()
		if err := r.Client.Status().Update(ctx, schedule); err != nil {
			return fmt.Errorf("%w; saying so in the status: %w", cause, err)
		}
	}
	return cause
}
