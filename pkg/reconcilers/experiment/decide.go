package experiment

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// maxBatch is the most trials created in one reconcile, so that a wide experiment starts soon and holds no worker for long.
const maxBatch = 16

// plan is one step of an experiment. Its methods are pure.
type plan struct {
	// In this copy of the input, exp.Status and trials are as they will be once the plan is carried out.
	input
	// pointsWanted asks for another decision, with that many points in its input.
	pointsWanted int
	// create and remove are in the order they were suggested. At most one of them is set.
	create, remove []*v1beta1.Trial
	// stop are the trials to tell to stop.
	stop []*v1beta1.Trial
	// requests is how many points have been asked for in all, for the Suggestion.
	requests int
	events   []eventnote.Event
	// err is a failure that is worth a retry. Otherwise wait is the time until another step is due, or zero.
	err  error
	wait time.Duration
}

func decide(in input) *plan {
	p := &plan{input: in, requests: len(in.trials)}
	p.exp = new(*in.exp)
	p.exp.Status = *in.exp.Status.DeepCopy()
	p.evaluate()
	reason, message, left := p.cutShort()
	// The experiment ends after its trials, so that its result includes theirs.
	stopped := reason != "" && p.stopTrials()
	switch {
	case p.exp.IsCompleted():
		p.err = p.failure
	case stopped:
		p.end(reason, message)
	case reason != "":
		p.conclude()
	case p.applyLimits():
	default:
		p.applyBudgets()
		p.conclude()
	}
	if !isSettled(p.exp) {
		p.wait = controllers.Sooner(p.wait, left)
	}
	p.addEvent(in.exp.Status.Conditions)
	return p
}

// evaluate brings the status up to date with the trials, and starts or resumes the experiment.
func (p *plan) evaluate() {
	exp, trials, now, status := p.exp, p.trials, p.now, &p.exp.Status
	if !status.Conditions.IsTrue(v1beta1.ExperimentCreated) {
		status.StartTime = new(metav1.NewTime(now))
		status.Conditions.Set(v1beta1.ExperimentCreated, corev1.ConditionTrue, v1beta1.ExperimentCreatedReason, "Experiment is created", now)
	}
	if resumes(exp) {
		status.CompletionTime = nil
		status.Conditions.Remove(v1beta1.ExperimentSucceeded)
		status.Conditions.Set(v1beta1.ExperimentRestarting, corev1.ConditionTrue, v1beta1.ExperimentRestartingReason,
			fmt.Sprintf("maxTrialCount was raised to %d", budget(exp)), now)
	}
	if !isSettled(exp) || len(trials) > int(status.Trials) {
		tally(exp, trials)
	}
}

// applyLimits ends the experiment at its goal or at one of its counts, and reports whether it did.
func (p *plan) applyLimits() bool {
	exp, trials, status := p.exp, p.trials, &p.exp.Status
	failed := status.TrialsFailed + status.TrialMetricsUnavailable
	ended := int(status.Trials - status.TrialsPending - status.TrialsRunning)
	switch limit := exp.Spec.MaxFailedTrialCount; {
	case reachesGoal(exp):
		p.finish(v1beta1.ExperimentSucceeded, v1beta1.ExperimentGoalReachedReason, "A trial has reached the goal")
	case limit != nil && failed > 0 && failed >= *limit:
		p.finish(v1beta1.ExperimentFailed, v1beta1.ExperimentFailedReason,
			fmt.Sprintf("Trials that failed or reported no objective: %d; maxFailedTrialCount: %d. %s", failed, *limit, lastFailure(trials)))
	case ended >= budget(exp):
		p.end(v1beta1.ExperimentMaxTrialsReachedReason, fmt.Sprintf("The budget of %d trials is spent", budget(exp)))
	}
	return exp.IsCompleted()
}

// applyBudgets fills the free places with new trials, or deletes the newest if parallelTrialCount was lowered.
func (p *plan) applyBudgets() {
	parallel, active := min(max(int(*p.exp.Spec.ParallelTrialCount), 1), trialspec.MaxParallelTrials), p.active()
	free := max(min(parallel-len(active), budget(p.exp)-len(p.trials)), 0)
	if p.exp.Spec.Suspend {
		free = 0
	}
	p.requests += free
	switch {
	case p.failure != nil:
	case p.warmStart != nil:
		// No trial is made from it before it is stored.
		p.storeWarmStart()
	case len(active) > parallel:
		// A trial that is being deleted still holds its place, but no other need be deleted to make up for it.
		staying := slices.DeleteFunc(active, func(trial *v1beta1.Trial) bool { return trial.DeletionTimestamp != nil })
		p.remove = staying[min(parallel, len(staying)):]
		p.trials = without(p.trials, p.remove...)
	case free > 0 && p.found == nil:
		if p.failure = refusedTrials(p.trials); p.failure == nil {
			p.pointsWanted = min(free, maxBatch)
		}
	case free > 0:
		p.create, p.failure = p.newTrials(min(free, maxBatch))
		p.trials = slices.Concat(p.trials, p.create)
	}
}

