package sparkapp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// retrying starts the message of an error that is expected to be temporary.
const retrying = "retrying: "

// submissionFailed is the reason of an attempt, and of a condition, for which no driver was created.
const submissionFailed = "SubmissionFailed"

// terminalError is an error that fails a submission.
type terminalError struct{ error }

// waitError names something in the cluster to wait for.
type waitError string

func (e waitError) Error() string { return string(e) }

func waitFor(format string, args ...any) error {
	return waitError("waiting for " + fmt.Sprintf(format, args...))
}

// temporaryForbidden is the text of a 403 that says nothing about the object:
// it is starting, a new quota is not counted yet, the check of owners does not know a new CRD yet, or Usher's own role lacks the right.
var temporaryForbidden = []string{"not yet ready to handle request", "status unknown for quota", "cannot find RESTMapping", "cannot create resource"}

// classify turns an error in creating an object into a terminalError if a retry would not help.
func classify(err error) error {
	if meta.IsNoMatchError(err) {
		return terminalError{fmt.Errorf("%w: install the batch scheduler or the Gateway API with its CRDs, or name none", err)}
	}
	status, answered := errors.AsType[*apierrors.StatusError](err)
	temporary := !answered || status.ErrStatus.Code >= 500 ||
		apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsTooManyRequests(err) || apierrors.IsUnauthorized(err) ||
		slices.ContainsFunc(temporaryForbidden, func(words string) bool { return strings.Contains(err.Error(), words) })
	switch {
	case temporary:
		return err
	case sparkpod.OverQuota(err):
		return queuedError{waitFor("room: %s", err), sparkpod.RoomInterval}
	case strings.Contains(err.Error(), "error looking up service account"):
		return terminalError{fmt.Errorf("%w; create it, or list the namespace in the chart's spark.drivers.namespaces", err)}
	default:
		return terminalError{err}
	}
}

// submitted completes the plan with a driver that exists.
func (p *plan) submitted(driver *corev1.Pod, warnings []string) {
	p.attempt(submissionOf(driver))
	p.status.ExecutionAttempts++
	p.status.DriverInfo = v1beta2.DriverInfo{}
	p.noteDriver(driver, corev1.PodPending)
	p.enter(v1beta2.SubmittedState,
		eventnote.Normal(applicationSubmitted, "Submitted as %s", p.status.SparkApplicationID),
		eventnote.Normal(driverPending, "Driver %s is pending", driver.Name))
	if len(warnings) > 0 {
		p.events = append(p.events, eventnote.Warning(applicationWarning, "%s", strings.Join(warnings, "; ")))
	}
}

// refused completes the plan with a submission that failed, and of which nothing is left.
func (p *plan) refused(cause error) {
	p.attempt(p.nextSubmission())
	p.status.DriverInfo = v1beta2.DriverInfo{PodName: sparksubmit.DriverPodName(p.app)}
	p.status.Queue = nil
	p.noteAttempt(v1beta2.Attempt{Reason: submissionFailed, Cause: cause.Error()})
	p.enter(v1beta2.FailedSubmissionState, eventnote.Warning(applicationSubmissionFailed, "Submission failed: %s", cause))
	p.status.AppState.ErrorMessage = eventnote.Truncate(cause.Error())
	// Airflow would understand SUBMISSION_FAILED to mean that the driver has started.
	if !p.retries() {
		p.finish()
	}
}

func (p *plan) attempt(submission string) {
	p.status.SubmissionID, p.status.LastSubmissionAttemptTime = submission, metav1.NewTime(p.now)
	p.status.SubmissionAttempts++
}

// timedOut reports whether the submission has been held up for the whole start timeout.
func (p *plan) timedOut() bool {
	since := p.status.LastSubmissionAttemptTime
	return p.startTimeout > 0 && !since.IsZero() && p.now.Sub(since.Time) >= p.startTimeout
}

// hold changes a plan whose action could not be done, so that its status gives the reason.
func (p *plan) hold(cause error) {
	queued, inQueue := errors.AsType[queuedError](cause)
	_, known := errors.AsType[waitError](cause)
	p.events = nil
	p.recheck(cmp.Or(queued.recheck, pollInterval))
	if p.action == submit {
		p.holdSubmission(inQueue, known)
	} else {
		p.status = *p.app.Status.DeepCopy()
	}
	state := &p.status.AppState
	switch {
	// The reason for a failure matters more than an error after it.
	case state.State == v1beta2.NewState || state.State == v1beta2.FailingState || sparksubmit.Finished(p.status):
	case known:
		why := eventnote.Truncate(cause.Error())
		if queued.recheck == sparkpod.RoomInterval && why != state.ErrorMessage {
			p.events = append(p.events, eventnote.Normal(applicationQueued, "First in the queue, and %s", why))
		}
		state.ErrorMessage = why
	// Each write causes another reconcile, so an error whose text varies would be retried with no back-off.
	case !strings.HasPrefix(state.ErrorMessage, retrying):
		state.ErrorMessage = eventnote.Truncate(retrying + cause.Error())
	}
}

func (p *plan) holdSubmission(inQueue, waiting bool) {
	s := &p.status
	// Airflow understands an empty state to mean that the driver has started, and Argo CD fails if there is no state.
	s.AppState.State = cmp.Or(s.AppState.State, v1beta2.SubmittedState)
	s.DriverInfo.PodName = cmp.Or(s.DriverInfo.PodName, sparksubmit.DriverPodName(p.app))
	// The start timeout does not run in a queue.
	if inQueue {
		s.LastSubmissionAttemptTime = metav1.Time{}
		return
	}
	if s.LastSubmissionAttemptTime.IsZero() {
		s.LastSubmissionAttemptTime = metav1.NewTime(p.now)
	}
	// One that waits for something else must not hold up the others.
	if waiting {
		s.Queue = nil
	}
}
