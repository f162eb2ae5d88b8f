package why

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const moreSparkMemory = "Raise memoryOverhead or memory of the driver or the executors. Python and native code use the overhead."

func conditionOf(conditions []metav1.Condition, name string) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(conditions, name), metav1.Condition{})
}

func (e *Explainer) summarizeApplication(a *Answer, app *spark.SparkApplication) {
	status := &app.Status
	state, message := status.AppState.State, status.AppState.ErrorMessage
	switch degraded := conditionOf(status.Conditions, spark.ConditionDegraded); {
	case state == spark.CompletedState, state == spark.SucceedingState:
		a.say(Completed, "", "It has completed")
	case state == spark.KilledState, conditionOf(status.Conditions, spark.ConditionFailed).Reason == "Killed":
		a.say(Failed, "Killed", "It was killed by the label %s", spark.LabelApplicationState)
	case state == spark.FailedState, state == spark.FailingState && cmp.Or(app.Spec.RestartPolicy.Type, spark.Never) == spark.Never:
		e.sayLastAttempt(a, app, Failed)
	case state == spark.FailingState, state == spark.FailedSubmissionState:
		e.sayLastAttempt(a, app, Degraded)
	case conditionOf(status.Conditions, spark.ConditionWaiting).Reason == queued:
		a.say(Waiting, queued, "It is %s", message)
	case ptr.Deref(app.Spec.Suspend, false):
		e.resume(a)
	case state == spark.NewState && !sparksubmit.RunsHere(&app.Spec):
		a.say(Waiting, "", "It is left to %s", *app.Spec.ManagedBy)
	case state == spark.NewState:
		e.unseen(a, app)
	case state == spark.RunningState && message == "" && degraded.Message == "":
		a.say(Healthy, "", "It is running")
	case state == spark.RunningState && conditionOf(status.Conditions, spark.ConditionWaiting).Reason == "":
		a.say(Degraded, degraded.Reason, "%s", cmp.Or(message, degraded.Message))
	case message == "", state == spark.InvalidatingState, state == spark.PendingRerunState:
		a.say(Waiting, "", "%s", cmp.Or(message, "It is starting"))
	default:
		a.say(Stuck, "", "%s", message)
		a.Fix = asSaid
	}
}

func (e *Explainer) sayLastAttempt(a *Answer, app *spark.SparkApplication, verdict Verdict) {
	// The Spark operator records no attempts.
	last := spark.Attempt{Reason: exited}
	if attempts := app.Status.Attempts; len(attempts) > 0 {
		last = attempts[len(attempts)-1]
	}
	if reason := conditionOf(app.Status.Conditions, spark.ConditionFailed).Reason; reason != "" && reason != "DriverFailed" {
		last.Reason = reason
	}
	a.say(verdict, last.Reason, "%s", cmp.Or(app.Status.AppState.ErrorMessage, last.Cause, "Its driver has failed"))
	a.quote(strings.Join(last.Log, "\n"))
	if a.Fix = cmp.Or(a.Fix, asSaid); a.Reason == "OOMKilled" {
		a.Fix = moreSparkMemory
	}
	if pod := app.Status.DriverInfo.PodName; pod != "" && last.ExitCode != nil {
		a.Path, a.Command = []Ref{{"Pod", pod}}, e.Commands.In(app.Namespace, "usher", "spark", "logs", app.Name)
	}
}

func (e *Explainer) inspectApplication(ctx context.Context, a *Answer, app *spark.SparkApplication) {
	if a.Verdict == Failed || a.Reason != "" && a.Verdict == Degraded {
		e.addPlacement(ctx, a, app)
	} else if a.Verdict != Healthy {
		e.blameSparkPod(ctx, a, app)
	}
}

// addPlacement adds to a failure that a status has recorded, if the failed pod is still there and architectures were the cause.
func (e *Explainer) addPlacement(ctx context.Context, a *Answer, object client.Object) {
	if len(a.Path) == 0 {
		return
	}
	for _, found := range e.faults(ctx).pods[keyOf(object)] {
		if a.Path[len(a.Path)-1].Name == found.object.Name {
			e.inspectPlacement(ctx, a, found.object)
		}
	}
}

