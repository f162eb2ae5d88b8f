package sparkapp

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const maxAttempts = 10

// noteAttempt records the end of the attempt that the status describes.
func (p *plan) noteAttempt(attempt v1beta2.Attempt) {
	attempt.StartTime, attempt.EndTime = p.status.LastSubmissionAttemptTime, metav1.NewTime(p.now)
	attempt.SparkApplicationID, attempt.Cause = p.status.SparkApplicationID, eventnote.Truncate(attempt.Cause)
	if exited := p.status.DriverInfo.TerminationTime; !exited.IsZero() {
		attempt.EndTime = exited
	}
	all := slices.Concat(p.status.Attempts, []v1beta2.Attempt{attempt})
	p.status.Attempts = all[max(0, len(all)-maxAttempts):]
}

// interrupt records the attempt of a driver that Usher is about to stop, if there is one.
func (p *plan) interrupt(reason string) {
	if sparksubmit.HasDriver(p.status) {
		p.noteAttempt(v1beta2.Attempt{Reason: reason, Cause: p.status.AppState.ErrorMessage})
	}
}

// failedAttempt describes a driver that has failed, and returns the application's message.
func (p *plan) failedAttempt() (attempt v1beta2.Attempt, message string) {
	message, failure := "driver "+sparkpod.WhyFailed(p.driver), p.findings.Failure
	attempt = v1beta2.Attempt{Cause: cmp.Or(failure.Cause, message), Log: failure.Lines}
	attempt.Reason, _ = sparkpod.Disruption(p.driver)
	if _, exit := sparkpod.Exit(p.driver); exit != nil {
		attempt.ExitCode, attempt.Reason = new(exit.ExitCode), cmp.Or(attempt.Reason, exit.Reason)
	}
	attempt.Reason = cmp.Or(attempt.Reason, "Error")
	return attempt, sparkpod.WithCause(message, failure.Cause)
}
