package triallogs

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// State says whether more can come from a container.
type State int

// The states of a container, in the order of its life.
const (
	// Running may write at any moment.
	Running State = iota
	// Stopped has exited, and may be restarted.
	Stopped
	// Ended will write nothing more that counts.
	Ended
	// gone has lost its log along with its pod.
	gone
)

// Container is a container that has a log.
type Container struct {
	Pod    string
	PodUID types.UID
	Name   string
	// Restarts is different for each attempt in the pod.
	Restarts int32
	// Started is when its latest run began.
	Started time.Time
	State   State
	// Crashed is set if the primary container's latest run failed, and Unfinished also if the pod failed for another reason.
	Crashed, Unfinished bool
	// Since is set for a sidecar whose log begins with the reports of an earlier attempt. Lines before it do not count.
	Since time.Time
}

// ContainerOf returns the named container or sidecar of a pod, unless it has not yet run.
func ContainerOf(pod *corev1.Pod, name string) (Container, bool) {
	statuses := slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses)
	i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == name })
	if i < 0 {
		return Container{}, false
	}
	status := statuses[i]
	container := Container{Pod: pod.Name, PodUID: pod.UID, Name: name, Restarts: status.RestartCount, State: Stopped}
	switch {
	case status.State.Running != nil:
		container.State, container.Started = Running, status.State.Running.StartedAt.UTC()
	case status.State.Terminated != nil:
		container.Started, container.Crashed = status.State.Terminated.StartedAt.UTC(), status.State.Terminated.ExitCode != 0
	case status.LastTerminationState.Terminated != nil:
		// While it waits to be restarted, the kubelet serves the last run as the current one.
		last := status.LastTerminationState.Terminated
		container.Started, container.Crashed = last.StartedAt.UTC(), last.ExitCode != 0
	default:
		return Container{}, false
	}
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		container.State = Ended
	}
	container.Unfinished = container.Crashed || pod.Status.Phase == corev1.PodFailed
	return container, true
}

// containersOf returns the containers that report the trial's metrics and have a log.
func containersOf(trial *v1beta1.Trial, pods []*corev1.Pod) (containers []Container) {
	for _, pod := range trialspec.PrimaryPods(trial, pods) {
		container, ok := ContainerOf(pod, trialspec.ReportingContainer(trial))
		if !ok {
			continue
		}
		if container.Name != trial.Spec.PrimaryContainerName {
			// A sidecar's log goes on through the restarts of the primary container, and its own exit says nothing about the trial.
			primary, _ := ContainerOf(pod, trial.Spec.PrimaryContainerName)
			container.Crashed, container.Unfinished = primary.Crashed, primary.Crashed || pod.Status.Phase == corev1.PodFailed
			if container.Restarts += primary.Restarts; primary.Restarts > 0 {
				container.Since = primary.Started
			}
		}
		containers = append(containers, container)
	}
	return containers
}

// counted returns the containers whose reports count, oldest first: those that have not failed or, if all have, the newest.
func counted(containers []Container) []Container {
	containers = slices.SortedStableFunc(slices.Values(containers), func(a, b Container) int { return a.Started.Compare(b.Started) })
	if !slices.ContainsFunc(containers, func(c Container) bool { return !c.Unfinished }) {
		return containers[max(0, len(containers)-1):]
	}
	return slices.DeleteFunc(containers, func(c Container) bool { return c.Unfinished })
}
