package sparkapp

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// summarize sets the parts of the status that follow from the rest.
func (p *plan) summarize(historyURLFormat string) {
	if p.queued() {
		p.showToKueue()
	}
	s := &p.status
	state, message := s.AppState.State, s.AppState.ErrorMessage
	s.ExecutorCounts = countExecutors(s.ExecutorState)
	if p.action != submit || sparksubmit.HasDriver(*s) || sparksubmit.Finished(*s) {
		s.Queue = nil
	}
	if !sparksubmit.HasDriver(*s) {
		p.setCondition(v1beta2.ConditionDegraded, "", "")
	}
	p.setCondition(v1beta2.ConditionWaiting, whyWaiting(*s), message)
	var completed, failed string
	switch {
	case state == v1beta2.CompletedState:
		completed = "Completed"
	case state == v1beta2.KilledState, message == killedByLabel:
		failed = "Killed"
	case state != v1beta2.FailedState:
	case strings.HasPrefix(message, pastDeadline):
		failed = "DeadlineExceeded"
	case strings.HasPrefix(message, "driver "):
		failed = "DriverFailed"
	default:
		failed = submissionFailed
	}
	p.setCondition(v1beta2.ConditionComplete, completed, message)
	p.setCondition(v1beta2.ConditionFailed, failed, message)
	p.setCondition(v1beta2.ConditionFinished, cmp.Or(completed, failed), message)
	s.HistoryURL = p.historyURL(historyURLFormat)
}

func (p *plan) historyURL(format string) string {
	s := &p.status
	// A driver that never started wrote no event log.
	if format == "" || s.TerminationTime.IsZero() || s.SparkApplicationID == "" || s.DriverInfo.PodState == string(corev1.PodPending) {
		return ""
	}
	address, err := sparkaddons.IngressURL(format, p.app.Name, p.app.Namespace, s.SparkApplicationID)
	if err != nil {
		return ""
	}
	return address.String()
}

func whyWaiting(s v1beta2.SparkApplicationStatus) (reason string) {
	switch state := s.AppState.State; {
	case s.Queue != nil, strings.HasPrefix(s.AppState.ErrorMessage, awaitingKueue):
		return "Queued"
	case state == v1beta2.SubmittedState, state == v1beta2.PendingRerunState, state == v1beta2.ResumingState:
		return "Starting"
	case state == v1beta2.RunningState && s.AppState.ErrorMessage != "" && s.ExecutorCounts.Running == 0:
		return "NoExecutors"
	}
	return ""
}

// setCondition makes a condition true, or removes it if there is no reason.
func (p *plan) setCondition(name, reason, message string) {
	if reason == "" {
		meta.RemoveStatusCondition(&p.status.Conditions, name)
		return
	}
	since := metav1.NewTime(p.now)
	if sparksubmit.Finished(p.status) {
		since = p.status.TerminationTime
	}
	meta.SetStatusCondition(&p.status.Conditions, metav1.Condition{
		Type: name, Status: metav1.ConditionTrue, Reason: reason, Message: eventnote.Truncate(message),
		// kubectl wait ignores a condition of an earlier generation.
		ObservedGeneration: p.app.Generation, LastTransitionTime: since,
	})
}
