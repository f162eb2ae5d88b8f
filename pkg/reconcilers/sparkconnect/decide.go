package sparkconnect

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
)

// steadyRun is how long a server must be ready for its next failure to count as a first one.
const steadyRun = time.Minute

// The reasons of the condition Waiting.
const (
	backOff   = "BackOff"
	replacing = "Replacing"
	noRoom    = "Queued"
	refused   = "Refused"
)

// The reasons of Events.
const (
	serverCreated  = "SparkConnectServerCreated"
	serverAdopted  = "SparkConnectServerAdopted"
	serverReady    = "SparkConnectServerReady"
	serverNotReady = "SparkConnectServerNotReady"
	serverFailed   = "SparkConnectServerFailed"
	serverDeleted  = "SparkConnectServerDeleted"
	serverReplaced = "SparkConnectServerReplaced"
	serverWarning  = "SparkConnectWarning"
)

// action is what must be done before a plan's status may be written. Zero is nothing.
type action int

const (
	// start creates the next server, and completes the plan with the outcome.
	start action = iota + 1
	// replace deletes a server that an edit has outdated, unless no other could be built. remove deletes one that has failed.
	replace
	remove
	// adopt takes what the Spark operator created for up to date.
	adopt
	// expose writes the Service.
	expose
)

// plan is one step of a server's life. Its methods are pure.
type plan struct {
	input
	action action
	status v1alpha1.SparkConnectStatus
	// ready and obstacle are what the condition ServerPodReady is to say, unless the next server is waited for.
	ready    bool
	obstacle string
	events   []eventnote.Event
	// wait is the time until another step is due though nothing changes, or zero.
	wait time.Duration
}

func decide(in input) *plan {
	p := &plan{input: in, status: *in.connect.Status.DeepCopy()}
	p.remove(v1alpha1.ConditionDegraded)
	// An edit may have mended the cause, so it is tried at once.
	if seen := p.condition(v1alpha1.ConditionServerPodReady); seen != nil && seen.ObservedGeneration != in.connect.Generation {
		p.remove(v1alpha1.ConditionRestarted)
	}
	switch {
	case p.pod == nil || !p.pod.DeletionTimestamp.IsZero():
		if p.status.Server.PodName != "" {
			p.lose(serverDeleted, p.whyDeleted())
		}
		if p.pod == nil && p.backedOff() {
			p.action = start
		}
	case p.pod.Annotations[sparkpod.SpecAnnotation] == "":
		p.follow()
		p.action = adopt
	case p.pod.Annotations[sparkpod.SpecAnnotation] != p.podHash:
		p.follow()
		p.action = replace
	default:
		p.follow()
	}
	if p.unwatched {
		p.recheck(2 * time.Second)
	}
	return p
}

func (p *plan) whyDeleted() string {
	if p.pod == nil {
		return "server pod was deleted"
	}
	return sparkpod.Explain("server pod was deleted", sparkpod.Explain(sparkpod.Disruption(p.pod)))
}

// follow updates the status from the pod, and plans to remove one that has failed once its log has been there for the back-off.
func (p *plan) follow() {
	p.status.Server.PodName = p.pod.Name
	p.obstacle = cmp.Or(p.findings.Obstacle, sparkpod.WhyPending(p.pod))
	if why := p.whyFailed(); why != "" {
		if p.lose(serverFailed, why); p.backedOff() {
			p.action = remove
		}
		return
	}
	p.remove(v1alpha1.ConditionWaiting)
	p.recheck(p.findings.Recheck)
	if i := slices.IndexFunc(p.pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady }); i >= 0 {
		ready := p.pod.Status.Conditions[i]
		p.ready = ready.Status == corev1.ConditionTrue
		if restarted := p.condition(v1alpha1.ConditionRestarted); p.ready && restarted != nil && p.due(ready.LastTransitionTime.Add(steadyRun)) {
			p.set(restarted.Type, metav1.ConditionFalse, "Steady", restarted.Message)
		}
	}
	if len(p.services) == 1 && p.services[0].Annotations[sparkpod.SpecAnnotation] == p.serviceHash {
		p.status.Server.ServiceName = p.services[0].Name
	} else {
		p.action = expose
	}
}

func (p *plan) whyFailed() string {
	switch sparkpod.Phase(p.pod) {
	case corev1.PodSucceeded:
		return "server has exited"
	case corev1.PodFailed:
		return sparkpod.WithCause("server "+sparkpod.WhyFailed(p.pod), p.findings.Failure.Cause)
	case corev1.PodPending:
		if deadline := sparkpod.StartDeadline(p.pod, p.obstacle, p.startTimeout); !deadline.IsZero() && p.due(deadline) {
			return "server " + sparkpod.WhyNotStarted(p.obstacle, p.startTimeout)
		}
	}
	return ""
}

// lose records the end of a server, unless that has been done.
func (p *plan) lose(reason, why string) {
	if p.condition(v1alpha1.ConditionWaiting) != nil {
		return
	}
	p.set(v1alpha1.ConditionRestarted, metav1.ConditionTrue, strings.TrimPrefix(reason, "SparkConnect"), why)
	p.set(v1alpha1.ConditionWaiting, metav1.ConditionTrue, backOff, "waiting to start it again: "+why)
	p.events = append(p.events, eventnote.Warning(reason, "The %s", why))
	if err := p.findings.LogError; err != nil {
		p.events = append(p.events, eventnote.Warning(serverWarning, "The cause is not known, as the log of %s cannot be read: %s", p.pod.Name, err))
	}
}

// backedOff reports whether the next server is due. The wait grows with the time for which servers have kept failing.
func (p *plan) backedOff() bool {
	first, last := p.condition(v1alpha1.ConditionRestarted), p.condition(v1alpha1.ConditionWaiting)
	return first == nil || last == nil || last.Reason != backOff ||
		p.due(last.LastTransitionTime.Add(sparkpod.RetryInterval(last.LastTransitionTime.Sub(first.LastTransitionTime.Time))))
}

// due reports whether the moment has come, and otherwise plans to wait for it.
func (p *plan) due(moment time.Time) bool {
	p.recheck(moment.Sub(p.now))
	return !moment.After(p.now)
}

func (p *plan) recheck(after time.Duration) { p.wait = controllers.Sooner(p.wait, after) }
