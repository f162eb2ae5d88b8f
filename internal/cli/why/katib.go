package why

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialmetrics"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func (a *Answer) sayCondition(verdict Verdict, c *katib.Condition) {
	if a.say(verdict, c.Reason, "%s", cmp.Or(c.Message, string(c.Type))); verdict.NeedsAttention() {
		a.Fix = cmp.Or(a.Fix, asSaid)
	}
}

func (e *Explainer) summarizeExperiment(a *Answer, exp *katib.Experiment) {
	switch status, conditions := &exp.Status, exp.Status.Conditions; {
	case conditions.IsTrue(katib.ExperimentFailed):
		a.sayCondition(Failed, conditions.Get(katib.ExperimentFailed))
	case conditions.IsTrue(katib.ExperimentSucceeded):
		a.sayCondition(Completed, conditions.Get(katib.ExperimentSucceeded))
	case conditions.IsTrue(katib.Stalled):
		a.sayCondition(Stuck, conditions.Get(katib.Stalled))
	case conditions.IsTrue(katib.ExperimentSuspended):
		e.resume(a)
	case len(conditions) == 0:
		e.unseen(a, exp)
	case status.TrialsFailed+status.TrialMetricsUnavailable >= 2 && status.CurrentOptimalTrial.BestTrialName == "":
		a.say(Degraded, noResult, "%d trials have failed, and none has a result", status.TrialsFailed+status.TrialMetricsUnavailable)
	case status.TrialsRunning == 0:
		a.say(Waiting, "", "No trial is running (%d pending)", status.TrialsPending)
	default:
		a.say(Healthy, "", "Its trials are under way (%d so far, %d running, %d failed)", status.Trials, status.TrialsRunning, status.TrialsFailed+status.TrialMetricsUnavailable)
	}
}

func (e *Explainer) inspectExperiment(ctx context.Context, a *Answer, exp *katib.Experiment) {
	status := &exp.Status
	if a.Verdict == Failed || a.Reason == noResult {
		// A failure's message ends with what the last of these says.
		if trial := e.lastOf(ctx, a, exp, slices.Concat(status.FailedTrialList, status.MetricsUnavailableTrialList)); trial != nil {
			a.Summary = sentence(cutBefore(a.Summary, "Trial "+trial.Name+": "))
			a.blame(nil, trial)
		}
		return
	}
	switch through, pod := e.podBelow(ctx, a, exp, Stuck); {
	case pod != nil && a.Verdict == Stuck:
		a.Summary = "None of its trials makes progress."
		a.blame(through, pod)
	case pod != nil:
		a.Verdict, a.Summary = Degraded, "One of its pods is stuck."
		a.blame(through, pod)
	case a.Reason == stall.NoPrimaryPod:
		e.blameRefusal(ctx, a, exp)
	case a.Verdict == Waiting && a.Reason == "":
		if trial := e.lastOf(ctx, a, exp, status.PendingTrialList); trial != nil {
			a.blame(nil, trial)
		}
	}
}

// lastOf explains the trial that the experiment's message names, or else the last of the names. It is nil if that trial is gone.
func (e *Explainer) lastOf(ctx context.Context, a *Answer, exp *katib.Experiment, names []string) *Answer {
	if len(names) == 0 {
		return nil
	}
	name := names[len(names)-1]
	if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(a.Summary, "Trial "+name+": ") }); i >= 0 {
		name = names[i]
	}
	found := e.list(ctx, inventory.Named(inventory.Trial, exp.Namespace, name))
	if a.Unchecked = append(a.Unchecked, found.gap...); len(found.objects) == 0 {
		return nil
	}
	return e.Explain(ctx, found.objects[0])
}

func (e *Explainer) summarizeTrial(a *Answer, trial *katib.Trial) {
	conditions := trial.Status.Conditions
	switch state := trialmetrics.State(trial); {
	case state == katib.TrialFailed, state == katib.TrialMetricsUnavailable:
		a.sayCondition(Failed, conditions.Get(state))
		e.addLastFailure(a, trial)
	case trial.IsCompleted():
		a.sayCondition(Completed, conditions.Get(state))
	case conditions.IsTrue(katib.Stalled):
		a.sayCondition(Stuck, conditions.Get(katib.Stalled))
	case conditions.IsTrue(katib.TrialCrashed):
		a.sayCondition(Degraded, conditions.Get(katib.TrialCrashed))
		e.addLastFailure(a, trial)
	case conditions.IsTrue(katib.TrialQueued):
		a.say(Waiting, queued, "%s", conditions.Get(katib.TrialQueued).Message)
	case conditions.IsTrue(katib.TrialDiverged):
		a.sayCondition(Degraded, conditions.Get(katib.TrialDiverged))
	case conditions.IsTrue(katib.TrialAmbiguousMetric):
		a.sayCondition(Degraded, conditions.Get(katib.TrialAmbiguousMetric))
	case len(conditions) == 0:
		e.unseen(a, trial)
	case state == katib.TrialRunning:
		a.say(Healthy, "", "It is running")
	default:
		a.say(Waiting, "", "It is starting")
	}
}

func (e *Explainer) addLastFailure(a *Answer, trial *katib.Trial) {
	a.quote(trial.Status.LastLines)
	failure := ptr.Deref(trial.Status.LastFailure, katib.PodFailure{})
	switch {
	case a.Reason == katib.DeadlineExceededReason:
	case failure.Pod != "":
		a.Path, a.Reason, a.Fix = []Ref{{"Pod", failure.Pod}}, failure.Reason, cmp.Or(fixes[failure.Reason], readLog)
		a.Command = e.Commands.In(trial.Namespace, "usher", "trials", trial.Name)
	case trial.Status.Conditions.IsTrue(katib.TrialDiverged):
		a.Reason = trial.Status.Conditions.Get(katib.TrialDiverged).Reason
		a.Fix = fixes[a.Reason]
	}
}

func (e *Explainer) inspectTrial(ctx context.Context, a *Answer, trial *katib.Trial) {
	if len(a.Path) > 0 || a.Verdict == Failed {
		e.addPlacement(ctx, a, trial)
		return
	}
	switch through, pod := e.podBelow(ctx, a, trial, Stuck, Waiting); {
	case pod != nil && (pod.Verdict == Stuck || a.Verdict == Healthy || a.Reason == stall.PodPending):
		if a.Verdict != Stuck {
			a.Verdict = pod.Verdict
		}
		a.Summary = "One of its pods does not run."
		a.blame(through, pod)
	case a.Reason == stall.NoPrimaryPod:
		e.blameRefusal(ctx, a, trial)
	}
}

func cutBefore(text, separator string) string {
	before, _, _ := strings.Cut(text, separator)
	return before
}
