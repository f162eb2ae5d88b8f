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

	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// retrying starts the message of an error that is expected to pass.
const retrying = "retrying: "

// refusal is an error that fails a submission.
type refusal struct{ error }

// obstacle is something in the cluster to wait for.
type obstacle string

func (o obstacle) Error() string { return string(o) }

func waitFor(format string, args ...any) error {
	return obstacle("waiting for " + fmt.Sprintf(format, args...))
}

// passingForbidden is how the API server words a 403 that is no verdict on the object:
// it is starting, a new quota is not counted yet, or Usher's own role lacks the right.
var passingForbidden = []string{"not yet ready to handle request", "status unknown for quota", "cannot create resource"}

// classify makes a refusal of an error in creating an object that asking again would not cure.
func classify(err error) error {
	if meta.IsNoMatchError(err) {
		return refusal{fmt.Errorf("%w: install the batch scheduler and its CRD, or name none", err)}
	}
	status, answered := errors.AsType[*apierrors.StatusError](err)
	passing := !answered || status.ErrStatus.Code >= 500 ||
		apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsTooManyRequests(err) || apierrors.IsUnauthorized(err) ||
		slices.ContainsFunc(passingForbidden, func(words string) bool { return strings.Contains(err.Error(), words) })
	switch {
	case passing:
		return err
	case strings.Contains(err.Error(), "error looking up service account"):
		return refusal{fmt.Errorf("%w; create it, or list the namespace in the chart's spark.drivers.namespaces", err)}
	default:
		return refusal{err}
	}
}

// submitted completes the plan with a driver that exists.
func (p *plan) submitted(driver *corev1.Pod, ui v1beta2.DriverInfo, warnings []string) {
	p.attempt(submissionOf(driver))
	p.status.ExecutionAttempts++
	p.status.DriverInfo = ui
	p.noteDriver(driver, corev1.PodPending)
	p.enter(v1beta2.SubmittedState,
		normal(applicationSubmitted, "Submitted as %s", p.status.SparkApplicationID),
		normal(driverPending, "Driver %s is pending", driver.Name))
	if len(warnings) > 0 {
		p.events = append(p.events, warning(applicationWarning, "%s", strings.Join(warnings, "; ")))
	}
}

// refused completes the plan with a submission that failed, and of which nothing is left.
func (p *plan) refused(cause error) {
	p.attempt(p.nextSubmission())
	p.status.DriverInfo = v1beta2.DriverInfo{PodName: sparksubmit.DriverPodName(p.app)}
	p.enter(v1beta2.FailedSubmissionState, warning(applicationSubmissionFailed, "Submission failed: %s", cause))
	p.status.AppState.ErrorMessage = shorten(cause.Error())
	// Airflow would take SUBMISSION_FAILED to mean that the driver has started.
	if !p.retries() {
		p.finish()
	}
}

func (p *plan) attempt(submission string) {
	p.status.SubmissionID, p.status.LastSubmissionAttemptTime = submission, metav1.NewTime(p.now)
	p.status.SubmissionAttempts++
}

// outOfPatience reports whether the submission has been held up for the whole start timeout.
func (p *plan) outOfPatience() bool {
	since := p.status.LastSubmissionAttemptTime
	return p.startTimeout > 0 && !since.IsZero() && p.now.Sub(since.Time) >= p.startTimeout
}

// hold replaces a step whose action could not be done with the reason.
func (p *plan) hold(cause error) {
	stored := p.app.Status
	p.events, p.wait = nil, pollInterval
	if p.action == submit {
		// Airflow takes an empty state to mean that the driver has started, and Argo CD breaks on none.
		p.status.AppState.State = cmp.Or(p.status.AppState.State, v1beta2.SubmittedState)
		p.status.DriverInfo.PodName = cmp.Or(p.status.DriverInfo.PodName, sparksubmit.DriverPodName(p.app))
		if p.status.LastSubmissionAttemptTime.IsZero() {
			p.status.LastSubmissionAttemptTime = metav1.NewTime(p.now)
		}
	} else {
		p.status = *stored.DeepCopy()
	}
	state := &p.status.AppState
	_, known := errors.AsType[obstacle](cause)
	switch {
	// The reason for a failure matters more than a hitch after it.
	case state.State == v1beta2.NewState || state.State == v1beta2.FailingState || finished(p.status):
	case known:
		state.ErrorMessage = shorten(cause.Error())
	// Each write brings another pass, so an error whose words vary would never be backed off from.
	case !strings.HasPrefix(state.ErrorMessage, retrying):
		state.ErrorMessage = shorten(retrying + cause.Error())
	}
}
