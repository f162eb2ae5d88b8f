// Package setup puts together what the leader runs for experiments: the two reconcilers,
// their cache, their metrics, and the removal of Katib's finalizers.
package setup

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/reconcilers/experiment"
	"github.com/usher/usher/pkg/reconcilers/trial"
)

// Needs are the kinds that the controllers cannot start without.
var Needs = []schema.GroupVersionKind{
	v1beta1.GroupVersion.WithKind("Experiment"),
	v1beta1.GroupVersion.WithKind("Suggestion"),
	v1beta1.GroupVersion.WithKind("Trial"),
}

// New registers the metrics, and returns a function that adds the controllers to a manager whose cache has CacheOptions.
// It sets the options that are metrics, and those that experiments share with trials.
func New(options trial.Options, search experiment.Options, registerer prometheus.Registerer) func(manager.Manager) error {
	metrics := promauto.With(registerer)
	options.LogStreams = metrics.NewGauge(prometheus.GaugeOpts{
		Name: "usher_trial_log_streams", Help: "Trial logs being followed.",
	})
	search.OwnNamespace, search.Kinds, search.DBManager = options.OwnNamespace, options.Kinds, options.DBManager
	search.SearchSeconds = metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "usher_search_duration_seconds", Help: "Time taken to choose an experiment's next trials, waiting for a turn included.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
	})
	experiments := newStateMetrics(metrics, "experiment", v1beta1.ExperimentCreated, v1beta1.ExperimentSucceeded, v1beta1.ExperimentFailed)
	trials := newStateMetrics(metrics, "trial", v1beta1.TrialCreated, v1beta1.TrialSucceeded, v1beta1.TrialFailed, v1beta1.TrialMetricsUnavailable)
	return func(mgr manager.Manager) error {
		return errors.Join(
			experiment.Add(mgr, search),
			trial.Add(mgr, options),
			experiments.watch(mgr, &v1beta1.Experiment{}),
			trials.watch(mgr, &v1beta1.Trial{}),
			removeFinalizer(mgr, "experiment-finalizer", &v1beta1.Experiment{}, v1beta1.KatibExperimentFinalizer),
			removeFinalizer(mgr, "trial-finalizer", &v1beta1.Trial{}, v1beta1.KatibTrialFinalizer),
		)
	}
}

// removeFinalizer takes a kind's objects over from Katib, whose finalizer would otherwise block deletion for ever.
func removeFinalizer(mgr manager.Manager, name string, kind client.Object, finalizer string) error {
	remove := func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		object := kind.DeepCopyObject().(client.Object)
		err := mgr.GetClient().Get(ctx, request.NamespacedName, object)
		patch := client.MergeFromWithOptions(object.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
		if err == nil && controllerutil.RemoveFinalizer(object, finalizer) {
			err = mgr.GetClient().Patch(ctx, object, patch)
		}
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	hasFinalizer := predicate.NewPredicateFuncs(func(object client.Object) bool { return controllerutil.ContainsFinalizer(object, finalizer) })
	return builder.ControllerManagedBy(mgr).Named(name).For(kind, builder.WithPredicates(hasFinalizer)).Complete(reconcile.Func(remove))
}
