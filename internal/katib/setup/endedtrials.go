package setup

import (
	"reflect"
	"slices"

	"k8s.io/utils/lru"

	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// newTrialTrimmer returns a function that trims a trial that has ended. Most of what is left is the same for all trials
// of an experiment, and a cache never changes its objects, so each shares those parts with the one before.
func newTrialTrimmer() func(*v1beta1.Trial) *v1beta1.Trial {
	const experiments = 1024
	newest := lru.New(experiments)
	return func(trial *v1beta1.Trial) *v1beta1.Trial {
		if !trial.IsCompleted() {
			return trial
		}
		trial = trimTrial(trial)
		experiment := [2]string{trial.Namespace, trial.Labels[v1beta1.LabelExperimentName]}
		if sibling, found := newest.Get(experiment); found {
			shareParts(trial, sibling.(*v1beta1.Trial))
		}
		newest.Add(experiment, trial)
		return trial
	}
}

// trimTrial keeps what a search learns from, what the experiment's status says, and what is needed to delete or stop the job.
func trimTrial(trial *v1beta1.Trial) *v1beta1.Trial {
	spec, status, experiment := &trial.Spec, &trial.Status, trial.Labels[v1beta1.LabelExperimentName]
	trial.ObjectMeta = stored.TrimmedMeta(trial)
	trial.Labels = map[string]string{v1beta1.LabelExperimentName: experiment}
	if job := spec.RunSpec; job != nil {
		spec.RunSpec = &v1beta1.Manifest{}
		spec.RunSpec.SetGroupVersionKind(job.GroupVersionKind())
	}
	spec.MetricsCollector, spec.PrimaryPodLabels = v1beta1.MetricsCollectorSpec{}, nil
	status.History, status.LastLines, status.LastFailure, status.LastReconcileTime = nil, "", nil, nil
	failed := status.Conditions.IsTrue(v1beta1.TrialFailed)
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c v1beta1.Condition) bool {
		// Of a failed trial, the experiment asks whether it ever ran.
		return c.Type == v1beta1.TrialCreated || c.Type == v1beta1.TrialRunning && !failed
	})
	if saved := status.Collection; saved != nil {
		saved.Logs, saved.Gaps = nil, nil
		if len(saved.Metrics) > 0 && spec.Objective != nil && saved.Metrics[0].Name == spec.Objective.ObjectiveMetricName {
			saved.Metrics = saved.Metrics[:1]
		}
	}
	// The copy's lists have no room to spare.
	annotations, kept := trial.Annotations, trial.DeepCopy()
	kept.Annotations = annotations
	return kept
}

func shareParts(trial, sibling *v1beta1.Trial) {
	spec, other := &trial.Spec, &sibling.Spec
	share(&trial.TypeMeta, sibling.TypeMeta)
	share(&trial.OwnerReferences, sibling.OwnerReferences)
	share(&trial.Labels, sibling.Labels)
	share(&spec.Objective, other.Objective)
	share(&spec.RunSpec, other.RunSpec)
	share(&spec.SuccessCondition, other.SuccessCondition)
	share(&spec.FailureCondition, other.FailureCondition)
	for i := range min(len(spec.ParameterAssignments), len(other.ParameterAssignments)) {
		share(&spec.ParameterAssignments[i].Name, other.ParameterAssignments[i].Name)
	}
}

func share[T any](own *T, other T) {
	if reflect.DeepEqual(*own, other) {
		*own = other
	}
}
