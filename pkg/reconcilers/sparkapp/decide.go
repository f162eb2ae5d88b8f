package sparkapp

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/controllers"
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
	// complete creates what the driver runs without.
	complete
	// halt stops the pods that have outlived their run.
	halt
	// vacate deletes the pods of a run that Kueue still counts.
	vacate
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
	// vacated is set if the driver has ended, or is gone, because Usher stopped it.
	vacated bool
}

func decide(in input) *plan {
	p := &plan{input: in, status: *in.app.Status.DeepCopy()}
	if p.readShownState(); p.queued() && p.vacating() {
		return p
	}
	// While the label is there an edit is not recorded, so it takes effect once the label is removed.
	if sparksubmit.Killed(p.app) {
		p.kill()
		return p
	}
	p.status.SpecHash, p.status.ObservedGeneration = p.specHash, p.app.Generation
	p.status.ObservedRerun = cmp.Or(p.app.Annotations[v1beta2.AnnotationRerun], p.status.ObservedRerun)
	switch asked := p.status.ObservedRerun != p.app.Status.ObservedRerun; {
	case p.queued() && sparksubmit.Finished(p.status):
		if p.retain(); asked {
			p.events = append(p.events, eventnote.Warning(applicationWarning, "Not running again, because %s", sparksubmit.QuotaReleased))
		}
	case p.edited() && !p.queued():
		p.invalidate()
	case p.edited() && !asked:
		p.followEdit()
	case asked && p.begun():
		p.interrupt("Rerun")
		p.zeroCounters()
		p.rerun("The annotation " + v1beta2.AnnotationRerun + " has changed")
	default:
		p.advance()
	}
	return p
}

func (p *plan) advance() {
	switch state := p.status.AppState.State; {
	case sparksubmit.Finished(p.status):
		p.retain()
	case sparksubmit.HasDriver(p.status):
		// A run that has ended keeps its result, even if it was suspended meanwhile.
		if !p.vacated {
			p.follow()
		}
		if sparksubmit.HasDriver(p.status) {
			p.supervise()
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
	case p.overdue():
		p.exceedDeadline()
	default:
		p.action = submit
	}
}

// supervise applies the spec to a driver that has not ended.
func (p *plan) supervise() {
	switch {
	case p.suspended():
		p.interrupt("Suspended")
		p.status.SuspendedAttempts++
		p.suspend()
	case p.overdue():
		p.exceedDeadline()
	case p.driver != nil && meta.IsStatusConditionTrue(p.status.Conditions, v1beta2.ConditionDegraded):
		p.action = complete
	}
}

// begun reports whether there is a run, or the result of one, that a new run would replace.
func (p *plan) begun() bool {
	state := p.status.AppState.State
	return sparksubmit.HasDriver(p.status) || sparksubmit.Finished(p.status) ||
		state == v1beta2.SucceedingState || state == v1beta2.FailingState || state == v1beta2.FailedSubmissionState
}

func (p *plan) invalidate() {
	begun := p.begun()
	p.interrupt("SpecChanged")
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
	p.status.StartTime = nil
	p.enter(v1beta2.SuspendingState, eventnote.Normal(applicationSuspending, "Suspending"))
}

func (p *plan) kill() {
	if sparksubmit.Finished(p.status) {
		p.retain()
		return
	}
	p.status.SpecHash, p.status.ObservedGeneration = p.specHash, p.app.Generation
	p.interrupt("Killed")
	p.action, p.status.TerminationTime = stop, metav1.NewTime(p.now)
	p.settleExecutors(v1beta2.ExecutorFailedState)
	p.enter(v1beta2.KilledState, eventnote.Warning(applicationKilled, "Killed by the label %s", v1beta2.LabelApplicationState))
}

const killedByLabel = "the run was killed by the label " + v1beta2.LabelApplicationState

// retain keeps a finished application for its time to live.
func (p *plan) retain() {
	if p.status.TerminationTime.IsZero() {
		p.status.TerminationTime = metav1.NewTime(p.now)
	}
	p.freeResources()
	if ttl := p.limits().TimeToLiveSeconds; ttl != nil && p.due(p.status.TerminationTime.Add(seconds(*ttl))) {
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
	p.status.SuspendedAttempts, p.status.StartTime = 0, nil
}

// due reports whether the moment has come, and otherwise plans to wait for it.
func (p *plan) due(moment time.Time) bool {
	p.recheck(moment.Sub(p.now))
	return !moment.After(p.now)
}

// recheck plans another step, unless one is due sooner or the time is not positive.
func (p *plan) recheck(after time.Duration) { p.wait = controllers.Sooner(p.wait, after) }

func (p *plan) suspended() bool { return ptr.Deref(p.app.Spec.Suspend, false) }
