package sparkapp

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	// maxBackOff caps the wait's growth. A longer interval is still used as it is.
	maxBackOff = 5 * time.Minute
	// steadyRun is how long a driver must last for its failure to count as a first one.
	steadyRun = 10 * time.Minute
	// maxSeconds, a century, keeps a user's number of seconds from overflowing.
	maxSeconds = 100 * 365 * 24 * 60 * 60
)

// retryOrFinish applies the restart policy to a run, or a submission, that has ended.
func (p *plan) retryOrFinish() {
	policy, state := p.app.Spec.RestartPolicy, p.status.AppState.State
	switch {
	// Kueue has taken its quota back. Only another controller, or an earlier release, shows it this state.
	case p.queued() && p.app.Status.AppState.State == v1beta2.FailedSubmissionState:
		p.finish()
	case !p.retries():
		if !p.holdsQuota() {
			p.finish()
		}
	case p.suspended():
		p.suspend()
	case state == v1beta2.SucceedingState:
		p.status.StartTime = nil
		p.rerun("The driver has completed")
	case p.overdue():
		p.exceedDeadline()
	case state == v1beta2.FailedSubmissionState:
		if p.due(p.status.LastSubmissionAttemptTime.Add(backOff(policy.OnSubmissionFailureRetryInterval, p.status.SubmissionAttempts))) {
			p.action = submit
		}
	case p.due(p.status.TerminationTime.Add(backOff(policy.OnFailureRetryInterval, p.status.ConsecutiveFailures))):
		p.rerun("The driver has failed")
	default:
		p.freeResources()
	}
}

func (p *plan) retries() bool {
	policy := p.app.Spec.RestartPolicy
	if policy.Type != v1beta2.OnFailure {
		return policy.Type == v1beta2.Always
	}
	switch p.status.AppState.State {
	case v1beta2.FailingState:
		return p.status.ExecutionAttempts-p.status.SuspendedAttempts <= ptr.Deref(policy.OnFailureRetries, -1)
	case v1beta2.FailedSubmissionState:
		return p.status.SubmissionAttempts <= ptr.Deref(policy.OnSubmissionFailureRetries, -1)
	default:
		return false
	}
}

func (p *plan) finish() {
	p.action = release
	if p.status.TerminationTime.IsZero() {
		p.status.TerminationTime.Time = p.now
	}
	if p.status.AppState.State == v1beta2.SucceedingState {
		p.settleExecutors(v1beta2.ExecutorCompletedState)
		p.enter(v1beta2.CompletedState, eventnote.Normal(applicationCompleted, "Completed"))
		return
	}
	p.settleExecutors(v1beta2.ExecutorFailedState)
	p.status.AppState.State = v1beta2.FailedState
	p.events = append(p.events, eventnote.Warning(applicationFailed, "Failed: %s", p.status.AppState.ErrorMessage))
}

// backOff grows by one interval with each failure in a row.
func backOff(intervalSeconds *int64, failures int32) time.Duration {
	// A stored interval may be 0, which would retry as fast as the API server answers.
	interval := max(seconds(ptr.Deref(intervalSeconds, 0)), time.Second)
	if interval >= maxBackOff {
		return interval
	}
	// An interval is whole seconds, so more failures than this are past the cap.
	steps := min(max(1, time.Duration(failures)), maxBackOff/time.Second)
	return min(interval*steps, maxBackOff)
}

func seconds(count int64) time.Duration {
	return time.Duration(min(max(0, count), maxSeconds)) * time.Second
}
