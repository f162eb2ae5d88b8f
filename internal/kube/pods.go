package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Ended reports whether a pod in this phase will never run again.
func Ended(phase corev1.PodPhase) bool {
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}

// StuckContainer returns the first container that waits for a reason which is not part of a normal start, or nil.
func StuckContainer(pod *corev1.Pod) (name string, waiting *corev1.ContainerStateWaiting) {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if w := status.State.Waiting; w != nil && !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, w.Reason) {
			return status.Name, w
		}
	}
	return "", nil
}
