// Package sparkpod says how the pods of Spark are doing, and why, and whether a namespace has room for more.
package sparkpod

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/spark/sparksubmit"
)

// State is that of the container that runs Spark.
func State(pod *corev1.Pod) corev1.ContainerState {
	name := sparksubmit.Container(pod)
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == name {
			return status.State
		}
	}
	return corev1.ContainerState{}
}

// Phase is the phase that the pod would have without sidecars, which may outlive Spark, fail, or never start.
func Phase(pod *corev1.Pod) corev1.PodPhase {
	state, phase := State(pod), cmp.Or(pod.Status.Phase, corev1.PodPending)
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

// WhyPending names what keeps a pod from starting, and is empty while it starts in the usual way.
func WhyPending(pod *corev1.Pod) string {
	if i := slices.IndexFunc(pod.Status.Conditions, unscheduled); i >= 0 {
		return Explain("the pod is not scheduled", pod.Status.Conditions[i].Reason, pod.Status.Conditions[i].Message)
	}
	if name, waiting := kube.StuckContainer(pod); waiting != nil {
		return Explain("container "+name+" cannot start", waiting.Reason, waiting.Message)
	}
	return ""
}

// Initializing reports whether an init container is running, which may take as long as it needs.
func Initializing(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.InitContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
}

// Exit returns the container whose exit ended the pod, which is Spark's or an init container, or nil.
func Exit(pod *corev1.Pod) (container string, exit *corev1.ContainerStateTerminated) {
	if exit := State(pod).Terminated; exit != nil {
		return sparksubmit.Container(pod), exit
	}
	for _, status := range pod.Status.InitContainerStatuses {
		if exit := status.State.Terminated; exit != nil && exit.ExitCode != 0 {
			return status.Name, exit
		}
	}
	return "", nil
}

// Disruption returns why the cluster stopped the pod, if it did.
func Disruption(pod *corev1.Pod) (reason, message string) {
	if i := slices.IndexFunc(pod.Status.Conditions, disrupted); i >= 0 && pod.Status.Reason+pod.Status.Message == "" {
		return pod.Status.Conditions[i].Reason, pod.Status.Conditions[i].Message
	}
	return pod.Status.Reason, pod.Status.Message
}

// WhyFailed completes a sentence that starts with the pod's role.
func WhyFailed(pod *corev1.Pod) string {
	name, exit := Exit(pod)
	if exit == nil {
		return Explain("pod failed", Explain(Disruption(pod)))
	}
	container := "container"
	if State(pod).Terminated == nil {
		container = "init container " + name
	}
	// Alerts that were written for the Spark operator match these words.
	return Explain(fmt.Sprintf("%s failed with ExitCode: %d, Reason: %s", container, exit.ExitCode, exit.Reason), exit.Message, Explain(Disruption(pod)))
}

// WithCause adds to the message of a failure the cause that the log gave, which may be "".
func WithCause(message, cause string) string {
	// This leaves room for the cause after a long termination message.
	const maxExit = 400
	if cause == "" {
		return message
	}
	return Explain(message[:min(len(message), maxExit)], cause)
}

// StartDeadline returns when a pending pod has had long enough to start, or zero while no limit applies. why is what holds it up.
// The time starts when a node takes the pod, as until then it is in a queue.
func StartDeadline(pod *corev1.Pod, why string, timeout time.Duration) time.Time {
	if pod.Status.StartTime == nil || timeout == 0 || why == "" && Initializing(pod) {
		return time.Time{}
	}
	return pod.Status.StartTime.Add(timeout)
}

// WhyNotStarted is like WhyFailed, for a pod that has passed its StartDeadline.
func WhyNotStarted(why string, timeout time.Duration) string {
	return fmt.Sprintf("did not start within %s: %s", timeout, cmp.Or(why, "its container was not created; the pod's Events name any volume that did not mount"))
}

// Dismissed reports whether an executor exited because it was deleted, which is how a driver scales down.
func Dismissed(pod *corev1.Pod) bool {
	const sigkill, sigterm = 128 + 9, 128 + 15
	exit := State(pod).Terminated
	return !pod.DeletionTimestamp.IsZero() && !slices.ContainsFunc(pod.Status.Conditions, disrupted) &&
		(exit == nil || exit.ExitCode == sigterm || exit.ExitCode == sigkill && exit.Reason != "OOMKilled")
}

func unscheduled(condition corev1.PodCondition) bool {
	return condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse
}

func disrupted(condition corev1.PodCondition) bool {
	return condition.Type == corev1.DisruptionTarget && condition.Status == corev1.ConditionTrue
}

// Explain joins the parts that are not empty.
func Explain(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
