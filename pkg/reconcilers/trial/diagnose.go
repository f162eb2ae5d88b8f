package trial

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// How long a state that is part of every healthy run may last before it is called a stall.
const (
	schedulingTimeout = 15 * time.Second
	stallTimeout      = time.Minute
)

// diagnose returns the stall of a job that has not ended, or nil if it is making progress.
func diagnose(trial *v1beta1.Trial, job metav1.Object, pods []*corev1.Pod, now time.Time) error {
	var primaries, unfinished int
	admitted := admittedAt(trial, job.GetCreationTimestamp().Time)
	var lastExit time.Time
	for _, pod := range pods {
		if trialspec.IsPrimaryPod(trial, pod.Labels) {
			primaries++
		}
		if !kube.Ended(pod.Status.Phase) {
			unfinished++
			if err := diagnosePod(pod, now); err != nil {
				return err
			}
		} else if exit := exitTime(pod); exit.After(lastExit) {
			lastExit = exit
		}
	}
	switch held := heldUpExit(trial, pods); {
	case held != nil && now.Sub(held.FinishedAt.Time) >= stallTimeout && awaitsCustomCollector(trial, pods):
		return stall.New(stall.SidecarRunning, "The primary container has exited, but the custom collector %s has not: it must report its metrics and exit",
			trialspec.ReportingContainer(trial))
	case held != nil && now.Sub(held.FinishedAt.Time) >= stallTimeout:
		return stall.New(stall.SidecarRunning, `The primary container has exited, but another keeps its pod running. `+
			`If that is Istio's proxy, give the pod the label sidecar.istio.io/inject: "false"`)
	case primaries == 0 && now.Sub(admitted) >= stallTimeout:
		return stall.New(stall.NoPrimaryPod, "The job has no primary pod. Its events may name a quota or a policy; "+
			"otherwise check that its controller runs, primaryPodLabels, and the kind's via in experiments.trialKinds")
	case primaries > 0 && unfinished == 0 && now.Sub(lastExit) >= stallTimeout:
		return stall.New(stall.NoVerdict, "The job's pods have ended, and neither successCondition nor failureCondition holds. It may be waiting to retry")
	}
	return nil
}

func diagnosePod(pod *corev1.Pod, now time.Time) error {
	if name, waiting := kube.StuckContainer(pod); waiting != nil {
		return stall.New(stall.PodPending, "Container %s of pod %s cannot start: %s: %s", name, pod.Name, waiting.Reason, waiting.Message)
	}
	age := now.Sub(pod.CreationTimestamp.Time)
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse && age >= schedulingTimeout {
			return stall.New(stall.PodPending, "Pod %s is not scheduled: %s: %s", pod.Name, c.Reason, c.Message)
		}
	}
	if pod.Status.Phase == corev1.PodPending && age >= stallTimeout {
		return stall.New(stall.PodPending, "Pod %s has not started. It may be pulling an image or waiting for a volume: see its events", pod.Name)
	}
	return nil
}

// exitTime is when the last of a pod's containers exited or, if none ran, when it was created.
func exitTime(pod *corev1.Pod) time.Time {
	last := pod.CreationTimestamp.Time
	for _, status := range pod.Status.ContainerStatuses {
		if exit := status.State.Terminated; exit != nil && exit.FinishedAt.After(last) {
			last = exit.FinishedAt.Time
		}
	}
	return last
}
