package trial

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/usher/usher/internal/katib"
	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// sidecarGrace is how long a pod's other containers may go on once the primary one has exited.
const sidecarGrace = 10 * time.Second

// cutShort returns the first result that will end the trial before its job does, and from when it holds. It may return nil.
func (in input) cutShort() (result *jobResult, at time.Time) {
	if katib.StopRequested(in.trial) {
		return &jobResult{reason: v1beta1.StoppedReason, detail: "The annotation " + v1beta1.AnnotationStop + " has stopped the trial"}, in.now
	}
	if exit := heldUpExit(in.trial, in.pods); exit != nil && endsWithPrimary(in.trial, in.pods) && (exit.ExitCode != 0 || !awaitsCustomCollector(in.trial, in.pods)) {
		return &jobResult{failed: exit.ExitCode != 0, detail: "another container kept its pod from ending"}, exit.FinishedAt.Add(sidecarGrace)
	}
	conditions, seconds := in.trial.Status.Conditions, in.trial.Spec.ActiveDeadlineSeconds
	if seconds == nil || in.queue != "" || conditions.IsTrue(v1beta1.TrialQueued) || !conditions.IsTrue(v1beta1.TrialRunning) {
		return nil, at
	}
	// Not the job's own age, as a deleted job is created again.
	start := admittedAt(in.trial, conditions.Get(v1beta1.TrialRunning).LastTransitionTime.Time)
	detail := fmt.Sprintf("The trial has run for its activeDeadlineSeconds of %d", *seconds)
	return &jobResult{failed: true, reason: v1beta1.DeadlineExceededReason, detail: detail}, katib.Deadline(start, *seconds)
}

// heldUpExit returns the last exit of a primary container, if none will run again and yet a pod goes on, as it does with a mesh's proxy.
func heldUpExit(trial *v1beta1.Trial, pods []*corev1.Pod) (last *corev1.ContainerStateTerminated) {
	for _, pod := range trialspec.PrimaryPods(trial, pods) {
		if kube.Ended(pod.Status.Phase) {
			continue
		}
		var exit *corev1.ContainerStateTerminated
		held := false
		for _, status := range pod.Status.ContainerStatuses {
			if status.Name == trial.Spec.PrimaryContainerName {
				exit = status.State.Terminated
			}
			held = held || status.State.Running != nil
		}
		if policy := pod.Spec.RestartPolicy; exit == nil || !held || pod.DeletionTimestamp != nil ||
			policy == corev1.RestartPolicyAlways || (policy == corev1.RestartPolicyOnFailure && exit.ExitCode != 0) {
			return nil
		}
		if last == nil || (last.ExitCode == 0 && (exit.ExitCode != 0 || exit.FinishedAt.After(last.FinishedAt.Time))) {
			last = exit
		}
	}
	return last
}

// endsWithPrimary reports whether the job has nothing left to do once these pods have trained. A workflow may have more steps.
func endsWithPrimary(trial *v1beta1.Trial, pods []*corev1.Pod) bool {
	kind := trial.Spec.RunSpec.GroupVersionKind().GroupKind()
	completions, _, _ := unstructured.NestedInt64(trial.Spec.RunSpec.Object, "spec", "completions")
	// An application's own controller stops its sidecars.
	return trialspec.DefaultKinds().Allows(kind) && kind != trialspec.SparkKind && completions <= int64(len(pods))
}

// awaitsCustomCollector reports whether a container of the user's has yet to report, which it may do only after the training.
func awaitsCustomCollector(trial *v1beta1.Trial, pods []*corev1.Pod) bool {
	custom, _ := collector.CustomOf(&trial.Spec.MetricsCollector)
	return custom != nil && collectorIsFlushing(trial, pods)
}
