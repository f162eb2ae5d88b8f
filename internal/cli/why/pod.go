package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/spark/sparkpod"
)

const (
	// gateLimit is twice the time for which placement holds a pod.
	gateLimit = 2 * time.Minute
	// A container that has run for this long since a crash has recovered. Under the kubelet's back-off, one in a loop has not.
	recovery    = 5 * time.Minute
	quotedLines = 5
	// insufficient is the scheduler's word for a node that has no room.
	insufficient = "Insufficient"
)

func (e *Explainer) summarizePod(a *Answer, pod *corev1.Pod) {
	crashed := e.lastCrash(pod)
	stuck, waiting := kube.StuckContainer(pod)
	reason, message := sparkpod.Disruption(pod)
	switch deadline := pod.DeletionTimestamp; {
	case !deadline.IsZero() && e.Now.Sub(deadline.Time) > patience:
		a.say(Stuck, terminating, "It was deleted and is still there. Its node is %s, and its finalizers are %s",
			cmp.Or(pod.Spec.NodeName, "not chosen"), cmp.Or(strings.Join(pod.Finalizers, ", "), "done"))
	case pod.Status.Phase == corev1.PodSucceeded:
		a.say(Completed, "", "It has completed")
	case pod.Status.Phase == corev1.PodFailed && (reason != "" || crashed == nil):
		a.say(Failed, reason, "%s", sparkpod.Explain("It was stopped", reason, message))
	case pod.Status.Phase == corev1.PodFailed:
		crashed.say(a, Failed)
	case !deadline.IsZero():
		a.say(Waiting, "", "It is being deleted")
	case pod.Spec.NodeName == "":
		e.summarizeUnscheduled(a, pod)
	case waiting != nil && (crashed == nil || crashed.container != stuck || strings.Contains(waiting.Reason, "Image")):
		a.say(Stuck, waiting.Reason, "%s", sparkpod.Explain("Container "+stuck+" cannot start", waiting.Reason, waiting.Message))
	case crashed != nil && (crashed.running || pod.Spec.RestartPolicy == corev1.RestartPolicyNever):
		crashed.say(a, Degraded)
	case crashed != nil:
		crashed.say(a, Stuck)
	case pod.Status.Phase != corev1.PodRunning:
		a.say(Waiting, "", "It is starting on node %s", pod.Spec.NodeName)
	case condition(pod, corev1.PodReady).Status == corev1.ConditionFalse:
		a.say(Waiting, notReady, "It runs, but is not ready: %s", condition(pod, corev1.PodReady).Message)
	default:
		a.say(Healthy, "", "It runs on node %s", pod.Spec.NodeName)
	}
}

func (e *Explainer) summarizeUnscheduled(a *Answer, pod *corev1.Pod) {
	switch scheduled := condition(pod, corev1.PodScheduled); {
	case archfilter.IsGated(pod) && e.age(pod) > gateLimit:
		a.say(Stuck, gateNotLifted, "It still has Usher's scheduling gate %s", archfilter.Gate)
		a.Command = e.Commands.In("", "usher", "doctor")
	case archfilter.IsGated(pod):
		a.say(Waiting, "", "Usher is looking up the architectures of %s", cmp.Or(strings.Join(archfilter.RecordOf(pod).Awaited, ", "), "its images"))
	case len(pod.Spec.SchedulingGates) > 0:
		a.say(Waiting, corev1.PodReasonSchedulingGated, "The scheduling gate %s holds it", pod.Spec.SchedulingGates[0].Name)
		a.Fix = "It is scheduled when the controller that set the gate removes it."
	case scheduled.Status == corev1.ConditionFalse && scheduled.Reason != corev1.PodReasonSchedulingGated:
		// The scheduler's notes on claims and preemption repeat its first sentence.
		message, _, _ := strings.Cut(scheduled.Message, " preemption: ")
		a.say(Stuck, scheduled.Reason, "No node can take it: %s", strings.TrimSuffix(message, " no new claims to deallocate,"))
		if strings.Contains(message, insufficient) {
			a.Fix = "Lower the pod's requests, or add a node that has room."
		}
	case e.age(pod) > patience && scheduled.Reason == "":
		a.say(Stuck, noScheduler, "The scheduler %s has not looked at it", pod.Spec.SchedulerName)
	default:
		a.say(Waiting, "", "It is about to be scheduled")
	}
}

