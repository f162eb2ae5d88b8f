package trial

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// flushGrace is how long a job that has ended waits for the File collector to copy the last lines and exit.
const flushGrace = 30 * time.Second

// action is what a plan does besides writing the status. Zero is nothing.
type action int

const (
	createJob action = iota + 1
	// followPods tells the collection of metrics which pods there are, and finishPods also that they are the last.
	followPods
	finishPods
	deleteJob
)

// plan is one step of a trial. Its methods are pure.
type plan struct {
	// In this copy of the input, trial.Status is as it will be once the plan is carried out.
	input
	before *v1beta1.TrialStatus
	action action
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
	p.err, p.wait = stall.Record(&status.Conditions, p.advance(), p.now), recheck
	p.write, p.events = worthWriting(p.before, status, p.now), eventsOf(p.before, status)
	return p
}

// cleanUp deletes the job of a trial that has ended, unless it is to be retained or may not be touched.
// The job of one that was stopped early is always deleted, as there is no other way to stop a job of any kind.
func (p *plan) cleanUp() {
	mustStop := p.before.Conditions.IsTrue(v1beta1.TrialEarlyStopped) && p.before.Collection != nil
	if _, stalled := errors.AsType[*stall.Error](p.failure); !stalled {
		p.err = p.failure
	}
	if p.failure == nil && (!p.trial.Spec.RetainRun || mustStop) {
		p.action = deleteJob
	}
}

// advance chooses the action, brings the status up to date with the job and its metrics, and returns what holds the trial up.
func (p *plan) advance() error {
	problem := p.failure
	switch {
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
	if p.conclude(); p.trial.IsCompleted() {
		p.trial.Status.Conditions.Remove(v1beta1.TrialQueued)
		return nil
	}
	p.showQueueLast()
	if problem == nil && p.progress.Failure != nil {
		return stall.New(stall.LogsUnreadable, "Cannot %v", p.progress.Failure)
	}
	return problem
}

// conclude puts the metrics into the status, and ends the trial if its job has ended or is to be stopped.
func (p *plan) conclude() {
	trial, progress := p.trial, p.progress
	if saved := progress.Saved; len(saved.Logs)+len(saved.Gaps) > 0 {
		trial.Status.Collection = &saved
	}
	if len(progress.Saved.Metrics) > 0 || progress.Complete {
		trial.Status.Observation = progress.Observation
	}
	_, measured := trialmetrics.Value(trial.Spec.Objective, progress.Observation)
	switch {
	case p.result == nil:
		stopper, _ := earlystop.Of(trial)
		if why := stopper.ShouldStop(trial, progress.FirstReports); why != "" {
			p.finish(v1beta1.TrialEarlyStopped, v1beta1.TrialEarlyStoppedReason, why)
		}
	case !progress.Complete:
	case p.result.failed:
		p.finish(v1beta1.TrialFailed, v1beta1.TrialFailedReason, "The job failed: "+cmp.Or(p.result.detail, "its failureCondition holds"))
	case measured:
		p.finish(v1beta1.TrialSucceeded, v1beta1.TrialSucceededReason, "Trial has succeeded")
	default:
		p.finish(v1beta1.TrialMetricsUnavailable, v1beta1.TrialMetricsUnavailableReason, whyUnmeasured(trial, progress))
	}
}

func (p *plan) finish(state v1beta1.ConditionType, reason, message string) {
	status := &p.trial.Status
	if gaps := gapsOf(status); len(gaps) > 0 {
		message += ". Its metrics have a gap: " + gaps[0]
	}
	status.CompletionTime = new(metav1.NewTime(p.now))
	status.Conditions.Finish(state, reason, eventnote.Truncate(message), p.now)
}

func whyUnmeasured(trial *v1beta1.Trial, progress trialmetrics.Progress) string {
	container := trialspec.LogContainer(trial)
	if len(progress.Saved.Logs) == 0 {
		return fmt.Sprintf("The job succeeded, but no primary pod with the container %q was there to read: check primaryPodLabels and primaryContainerName", container)
	}
	return fmt.Sprintf("The job succeeded, but the log of the container %q held no finite value of %q", container, trial.Spec.Objective.ObjectiveMetricName)
}
