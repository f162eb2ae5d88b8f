// Package setup puts together what the leader runs for experiments: the two reconcilers,
// their cache, their metrics, and the removal of Katib's finalizers.
package setup

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/manager"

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
// It sets options.LogStreams itself.
func New(options trial.Options, registerer prometheus.Registerer) func(manager.Manager) error {
	metrics := promauto.With(registerer)
	options.LogStreams = metrics.NewGauge(prometheus.GaugeOpts{
		Name: "usher_trial_log_streams", Help: "Trial logs being followed.",
	})
	searchSeconds := metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "usher_search_duration_seconds", Help: "Time taken to choose an experiment's next trials, waiting for a turn included.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
	})
	experiments := newStateMetrics(metrics, "experiment", v1beta1.ExperimentCreated, v1beta1.ExperimentSucceeded, v1beta1.ExperimentFailed)
	trials := newStateMetrics(metrics, "trial", v1beta1.TrialCreated, v1beta1.TrialSucceeded, v1beta1.TrialFailed, v1beta1.TrialMetricsUnavailable)
	return func(mgr manager.Manager) error {
		return errors.Join(
			experiment.Add(mgr, experiment.Options{OwnNamespace: options.OwnNamespace, Kinds: options.Kinds, SearchSeconds: searchSeconds}),
			trial.Add(mgr, options),
			experiments.watch(mgr, &v1beta1.Experiment{}),
			trials.watch(mgr, &v1beta1.Trial{}),
			removeFinalizer(mgr, "experiment-finalizer", &v1beta1.Experiment{}, v1beta1.KatibExperimentFinalizer),
			removeFinalizer(mgr, "trial-finalizer", &v1beta1.Trial{}, v1beta1.KatibTrialFinalizer),
		)
	}
}
