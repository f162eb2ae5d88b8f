package sparkapp

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Kueue reads only the state. It gives an application's quota back for good at COMPLETED, FAILED or SUBMISSION_FAILED, and after an
// eviction as soon as the state is not RUNNING. So the state of a queued application must follow what its pods hold.

// killGrace is how long a pod that should have gone is still waited for. One on a lost node never goes.
const killGrace = time.Minute

func (in input) queued() bool { return sparksubmit.Queued(in.app) }

// showToKueue replaces the states that Kueue would misread, and says what a suspended application waits for.
func (p *plan) showToKueue() {
	switch state := &p.status.AppState; state.State {
	case v1beta2.FailedSubmissionState:
		state.State = v1beta2.PendingRerunState
	case v1beta2.KilledState:
		*state = v1beta2.ApplicationState{State: v1beta2.FailedState, ErrorMessage: killedByLabel}
	case v1beta2.SuspendedState:
		if p.suspended() {
			state.ErrorMessage = awaitingKueue + p.app.Labels[v1beta2.LabelQueueName]
		}
	}
}

const awaitingKueue = "waiting for Kueue to admit it from the queue "

// readShownState undoes showToKueue for a submission that is to be retried. Any other rerun starts with no attempts.
func (p *plan) readShownState() {
	s := &p.status
	if last := len(s.Attempts) - 1; s.AppState.State == v1beta2.PendingRerunState && s.SubmissionAttempts > 0 && last >= 0 && s.Attempts[last].Reason == submissionFailed {
		s.AppState.State = v1beta2.FailedSubmissionState
	}
}

// vacating reports whether a running application is to be stopped and still has pods, which it then plans to delete.
func (p *plan) vacating() bool {
	stopping := p.suspended() || sparksubmit.Killed(p.app) || p.status.StartTime != nil && p.overdue()
	if p.status.AppState.State != v1beta2.RunningState || !stopping {
		return false
	}
	// A run that has ended by itself keeps its result.
	if p.driver != nil && (!metav1.IsControlledBy(p.driver, p.app) || p.driver.DeletionTimestamp.IsZero() && kube.Ended(sparkpod.Phase(p.driver))) {
		return false
	}
	p.vacated = true
	for _, pod := range p.occupants() {
		since := pod.DeletionTimestamp
		if since.IsZero() && p.driver == nil {
			// A driver that is stopping may still replace an executor, which the garbage collector then deletes.
			since = &pod.CreationTimestamp
		}
		if since.IsZero() || !p.due(since.Add(killGrace)) {
			p.action, p.vacated = vacate, false
		}
	}
	return !p.vacated
}

// occupants are the pods of the run that have not ended. Once the driver is gone, only their labels tell its executors.
func (in input) occupants() []*corev1.Pod {
	return slices.DeleteFunc(append([]*corev1.Pod{in.driver}, in.executors...), func(pod *corev1.Pod) bool {
		return pod == nil || kube.Ended(pod.Status.Phase) || in.driver != nil && pod != in.driver && !metav1.IsControlledBy(pod, in.driver)
	})
}

// holdsQuota reports whether the end of a queued run must wait for its pods, which it then plans to stop.
func (p *plan) holdsQuota() bool {
	if !p.queued() || len(p.occupants()) == 0 || p.due(p.status.TerminationTime.Add(lingerGrace+killGrace)) {
		return false
	}
	p.freeResources()
	return true
}

// toVacate returns the pods to delete now. Even a driver that is stopping replaces a deleted executor, and the two together
// would exceed the quota. So the executors stay until the driver has ended, or should have.
func (in input) toVacate() []*corev1.Pod {
	switch driver := in.driver; {
	case driver == nil:
		return nil
	case kube.Ended(driver.Status.Phase):
	case driver.DeletionTimestamp.IsZero():
		return []*corev1.Pod{driver}
	case in.now.Before(driver.DeletionTimestamp.Time):
		return nil
	}
	return slices.DeleteFunc(in.occupants(), func(pod *corev1.Pod) bool { return !pod.DeletionTimestamp.IsZero() })
}

// vacate deletes the driver only if it is as it was seen: it may have just succeeded.
func (r *reconciler) vacate(ctx context.Context, in input) error {
	for _, pod := range in.toVacate() {
		if pod == in.driver {
			return expectations.StaleIfChanged(client.IgnoreNotFound(r.DeleteUnchanged(ctx, pod.DeepCopy())))
		}
		if err := r.DeleteSame(ctx, pod.DeepCopy()); err != nil {
			return err
		}
	}
	return nil
}

// followEdit stands in for invalidate. Kueue edits the spec at each admission and eviction, so an edit neither
// resets the retries nor uses one, and it restarts only a driver that is still at work.
func (p *plan) followEdit() {
	p.advance()
	if sparksubmit.HasDriver(p.status) {
		p.interrupt("SpecChanged")
		p.action = 0
		p.status.SuspendedAttempts++
		p.rerun("The spec has changed")
	}
}