// blameSparkPod replaces a status message about a pod with what the pod itself tells.
func (e *Explainer) blameSparkPod(ctx context.Context, a *Answer, object client.Object) {
	through, pod := e.podBelow(ctx, a, object, Stuck, Waiting)
	if pod == nil || pod.Verdict == Waiting && a.Verdict != Waiting {
		return
	}
	a.blame(through, pod)
	switch {
	case len(through) > 0:
		a.Summary = "One of its executors does not run."
	case pod.Verdict == Stuck:
		a.Verdict, a.Summary = Stuck, "Its driver does not run."
	}
}

func (e *Explainer) summarizeSchedule(a *Answer, schedule *spark.ScheduledSparkApplication) {
	switch status := &schedule.Status; {
	case status.Reason != "":
		a.say(Stuck, string(status.ScheduleState), "It cannot start a run: %s", status.Reason)
		a.Fix = asSaid
	case ptr.Deref(schedule.Spec.Suspend, false):
		e.resume(a)
	case status.ScheduleState == "":
		e.unseen(a, schedule)
	case !status.NextRun.IsZero() && e.Now.Sub(status.NextRun.Time) > 2*patience && status.ObservedSchedule != "":
		a.say(Stuck, noController, "Its run of %s has not started", status.NextRun.UTC().Format(time.RFC3339))
		a.Command = e.Commands.In("", "usher", "doctor")
	case status.ConsecutiveSkips > 0, status.LastResult == spark.RunReplaced:
		a.say(Degraded, "Skipped", "A run was still unfinished at the next time: %s", status.LastResultMessage)
	case status.ConsecutiveFailures > 0:
		a.say(Failed, "RunFailed", "Its last run to end has failed (%d in a row): %s", status.ConsecutiveFailures, status.LastResultMessage)
		a.Fix = asSaid
	default:
		a.say(Healthy, "", "Its next run is at %s", status.NextRun.UTC().Format(time.RFC3339))
	}
}

func (e *Explainer) inspectSchedule(ctx context.Context, a *Answer, schedule *spark.ScheduledSparkApplication) {
	if a.Verdict == Stuck || a.Verdict == Waiting {
		return
	}
	for _, run := range slices.Backward(e.owned(ctx, a, schedule, inventory.Application)) {
		ended := sparksubmit.Finished(run.(*spark.SparkApplication).Status)
		if ended && (a.Verdict != Failed || run.GetName() != schedule.Status.LastEndedRunName) {
			continue
		}
		if answer := e.Explain(ctx, run); answer.Verdict.NeedsAttention() {
			if a.blame(nil, answer); ended {
				a.Summary = sentence(cutBefore(a.Summary, ":"))
			} else {
				a.Verdict, a.Summary = answer.Verdict, "Its current run has a problem."
			}
			return
		}
	}
}

func (e *Explainer) summarizeServer(a *Answer, server *v1alpha1.SparkConnect) {
	conditions := server.Status.Conditions
	ready, waiting := conditionOf(conditions, v1alpha1.ConditionServerPodReady), conditionOf(conditions, v1alpha1.ConditionWaiting)
	restarted := conditionOf(conditions, v1alpha1.ConditionRestarted)
	_, obstacle, _ := strings.Cut(ready.Message, ": ")
	switch isReady := server.Status.State == v1alpha1.SparkConnectStateReady; {
	case server.Status.State == "":
		e.unseen(a, server)
	case isReady && obstacle == "":
		a.say(Healthy, "", "It takes queries")
	case isReady:
		a.say(Degraded, "", "It takes queries, but %s", obstacle)
		a.Fix = asSaid
	case waiting.Reason == queued:
		a.say(Waiting, queued, "%s", waiting.Message)
	case waiting.Reason == "Refused":
		a.say(Stuck, waiting.Reason, "Its pod cannot be created: %s", waiting.Message)
	case restarted.Status == metav1.ConditionTrue:
		a.say(Stuck, restarted.Reason, "Its server has failed, and is started again: %s", restarted.Message)
		a.Fix = asSaid
	default:
		a.say(Waiting, "", "%s", cmp.Or(ready.Message, "It is starting"))
	}
}

func (e *Explainer) inspectServer(ctx context.Context, a *Answer, server *v1alpha1.SparkConnect) {
	if a.Verdict == Waiting || a.Verdict == Degraded {
		e.blameSparkPod(ctx, a, server)
	}
}
