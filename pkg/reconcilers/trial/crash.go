package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// crash is a failure, with the place of its log.
type crash struct {
	v1beta1.PodFailure
	log triallogs.Run
}

// lastCrash returns the latest failure among a job's pods, or nil. One of a primary pod comes first.
func lastCrash(trial *v1beta1.Trial, pods []*corev1.Pod) (last *crash) {
	for _, candidates := range [][]*corev1.Pod{trialspec.PrimaryPods(trial, pods), pods} {
		for _, pod := range candidates {
			if found := crashOf(pod, trial.Spec.PrimaryContainerName); found != nil && (last == nil || last.Time.Before(&found.Time)) {
				last = found
			}
		}
		if last != nil {
			break
		}
	}
	return last
}

func crashOf(pod *corev1.Pod, primary string) (found *crash) {
	statuses := pod.Status.ContainerStatuses
	if _, ran := triallogs.ContainerOf(pod, primary); !ran {
		// Later, a failed one is a sidecar that the kubelet has stopped.
		statuses = slices.Concat(statuses, pod.Status.InitContainerStatuses)
	}
	for _, status := range statuses {
		exit, previous := status.State.Terminated, false
		// What a deletion kills has not crashed.
		if exit == nil || exit.ExitCode == 0 || pod.DeletionTimestamp != nil {
			exit, previous = status.LastTerminationState.Terminated, status.State.Waiting == nil
		}
		if exit == nil || exit.ExitCode == 0 || (found != nil && status.Name != primary && (found.Container == primary || status.Name == trialspec.CollectorContainer)) {
			continue
		}
		found = &crash{
			v1beta1.PodFailure{Pod: pod.Name, Container: status.Name, ExitCode: exit.ExitCode, Reason: cmp.Or(exit.Reason, "Error"), Message: exit.Message, Time: exit.FinishedAt},
			triallogs.Run{Pod: pod.Name, Container: status.Name, Previous: previous},
		}
	}
	if pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "" {
		found = cmp.Or(found, &crash{
			v1beta1.PodFailure{Pod: pod.Name, Container: primary, Time: metav1.NewTime(exitTime(pod))}, triallogs.Run{Pod: pod.Name, Container: primary},
		})
		found.Reason, found.Message = pod.Status.Reason, pod.Status.Message
	}
	if found != nil {
		found.Message = eventnote.Truncate(strings.TrimSpace(found.Message))
	}
	return found
}

// noteCrash copies a new failure into the status, where it outlives its pod, and keeps the condition Crashed up to date.
func (p *plan) noteCrash() {
	status := &p.trial.Status
	if found, known := lastCrash(p.trial, p.pods), status.LastFailure; found != nil && (known == nil || known.Time.Before(&found.Time) ||
		(known.Time.Equal(&found.Time) && (known.Pod != found.Pod || known.Reason != found.Reason))) {
		status.LastFailure = &found.PodFailure
		p.quote(found.log)
	}
	if len(p.pods) == 0 || status.LastFailure == nil {
		return
	}
	retried := slices.ContainsFunc(trialspec.PrimaryPods(p.trial, p.pods), func(pod *corev1.Pod) bool {
		container, ran := triallogs.ContainerOf(pod, p.trial.Spec.PrimaryContainerName)
		return ran && !container.Unfinished
	})
	p.note(v1beta1.TrialCrashed, !retried, status.LastFailure.Reason, causeOf(status))
}

// quote puts the end of a log into the status, once it has been read.
func (p *plan) quote(run triallogs.Run) {
	if p.lastLines == nil {
		p.linesWanted = &run
	} else {
		p.trial.Status.LastLines = *p.lastLines
	}
}

// causeOf describes the last failure in a sentence.
func causeOf(status *v1beta1.TrialStatus) string {
	f := status.LastFailure
	cause := fmt.Sprintf("Container %s of pod %s exited with code %d (%s)", f.Container, f.Pod, f.ExitCode, f.Reason)
	if f.ExitCode == 0 {
		cause = fmt.Sprintf("Pod %s failed (%s)", f.Pod, f.Reason)
	}
	lastLine := strings.TrimSpace(status.LastLines[strings.LastIndexByte(status.LastLines, '\n')+1:])
	switch {
	case f.Message != "":
		return fmt.Sprintf("%s: %.300s", cause, f.Message)
	case lastLine != "":
		return fmt.Sprintf("%s. Its last line was %.300q", cause, lastLine)
	}
	return cause
}
