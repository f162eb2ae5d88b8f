package trial

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// flushGrace is how long a job that has ended waits for the File collector to copy the last lines and exit.
const flushGrace = 30 * time.Second

// podsOf returns, by name, the job's own pods and the primary pods further below it.
func (r *reconciler) podsOf(ctx context.Context, trial *v1beta1.Trial, run *run, job metav1.Object) ([]*corev1.Pod, error) {
	var list corev1.PodList
	var err error
	if run.verdict == nil {
		err = r.client.List(ctx, &list, client.InNamespace(trial.Namespace), client.MatchingFields{podIndex: trial.Name})
	} else {
		// The cache may have heard of the job's end before it hears of a pod.
		err = r.live.List(ctx, &list, client.InNamespace(trial.Namespace), client.MatchingLabels{v1beta1.LabelTrialName: trial.Name})
	}
	if err != nil {
		return nil, fmt.Errorf("list the job's pods: %w", err)
	}
	var pods []*corev1.Pod
	for i := range list.Items {
		pod := &list.Items[i]
		owned := controlledBy(pod, job.GetUID())
		if !owned && trialspec.IsPrimaryPod(trial, pod.Labels) {
			if owned, err = r.descends(ctx, run, pod, job); err != nil {
				return nil, err
			}
		}
		if owned {
			pods = append(pods, pod)
		}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	return pods, nil
}

// descends reports whether job is among a pod's owners. Anyone can copy a label, and the pod's log is about to be read.
func (r *reconciler) descends(ctx context.Context, run *run, pod *corev1.Pod, job metav1.Object) (bool, error) {
	if owned, known := run.owned[pod.UID]; known {
		return owned, nil
	}
	owner, err := kube.FindOwner(ctx, r.live, pod.Namespace, pod, func(ref *metav1.OwnerReference) bool { return ref.UID == job.GetUID() })
	if err != nil {
		return false, fmt.Errorf("pod %s: %w", pod.Name, err)
	}
	run.owned[pod.UID] = owner != nil
	return owner != nil, nil
}

// logContainers returns the containers that report the trial's metrics and have a log.
func logContainers(trial *v1beta1.Trial, pods []*corev1.Pod) []triallogs.Container {
	var containers []triallogs.Container
	for _, pod := range pods {
		if container, ok := triallogs.ContainerOf(pod, trialspec.LogContainer(trial)); ok && trialspec.IsPrimaryPod(trial, pod.Labels) {
			containers = append(containers, container)
		}
	}
	return containers
}

// collectorIsFlushing reports whether a File collector has outlived its primary container.
// Some controllers end a job on that container's exit, and do not wait for the pod's.
func collectorIsFlushing(trial *v1beta1.Trial, pods []*corev1.Pod) bool {
	return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
		primary, ran := triallogs.ContainerOf(pod, trial.Spec.PrimaryContainerName)
		collector, collects := triallogs.ContainerOf(pod, trialspec.LogContainer(trial))
		return ran && collects && primary.State != triallogs.Running && collector.State == triallogs.Running
	})
}