// conclude counts the trials again, and says what holds the experiment up.
func (p *plan) conclude() {
	tally(p.exp, p.trials)
	status, failure := &p.exp.Status, p.failure
	if len(p.trials) > 0 {
		status.Conditions.Set(v1beta1.ExperimentRunning, corev1.ConditionTrue, v1beta1.ExperimentRunningReason, "Experiment is running", p.now)
	}
	if errors.Is(failure, errExhausted) && status.TrialsPending+status.TrialsRunning == 0 {
		p.end(v1beta1.ExperimentSuggestionEndReachedReason, fmt.Sprintf("The algorithm has no point left after %d trials", len(p.trials)))
		return
	}
	if failure == nil || errors.Is(failure, errExhausted) || errors.Is(failure, errSearching) {
		failure = stalledTrials(p.trials)
	}
	p.noteSuspension()
	p.err, p.wait = stall.Record(&status.Conditions, failure, p.now), slowSearch
	switch {
	case errors.Is(p.failure, errStarting):
		p.wait = time.Second
	case failure != nil:
		p.wait = recheckStall
	case p.warmStart != nil:
		p.wait = batchDelay
	}
}

// end finishes an experiment that will run no more trials. It has succeeded only if it has a result.
func (p *plan) end(reason, message string) {
	if p.exp.Status.CurrentOptimalTrial.BestTrialName != "" {
		p.finish(v1beta1.ExperimentSucceeded, reason, message)
		return
	}
	if reason != v1beta1.StoppedReason && reason != v1beta1.DeadlineExceededReason {
		reason = v1beta1.ExperimentFailedReason
	}
	p.finish(v1beta1.ExperimentFailed, reason, strings.TrimSpace(message+", and no trial has a result. "+lastFailure(p.trials)))
}

func (p *plan) finish(kind v1beta1.ConditionType, reason, message string) {
	p.exp.Status.CompletionTime = new(metav1.NewTime(p.now))
	p.exp.Status.Conditions.Remove(v1beta1.Stalled)
	p.exp.Status.Conditions.Remove(v1beta1.ExperimentSuspended)
	p.exp.Status.Conditions.Finish(kind, reason, eventnote.Truncate(message), p.now)
}

// addEvent reports the experiment's end or suspension, or a stall with a new reason.
func (p *plan) addEvent(before v1beta1.Conditions) {
	last := p.exp.Status.Conditions[len(p.exp.Status.Conditions)-1]
	switch old := before.Get(last.Type); {
	case old != nil && old.Reason == last.Reason && old.Status == last.Status:
	case last.Type == v1beta1.Stalled, last.Type == v1beta1.ExperimentFailed:
		p.events = append(p.events, eventnote.Warning(last.Reason, "%s", last.Message))
	case last.Type == v1beta1.ExperimentSucceeded, last.Type == v1beta1.ExperimentSuspended:
		p.events = append(p.events, eventnote.Normal(last.Reason, "%s", last.Message))
	}
}

// budget is capped here as well as at admission, for an experiment that has none or that Katib admitted.
func budget(exp *v1beta1.Experiment) int {
	if exp.Spec.MaxTrialCount == nil {
		return trialspec.MaxTrials
	}
	return min(int(*exp.Spec.MaxTrialCount), trialspec.MaxTrials)
}

func resumes(exp *v1beta1.Experiment) bool {
	return exp.IsResumable() && exp.Spec.MaxTrialCount != nil && budget(exp) > int(exp.Status.Trials)
}

// isSettled reports whether an experiment and all its trials have ended.
// Its result is then final, even if Trials are deleted to save room.
func isSettled(exp *v1beta1.Experiment) bool {
	return exp.IsCompleted() && !resumes(exp) && exp.Status.TrialsPending+exp.Status.TrialsRunning == 0
}

func (in input) active() []*v1beta1.Trial {
	return slices.DeleteFunc(slices.Clone(in.trials), (*v1beta1.Trial).IsCompleted)
}

func without(trials []*v1beta1.Trial, removed ...*v1beta1.Trial) []*v1beta1.Trial {
	return slices.DeleteFunc(slices.Clone(trials), func(trial *v1beta1.Trial) bool { return slices.Contains(removed, trial) })
}
