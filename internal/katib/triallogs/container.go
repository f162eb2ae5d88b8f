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
	Pod      string
	PodUID   types.UID
	Name     string
	Restarts int32
	// Started is when its latest run began.
	Started time.Time
	State   State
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
		container.Started = status.State.Terminated.StartedAt.UTC()
	case status.LastTerminationState.Terminated != nil:
		// While it waits to be restarted, the kubelet serves the last run as the current one.
		container.Started = status.LastTerminationState.Terminated.StartedAt.UTC()
	default:
		return Container{}, false
	}
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		container.State = Ended
	}
	return container, true
}

// containersOf returns the containers that report the trial's metrics and have a log.
func containersOf(trial *v1beta1.Trial, pods []*corev1.Pod) (containers []Container) {
	for _, pod := range pods {
		if container, ok := ContainerOf(pod, trialspec.LogContainer(trial)); ok && trialspec.IsPrimaryPod(trial, pod.Labels) {
			containers = append(containers, container)
		}
	}
	return containers
}
