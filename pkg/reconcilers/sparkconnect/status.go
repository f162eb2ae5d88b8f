package sparkconnect

import (
	"cmp"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
)

// roomError says that a ResourceQuota has no room for the server yet.
type roomError struct{ error }

// started completes the plan with a server that has been created.
func (p *plan) started(pod *corev1.Pod, warnings []string) {
	p.status.Server.PodName = pod.Name
	p.remove(v1alpha1.ConditionWaiting)
	p.events = append(p.events, eventnote.Normal(serverCreated, "Created the pod %s", pod.Name))
	if len(warnings) > 0 {
		p.events = append(p.events, eventnote.Warning(serverWarning, "%s", strings.Join(warnings, "; ")))
	}
}

// replaced completes the plan with a server that has been deleted for an edit.
func (p *plan) replaced() {
	p.ready = false
	p.remove(v1alpha1.ConditionWaiting)
	p.set(v1alpha1.ConditionWaiting, metav1.ConditionTrue, replacing, "the spec has changed: waiting for the pod "+p.pod.Name+" to stop")
	p.events = append(p.events, eventnote.Normal(serverReplaced, "The spec has changed: replacing the pod %s", p.pod.Name))
}

// hold changes a plan whose action could not be done, so that its status gives the reason, and plans to try again.
func (p *plan) hold(cause error) {
	name, reason := v1alpha1.ConditionDegraded, refused
	if p.action == start {
		name = v1alpha1.ConditionWaiting
	}
	// It is put back first, to keep its time.
	if before := meta.FindStatusCondition(p.connect.Status.Conditions, name); before != nil {
		meta.SetStatusCondition(&p.status.Conditions, *before)
	}
	if _, queued := errors.AsType[roomError](cause); queued {
		reason = noRoom
		p.recheck(sparkpod.RoomInterval)
	}
	p.set(name, metav1.ConditionTrue, reason, cause.Error())
	p.recheck(sparkpod.RetryInterval(p.now.Sub(p.condition(name).LastTransitionTime.Time)))
}

// summarize sets the parts of the status that follow from the rest, and adds an Event for what has changed.
func (p *plan) summarize() {
	s := &p.status
	s.StartTime, s.Server.PodIP, s.Executors = cmp.Or(s.StartTime, metav1.NewTime(p.now)), "", nil
	if p.pod != nil {
		s.Server.PodIP = p.pod.Status.PodIP
	}
	if len(p.executors) > 0 {
		s.Executors = map[string]int{}
	}
	for _, executor := range p.executors {
		s.Executors[strings.ToLower(string(cmp.Or(executor.Status.Phase, corev1.PodPending)))]++
	}

	why, waiting := p.obstacle, p.condition(v1alpha1.ConditionWaiting)
	if degraded := p.condition(v1alpha1.ConditionDegraded); degraded != nil {
		why = degraded.Message
	} else if waiting != nil {
		why = waiting.Message
	}
	// A loss and an edit have Events of their own.
	news := why != "" && (waiting == nil || waiting.Reason != backOff && waiting.Reason != replacing)
	if restarted := p.condition(v1alpha1.ConditionRestarted); why == "" && !p.ready && restarted != nil && restarted.Status == metav1.ConditionTrue {
		why = "it is starting again after this: " + restarted.Message
	}
	status, reason, message := metav1.ConditionFalse, "ServerPodNotReady", "Server pod is not ready: "+cmp.Or(why, "it is starting")
	if s.State = v1alpha1.SparkConnectStateNotReady; p.ready {
		s.State, status, reason, message = v1alpha1.SparkConnectStateReady, metav1.ConditionTrue, "ServerPodReady", sparkpod.Explain("Server pod is ready", why)
	}
	before := ptr.Deref(p.condition(v1alpha1.ConditionServerPodReady), metav1.Condition{})
	p.set(v1alpha1.ConditionServerPodReady, status, reason, message)
	switch {
	case p.ready && before.Status != status:
		p.events = append(p.events, eventnote.Normal(serverReady, "%s", message))
	case !news || before.Message == eventnote.Truncate(message):
	case p.ready:
		p.events = append(p.events, eventnote.Warning(serverWarning, "%s", message))
	default:
		p.events = append(p.events, eventnote.Warning(serverNotReady, "%s", message))
	}
}

func (p *plan) condition(name string) *metav1.Condition {
	return meta.FindStatusCondition(p.status.Conditions, name)
}

func (p *plan) set(name string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&p.status.Conditions, metav1.Condition{
		Type: name, Status: status, Reason: reason, Message: eventnote.Truncate(message),
		ObservedGeneration: p.connect.Generation, LastTransitionTime: metav1.NewTime(p.now).Rfc3339Copy(),
	})
}

func (p *plan) remove(name string) { meta.RemoveStatusCondition(&p.status.Conditions, name) }
