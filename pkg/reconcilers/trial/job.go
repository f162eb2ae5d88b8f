package trial

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// mayRun returns the stall of a trial whose job Usher will not touch.
func mayRun(trial *v1beta1.Trial, options Options) error {
	spec := &trial.Spec
	if trial.Namespace == options.OwnNamespace {
		return stall.InOwnNamespace(trial.Namespace)
	}
	if spec.RunSpec == nil {
		return stall.New(stall.Unsupported, "spec.runSpec holds no job")
	}
	if err := cmp.Or(trialspec.CheckConditionCost(spec.SuccessCondition), trialspec.CheckConditionCost(spec.FailureCondition)); err != nil {
		return stall.New(stall.Unsupported, "A success or failure condition %v", err)
	}
	if err := stall.ForCollector(&spec.MetricsCollector, options.DBManager); err != nil && !trial.IsCompleted() {
		return err
	}
	return stall.ForKind(spec.RunSpec.GroupVersionKind().GroupKind(), options.Kinds)
}

// isKatibs reports whether Katib created a trial's job. Its metrics go to Katib's database, so it is replaced with a new one.
func isKatibs(trial *v1beta1.Trial, job metav1.Object) bool {
	return trialspec.MadeByKatib(trial) && job.GetLabels()[v1beta1.LabelTrialName] == ""
}

// jobResult is how a job ended, or why its trial ends before it.
type jobResult struct {
	failed bool
	// reason is set if Usher cut the job short.
	reason string
	// detail is the reason in the job's status, or a sentence that goes with Usher's.
	detail string
}

// resultOf returns nil while neither of the trial's conditions holds. Failure is tested first.
func resultOf(trial *v1beta1.Trial, job *unstructured.Unstructured) *jobResult {
	encoded, err := job.MarshalJSON()
	if err != nil {
		return &jobResult{failed: true, detail: err.Error()}
	}
	match, failed := trialspec.ConditionHolds(encoded, trial.Spec.FailureCondition)
	if !failed {
		var succeeded bool
		if match, succeeded = trialspec.ConditionHolds(encoded, trial.Spec.SuccessCondition); !succeeded {
			return nil
		}
	}
	parts := []string{match.Get("reason").Str, match.Get("message").Str, match.Get("errorMessage").Str}
	return &jobResult{failed: failed, detail: strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")}
}

// collectorIsFlushing reports whether a collector has outlived its primary container.
// Some controllers end a job on that container's exit, and do not wait for the pod's.
func collectorIsFlushing(trial *v1beta1.Trial, pods []*corev1.Pod) bool {
	return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
		primary, ran := triallogs.ContainerOf(pod, trial.Spec.PrimaryContainerName)
		collector, collects := triallogs.ContainerOf(pod, trialspec.ReportingContainer(trial))
		return ran && collects && primary.State != triallogs.Running && collector.State == triallogs.Running
	})
}
