package sparkapp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// sparkContainer names the container that runs Spark.
func sparkContainer(pod *corev1.Pod) string {
	// The cache calls this, where a panic would end the process.
	if len(pod.Spec.Containers) == 0 {
		return ""
	}
	index := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		return c.Name == v1beta2.DriverContainerName || c.Name == v1beta2.ExecutorContainerName || c.Name == "executor"
	})
	return pod.Spec.Containers[max(0, index)].Name
}

func sparkState(pod *corev1.Pod) corev1.ContainerState {
	name := sparkContainer(pod)
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == name {
			return status.State
		}
	}
	return corev1.ContainerState{}
}

// phaseOf is the phase that the pod would have without sidecars, which may outlive Spark, fail, or never start.
func phaseOf(pod *corev1.Pod) corev1.PodPhase {
	state, phase := sparkState(pod), cmp.Or(pod.Status.Phase, corev1.PodPending)
	switch {
	case state.Terminated != nil && state.Terminated.ExitCode == 0:
		return corev1.PodSucceeded
	case state.Terminated != nil:
		return corev1.PodFailed
	case state.Running != nil && phase == corev1.PodPending:
		return corev1.PodRunning
	default:
		return phase
	}
}

// whyPending names what keeps a pod from starting, and is empty while it starts in the usual way.
func whyPending(pod *corev1.Pod) string {
	if i := slices.IndexFunc(pod.Status.Conditions, unscheduled); i >= 0 {
		return explain("the pod is not scheduled", pod.Status.Conditions[i].Reason, pod.Status.Conditions[i].Message)
	}
	if name, waiting := kube.StuckContainer(pod); waiting != nil {
		return explain("container "+name+" cannot start", waiting.Reason, waiting.Message)
	}
	return ""
}

// initializing reports whether an init container is running, which may take as long as it needs.
func initializing(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.InitContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
}

// whyFailed completes a sentence that starts with the pod's role.
func whyFailed(pod *corev1.Pod) string {
	describe := func(container string, exit *corev1.ContainerStateTerminated) string {
		// Alerts that were written for the Spark operator match these words.
		return explain(fmt.Sprintf("%s failed with ExitCode: %d, Reason: %s", container, exit.ExitCode, exit.Reason), exit.Message)
	}
	cause := explain(pod.Status.Reason, pod.Status.Message)
	if i := slices.IndexFunc(pod.Status.Conditions, disrupted); i >= 0 {
		cause = cmp.Or(cause, explain(pod.Status.Conditions[i].Reason, pod.Status.Conditions[i].Message))
	}
	for _, status := range pod.Status.InitContainerStatuses {
		if exit := status.State.Terminated; exit != nil && exit.ExitCode != 0 && sparkState(pod).Terminated == nil {
			return explain(describe("init container "+status.Name, exit), cause)
		}
	}
	if exit := sparkState(pod).Terminated; exit != nil {
		return explain(describe("container", exit), cause)
	}
	return explain("pod failed", cause)
}

func unscheduled(condition corev1.PodCondition) bool {
	return condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse
}

func disrupted(condition corev1.PodCondition) bool {
	return condition.Type == corev1.DisruptionTarget && condition.Status == corev1.ConditionTrue
}

// explain joins the parts that are not empty.
func explain(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
