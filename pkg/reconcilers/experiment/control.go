package experiment

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/katib"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// cutShort says why the experiment and its trials must end now. Otherwise the reason is "", and left is the time until a deadline, or zero.
func (p *plan) cutShort() (reason, message string, left time.Duration) {
	seconds := p.exp.Spec.ActiveDeadlineSeconds
	switch {
	case katib.StopRequested(p.exp):
		return v1beta1.StoppedReason, "The annotation " + v1beta1.AnnotationStop + " has stopped the experiment", 0
	case seconds == nil || p.exp.Status.StartTime == nil:
		return "", "", 0
	}
	if left = katib.Deadline(p.exp.Status.StartTime.Time, *seconds).Sub(p.now); left > 0 {
		return "", "", left
	}
	return v1beta1.DeadlineExceededReason, fmt.Sprintf("The experiment has run for its activeDeadlineSeconds of %d", *seconds), 0
}

// stopTrials asks the active trials to stop, and reports whether none is left to wait for.
func (p *plan) stopTrials() (stopped bool) {
	stopped = true
	for _, trial := range p.active() {
		stopped = stopped && trial.DeletionTimestamp != nil
		if !katib.StopRequested(trial) && trial.DeletionTimestamp == nil {
			p.stop = append(p.stop, trial)
		}
	}
	return stopped
}

// noteSuspension keeps the condition Suspended last, where kubectl looks, for as long as it is true.
func (p *plan) noteSuspension() {
	conditions := &p.exp.Status.Conditions
	if !p.exp.Spec.Suspend {
		conditions.Remove(v1beta1.ExperimentSuspended)
		return
	}
	conditions.Set(v1beta1.ExperimentSuspended, corev1.ConditionTrue, "ExperimentSuspended", "No new trial starts while spec.suspend is true", p.now)
	conditions.MoveLast(v1beta1.ExperimentSuspended)
}
