package dbmanager

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// maxAttempts bounds the pods, and restarts of them, whose reports a trial holds.
const maxAttempts = 64

// attemptsOf returns the attempts whose reports the trial holds.
func attemptsOf(trial *v1beta1.Trial) []v1beta1.LogCheckpoint {
	return cmp.Or(trial.Status.Collection, &v1beta1.MetricsCollection{}).Logs
}

// attemptOf returns the attempt from which a pod is reporting now.
func attemptOf(trial *v1beta1.Trial, pod *corev1.Pod) v1beta1.LogCheckpoint {
	primary, _ := triallogs.ContainerOf(pod, trial.Spec.PrimaryContainerName)
	if primary.Crashed && pod.Spec.RestartPolicy != corev1.RestartPolicyNever && trialspec.ReportingContainer(trial) == primary.Name {
		// It has been started again, and the kubelet has not said so yet.
		primary.Restarts++
	}
	return v1beta1.LogCheckpoint{Pod: pod.Name, PodUID: pod.UID, Restart: primary.Restarts, Secondary: !trialspec.IsPrimaryPod(trial, pod.Labels)}
}

// allFailed reports whether the trial holds reports, and each attempt that made them has failed or been replaced.
// Reports cannot be told apart once they are summed up, so they stay for as long as one of those attempts is sound.
// mayBeMissing says whether an attempt is sound although its pod is not among pods.
func allFailed(trial *v1beta1.Trial, pods []*corev1.Pod, mayBeMissing func(v1beta1.LogCheckpoint) bool) bool {
	attempts := attemptsOf(trial)
	return len(attempts) > 0 && !slices.ContainsFunc(attempts, func(attempt v1beta1.LogCheckpoint) bool {
		i := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return pod.UID == attempt.PodUID })
		if i < 0 {
			return mayBeMissing(attempt)
		}
		primary, _ := triallogs.ContainerOf(pods[i], trial.Spec.PrimaryContainerName)
		return pods[i].Status.Phase != corev1.PodFailed && (primary.Restarts < attempt.Restart || (primary.Restarts == attempt.Restart && !primary.Crashed))
	})
}
