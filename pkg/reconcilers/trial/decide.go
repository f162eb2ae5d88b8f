package trial

import (
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// flushGrace is how long a job that has ended waits for its collector to pass on the last metrics and exit.
const flushGrace = 30 * time.Second

// action is what a plan does besides writing the status. Zero is nothing.
type action int

const (
	createJob action = iota + 1
	// followPods tells the collection of metrics which pods there are, and finishPods also that they are the last.
	followPods
	finishPods
	deleteJob
	// stopJob keeps a retained job, but not running.
	stopJob
)

// plan is one step of a trial. Its methods are pure.
type plan struct {
	// In this copy of the input, trial.Status is as it will be once the plan is carried out.
	input
	before *v1beta1.TrialStatus
	action action
	// linesWanted asks for another decision, with the end of that log in its input.
	linesWanted *triallogs.Run
	// write says whether the status is worth writing now. The events go with it.
	write  bool
	events []eventnote.Event
	// err is a failure that is worth a retry. Otherwise wait is the time until another step is due, or zero.
	err  error
	wait time.Duration
}

func decide(in input) *plan {
	p := &plan{input: in, before: &in.trial.Status}
	if in.trial.IsCompleted() {
		p.cleanUp()
		return p
	}
	p.trial = new(*in.trial)
	p.trial.Status = *p.before.DeepCopy()
	status := &p.trial.Status
	if !status.Conditions.IsTrue(v1beta1.TrialCreated) {
		status.StartTime = new(metav1.NewTime(p.now))
		status.Conditions.Set(v1beta1.TrialCreated, corev1.ConditionTrue, v1beta1.TrialCreatedReason, "Trial is created", p.now)
	}
	p.err = stall.Record(&status.Conditions, p.advance(), p.now)
	due := p.untilCheckpoint()
	p.write, p.events = worthWriting(p.before, status, due <= 0), eventsOf(p.before, status)
	if p.wait = recheck; !p.write {
		p.wait = controllers.Sooner(p.wait, due)
	}
	if result, at := p.cutShort(); result != nil {
		p.wait = controllers.Sooner(p.wait, at.Sub(p.now))
	}
	return p
}

// cleanUp deletes or stops the job of a trial that has ended, unless it may not be touched.
func (p *plan) cleanUp() {
	if _, stalled := errors.AsType[*stall.Error](p.failure); !stalled {
		p.err = p.failure
	}
	switch {
	case p.failure != nil:
	case p.trial.Spec.RetainRun:
		p.action = stopJob
	default:
		p.action = deleteJob
	}
}

// advance chooses the action, brings the status up to date with the job and its metrics, and returns what holds the trial up.
func (p *plan) advance() error {
	problem := p.failure
	cut, cutAt := p.cutShort()
	switch {
	case cut != nil && !p.now.Before(cutAt) && !p.finishing && (p.job == nil || problem != nil):
		// There is no log to finish.
		p.result, p.progress.Complete = cut, true
		p.noteMetrics()
		p.conclude()
		return nil //nolint:nilerr // The trial has ended, so nothing holds it up.
	case p.job == nil && apierrors.IsInvalid(problem):
		// A Trial's job never changes, so no retry can help. A trial with other parameters may succeed.
		p.finish(v1beta1.TrialFailed, v1beta1.TrialFailedReason, fmt.Sprintf("Could not %v", problem))
		return nil
	case p.job == nil && problem != nil:
		return problem
	case p.finishing, problem != nil:
	case p.job == nil:
		p.action = createJob
	case p.result == nil:
		p.action = followPods
		if !p.noteQueue() {
			problem = diagnose(p.trial, p.job, p.pods, p.now)
		}
	case collectorIsFlushing(p.trial, p.pods) && p.now.Sub(p.endedAt) < flushGrace:
		p.action = followPods
	default:
		p.action = finishPods
	}
	p.trial.Status.Conditions.Set(v1beta1.TrialRunning, corev1.ConditionTrue, v1beta1.TrialRunningReason, "Trial is running", p.now)
	p.noteCrash()
	p.noteMetrics()
	if p.conclude(); p.trial.IsCompleted() {
		return nil
	}
	// kubectl shows the last condition.
	conditions := &p.trial.Status.Conditions
	for _, state := range []v1beta1.ConditionType{v1beta1.TrialRunning, v1beta1.TrialDiverged, v1beta1.TrialCrashed, v1beta1.TrialQueued} {
		if conditions.IsTrue(state) {
			conditions.MoveLast(state)
		}
	}
	if stalled, ok := errors.AsType[*stall.Error](problem); ok && conditions.IsTrue(v1beta1.TrialCrashed) {
		return stall.New(stalled.Reason, "%s. %s", causeOf(&p.trial.Status), stalled.Message)
	}
	if problem == nil && p.progress.Failure != nil {
		return stall.New(stall.LogsUnreadable, "Cannot %v", p.progress.Failure)
	}
	return problem
}

// note sets a condition that is there only while it holds.
func (p *plan) note(kind v1beta1.ConditionType, holds bool, reason, message string) {
	if holds {
		p.trial.Status.Conditions.Set(kind, corev1.ConditionTrue, reason, eventnote.Truncate(message), p.now)
	} else {
		p.trial.Status.Conditions.Remove(kind)
	}
}
