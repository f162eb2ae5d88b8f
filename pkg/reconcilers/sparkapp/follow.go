package sparkapp

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	// creationGrace is how long after its submission a driver may be missing.
	creationGrace = 10 * time.Second
	// pollInterval is the time between looks at what no watch reports.
	pollInterval = 2 * time.Second
)

// follow updates the status from the pods.
func (p *plan) follow() {
	if p.driver == nil {
		// A step may have deleted it for the deadline, and then failed to write the status.
		if p.overdue() {
			return
		}
		if p.status.AppState.State != v1beta2.SubmittedState || p.due(p.status.LastSubmissionAttemptTime.Add(creationGrace)) {
			p.status.DriverInfo.PodState = ""
			p.events = append(p.events, eventnote.Warning(driverNotFound, "Driver %s was not found", p.status.DriverInfo.PodName))
			p.fail(v1beta2.Attempt{Reason: "NotFound"}, "driver pod not found")
		}
		return
	}
	phase := sparkpod.Phase(p.driver)
	// A pod never goes back to Pending, but the cache can be behind a read that bypassed it.
	if phase == corev1.PodPending && p.status.AppState.State == v1beta2.RunningState {
		return
	}
	p.noteDriver(p.driver, phase)
	p.followExecutors(phase == corev1.PodSucceeded)
	p.followPhase(phase)
	p.recheck(p.findings.Recheck)
	if p.unwatched && sparksubmit.HasDriver(p.status) {
		p.recheck(pollInterval)
	}
}

func (p *plan) followPhase(phase corev1.PodPhase) {
	state, name := p.status.AppState.State, p.driver.Name
	switch phase {
	case corev1.PodPending:
		p.awaitStart()
	case corev1.PodRunning:
		if state != v1beta2.RunningState {
			p.enter(v1beta2.RunningState, eventnote.Normal(driverRunning, "Driver %s is running", name))
		}
		why := eventnote.Truncate(p.findings.Obstacle)
		if why != "" && p.status.AppState.ErrorMessage == "" {
			p.events = append(p.events, eventnote.Warning(executorPending, "Waiting for executors: %s", why))
		}
		p.status.AppState.ErrorMessage = why
	case corev1.PodSucceeded:
		p.status.TerminationTime, p.status.ConsecutiveFailures = metav1.NewTime(p.now), 0
		p.noteAttempt(v1beta2.Attempt{Reason: "Completed", ExitCode: new(int32(0))})
		p.settleExecutors(v1beta2.ExecutorCompletedState)
		p.enter(v1beta2.SucceedingState, eventnote.Normal(driverCompleted, "Driver %s completed", name))
	case corev1.PodFailed:
		p.events = append(p.events, eventnote.Warning(driverFailed, "Driver %s failed", name))
		if err := p.findings.LogError; err != nil {
			p.events = append(p.events, eventnote.Warning(applicationWarning, "The cause is not known, as the log of %s cannot be read: %s", name, err))
		}
		p.fail(p.failedAttempt())
	default:
		if state != v1beta2.UnknownState {
			p.enter(v1beta2.UnknownState, eventnote.Warning(driverUnknown, "The state of driver %s is unknown", name))
		}
	}
}

func (p *plan) noteDriver(driver *corev1.Pod, phase corev1.PodPhase) {
	p.status.SparkApplicationID = cmp.Or(driver.Labels[v1beta2.LabelSparkAppSelector], p.status.SparkApplicationID)
	info := &p.status.DriverInfo
	info.PodName, info.PodState, info.CreationTimestamp = driver.Name, string(phase), driver.CreationTimestamp
	if kube.Ended(phase) {
		info.TerminationTime = metav1.NewTime(p.now)
		if exit := sparkpod.State(driver).Terminated; exit != nil && !exit.FinishedAt.IsZero() {
			info.TerminationTime = exit.FinishedAt
		}
	}
}

// awaitStart says why the driver has not started.
func (p *plan) awaitStart() {
	why := eventnote.Truncate(cmp.Or(p.findings.Obstacle, sparkpod.WhyPending(p.driver)))
	if why != "" && why != p.status.AppState.ErrorMessage {
		p.events = append(p.events, eventnote.Warning(driverPending, "Driver %s is pending: %s", p.driver.Name, why))
	}
	p.status.AppState = v1beta2.ApplicationState{State: v1beta2.SubmittedState, ErrorMessage: why}
	if deadline := sparkpod.StartDeadline(p.driver, why, p.startTimeout); !deadline.IsZero() && p.due(deadline) {
		p.fail(v1beta2.Attempt{Reason: "StartTimeout"}, "driver "+sparkpod.WhyNotStarted(why, p.startTimeout))
	}
}

func (p *plan) fail(attempt v1beta2.Attempt, why string) {
	attempt.Cause = cmp.Or(attempt.Cause, why)
	p.noteAttempt(attempt)
	started := p.status.AppState.State != v1beta2.SubmittedState
	if created := p.status.DriverInfo.CreationTimestamp; started && p.now.Sub(created.Time) > steadyRun {
		p.status.ConsecutiveFailures = 0
	}
	p.status.ConsecutiveFailures++
	p.status.TerminationTime = metav1.NewTime(p.now)
	p.status.AppState = v1beta2.ApplicationState{State: v1beta2.FailingState, ErrorMessage: eventnote.Truncate(why)}
	p.settleExecutors(v1beta2.ExecutorFailedState)
	// Airflow would understand FAILING to mean that the driver has started.
	if !started && !p.retries() {
		p.finish()
	}
}