func condition(pod *corev1.Pod, name corev1.PodConditionType) (found corev1.PodCondition) {
	if i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == name }); i >= 0 {
		return pod.Status.Conditions[i]
	}
	return found
}

// crash is a container's run that ended with an error.
type crash struct {
	*corev1.ContainerStateTerminated
	container string
	restarts  int32
	// running is set if the next run has begun.
	running bool
}

// lastCrash returns the first container that has crashed and not recovered, or nil.
func (e *Explainer) lastCrash(pod *corev1.Pod) *crash {
	// Init containers come last, because a sidecar among them is killed when the pod fails.
	for _, s := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		c := &crash{cmp.Or(s.State.Terminated, s.LastTerminationState.Terminated), s.Name, s.RestartCount, s.State.Running != nil}
		if c.ContainerStateTerminated == nil || c.running && e.Now.Sub(c.FinishedAt.Time) > recovery {
			continue
		}
		// A server that keeps exiting with 0 is in a loop too.
		if c.ExitCode != 0 || s.State.Waiting != nil && s.State.Waiting.Reason == "CrashLoopBackOff" {
			return c
		}
	}
	return nil
}

func (c *crash) say(a *Answer, verdict Verdict) {
	text := fmt.Sprintf("Container %s exited with code %d (%s)", c.container, c.ExitCode, cmp.Or(c.Reason, exited))
	if c.restarts > 0 {
		text += fmt.Sprintf(", and its restart count is %d", c.restarts)
	}
	if a.say(verdict, cmp.Or(c.Reason, exited), "%s", sparkpod.Explain(text, c.Message)); c.ExitCode == 0 {
		a.Fix = "Keep the program running, or run it as a Job."
	}
	a.Fix = cmp.Or(a.Fix, readLog)
}

// judgePod adds what only Events tell: a volume that does not mount, or a probe that fails.
func (e *Explainer) judgePod(ctx context.Context, pod *corev1.Pod) *Answer {
	a := e.Summarize(pod)
	if a.Verdict != Waiting || pod.Spec.NodeName == "" || !pod.DeletionTimestamp.IsZero() || sparkpod.Initializing(pod) && a.Reason != notReady {
		return a
	}
	a.Unchecked = e.listWarnings(ctx).gap
	for _, event := range e.warningsByObject(ctx)[keyOf(pod)] {
		switch {
		// The first probes of a healthy program often fail.
		case a.Reason == notReady && event.Reason == "Unhealthy" && e.Now.Sub(condition(pod, corev1.PodReady).LastTransitionTime.Time) > patience:
			a.say(Stuck, notReady, "It runs, but is not ready: %s", event.Message)
			return a
		case a.Reason != notReady && strings.HasPrefix(event.Reason, "Failed") && event.Reason != "FailedScheduling":
			a.say(Stuck, event.Reason, "It cannot start: %s", event.Message)
			return a
		}
	}
	return a
}

func (e *Explainer) inspectPod(ctx context.Context, a *Answer, pod *corev1.Pod) {
	if *a = *e.judgePod(ctx, pod); !a.Verdict.NeedsAttention() {
		return
	}
	if c := e.lastCrash(pod); c != nil {
		words := []string{"kubectl", "logs", "pod/" + pod.Name, "--container=" + c.container}
		// While a container waits to restart, its last run is still the current one.
		if c.running {
			words = append(words, "--previous")
		}
		a.Command = e.Commands.In(pod.Namespace, words...)
		if e.Logs != nil {
			lines, err := triallogs.LastLines(ctx, e.Logs, pod.Namespace, triallogs.Run{Pod: pod.Name, Container: c.container, Previous: c.running})
			if a.quote(lines); err != nil {
				a.Unchecked = append(a.Unchecked, sentence("The log was not read: "+err.Error()))
			}
		}
	}
	e.inspectPlacement(ctx, a, pod)
}

func (a *Answer) quote(log string) {
	lines := strings.FieldsFunc(log, func(r rune) bool { return r == '\n' })
	a.Log = lines[max(0, len(lines)-quotedLines):]
}
