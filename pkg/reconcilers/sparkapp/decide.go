package sparkapp

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// action is what must be done before a plan's status may be written. Zero is nothing.
type action int

const (
	// submit creates the next driver, and completes the plan with the outcome.
	submit action = iota + 1
	// stop deletes all that was created for the application, and stopAndWait also needs its driver gone.
	stop
	stopAndWait
	// release deletes what would otherwise keep a place in a queue, or block a drain, after the application has ended.
	release
	// expire deletes the application.
	expire
)

// plan is one step of the life cycle. Its methods are pure.
type plan struct {
	input
	action action
	status v1beta2.SparkApplicationStatus
	events []eventnote.Event
	// wait is the time until another step is due though nothing changes, or zero.
	wait time.Duration
}

func decide(in input) *plan {
	p := &plan{input: in, status: *in.app.Status.DeepCopy()}
	// While the label is there an edit is not recorded, so it takes effect once the label is removed.
	if p.app.Labels[v1beta2.LabelApplicationState] == string(v1beta2.KilledState) {
		p.kill()
		return p
	}
	p.status.SpecHash, p.status.ObservedGeneration = p.specHash, p.app.Generation
	if p.edited() {
		p.invalidate()
	} else {
		p.advance()
	}
	return p
}

func (p *plan) advance() {
	switch state := p.status.AppState.State; {
	case sparksubmit.Finished(p.status):
		p.retain()
	case hasDriver(p.status):
		// A run that has ended keeps its result, even if it was suspended meanwhile.
		if p.follow(); hasDriver(p.status) && p.suspended() {
			p.suspend()
		}
	case state == v1beta2.SucceedingState || state == v1beta2.FailingState || state == v1beta2.FailedSubmissionState:
		p.retryOrFinish()
	case state == v1beta2.SuspendingState:
		p.action = stopAndWait
		p.forgetRun()
		p.enter(v1beta2.SuspendedState, eventnote.Normal(applicationSuspended, "Suspended"))
	case state == v1beta2.SuspendedState:
		if !p.suspended() {
			p.enter(v1beta2.ResumingState, eventnote.Normal(applicationResuming, "Resuming"))
		}
	case state == v1beta2.InvalidatingState:
		p.zeroCounters()
		p.rerun("The spec has changed")
	case p.suspended():
		p.suspend()
	default:
		p.action = submit
	}
}

func (p *plan) invalidate() {
	state := p.status.AppState.State
	begun := hasDriver(p.status) || sparksubmit.Finished(p.status) ||
		state == v1beta2.SucceedingState || state == v1beta2.FailingState || state == v1beta2.FailedSubmissionState
	p.zeroCounters()
	if !begun {
		p.advance()
		return
	}
	p.enter(v1beta2.InvalidatingState)
}

// rerun leaves the last run's objects to the next submission, which waits until its driver is gone.
func (p *plan) rerun(why string) {
	p.forgetRun()
	p.enter(v1beta2.PendingRerunState, eventnote.Normal(applicationPendingRerun, "%s: running again", why))
}

func (p *plan) suspend() {
	p.enter(v1beta2.SuspendingState, eventnote.Normal(applicationSuspending, "Suspending"))
}

func (p *plan) kill() {
	if sparksubmit.Finished(p.status) {
		p.retain()
		return
	}
	p.status.SpecHash, p.status.ObservedGeneration = p.specHash, p.app.Generation
	p.action, p.status.TerminationTime = stop, metav1.NewTime(p.now)
	p.settleExecutors(v1beta2.ExecutorFailedState)
	p.enter(v1beta2.KilledState, eventnote.Warning(applicationKilled, "Killed by the label %s", v1beta2.LabelApplicationState))
}

// retain keeps a finished application for its time to live.
func (p *plan) retain() {
	if p.status.TerminationTime.IsZero() {
		p.status.TerminationTime = metav1.NewTime(p.now)
	}
	p.dropAbandonedDriver()
	if ttl := p.app.Spec.TimeToLiveSeconds; ttl != nil && p.due(p.status.TerminationTime.Add(seconds(*ttl))) {
		p.action = expire
	}
}

func (p *plan) enter(state v1beta2.ApplicationStateType, events ...eventnote.Event) {
	p.status.AppState = v1beta2.ApplicationState{State: state}
	p.events = append(p.events, events...)
}

// forgetRun keeps the submission's ID, from which the next is derived, and the name by which clients ask for logs.
func (p *plan) forgetRun() {
	s := &p.status
	s.SparkApplicationID, s.ExecutorState, s.SubmissionAttempts = "", nil, 0
	s.LastSubmissionAttemptTime, s.TerminationTime = metav1.Time{}, metav1.Time{}
	s.DriverInfo = v1beta2.DriverInfo{PodName: s.DriverInfo.PodName}
}

func (p *plan) zeroCounters() {
	p.status.ExecutionAttempts, p.status.SubmissionAttempts, p.status.ConsecutiveFailures = 0, 0, 0
}

// due reports whether the moment has come, and otherwise plans to wait for it.
func (p *plan) due(moment time.Time) bool {
	p.wait = max(0, moment.Sub(p.now))
	return p.wait == 0
}

func (p *plan) suspended() bool { return ptr.Deref(p.app.Spec.Suspend, false) }

// hasDriver reports whether a driver was created and has not been seen to end.
// A first submission that is held up is SUBMITTED too, but has no ID and no attempt.
func hasDriver(status v1beta2.SparkApplicationStatus) bool {
	state := status.AppState.State
	return state == v1beta2.RunningState || state == v1beta2.UnknownState ||
		state == v1beta2.SubmittedState && (status.SubmissionID != "" || status.ExecutionAttempts > 0)
}
