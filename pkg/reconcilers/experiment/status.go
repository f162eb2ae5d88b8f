package experiment

import (
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// What keeps ReconcileTrials from adding trials, other than a failure.
var (
	errExhausted = errors.New("the algorithm has no point left")
	errSearching = errors.New("the search is still running")
)

// judge brings exp.Status up to date with the trials, and starts, resumes or ends the experiment.
func judge(exp *v1beta1.Experiment, trials []*v1beta1.Trial, now time.Time) {
	status := &exp.Status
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
	if exp.IsCompleted() {
		if !isSettled(exp) || len(trials) > int(status.Trials) {
			tally(exp, trials)
		}
		return
	}

	tally(exp, trials)
	failed := status.TrialsFailed + status.TrialMetricsUnavailable
	ended := int(status.Trials - status.TrialsPending - status.TrialsRunning)
	switch limit := exp.Spec.MaxFailedTrialCount; {
	case reachesGoal(exp):
		finish(exp, v1beta1.ExperimentSucceeded, v1beta1.ExperimentGoalReachedReason, "A trial has reached the goal", now)
	case limit != nil && failed > 0 && failed >= *limit:
		finish(exp, v1beta1.ExperimentFailed, v1beta1.ExperimentFailedReason,
			fmt.Sprintf("Trials that failed or reported no objective: %d; maxFailedTrialCount: %d. %s", failed, *limit, lastFailure(trials)), now)
	case ended >= budget(exp):
		finish(exp, v1beta1.ExperimentSucceeded, v1beta1.ExperimentMaxTrialsReachedReason,
			fmt.Sprintf("The budget of %d trials is spent", budget(exp)), now)
	}
}

func resumes(exp *v1beta1.Experiment) bool {
	return exp.IsResumable() && exp.Spec.MaxTrialCount != nil && budget(exp) > int(exp.Status.Trials)
}

// isSettled reports whether an experiment and all its trials have ended.
// Its result then stands, even if Trials are deleted to save room.
func isSettled(exp *v1beta1.Experiment) bool {
	return exp.IsCompleted() && !resumes(exp) && exp.Status.TrialsPending+exp.Status.TrialsRunning == 0
}

// conclude records in exp.Status how ReconcileTrials went, and returns its error if that is worth a retry.
func conclude(exp *v1beta1.Experiment, trials []*v1beta1.Trial, outcome error, now time.Time) error {
	tally(exp, trials)
	status := &exp.Status
	if len(trials) > 0 {
		status.Conditions.Set(v1beta1.ExperimentRunning, corev1.ConditionTrue, v1beta1.ExperimentRunningReason, "Experiment is running", now)
	}
	if errors.Is(outcome, errExhausted) && status.TrialsPending+status.TrialsRunning == 0 {
		finish(exp, v1beta1.ExperimentSucceeded, v1beta1.ExperimentSuggestionEndReachedReason,
			fmt.Sprintf("The algorithm has no point left after %d trials", len(trials)), now)
		return nil
	}
	if outcome == nil || errors.Is(outcome, errExhausted) || errors.Is(outcome, errSearching) {
		outcome = stalledTrials(trials)
	}
	return stall.Record(&status.Conditions, outcome, now)
}

func finish(exp *v1beta1.Experiment, kind v1beta1.ConditionType, reason, message string, now time.Time) {
	exp.Status.CompletionTime = new(metav1.NewTime(now))
	exp.Status.Conditions.Remove(v1beta1.Stalled)
	exp.Status.Conditions.Finish(kind, reason, stall.Shorten(message), now)
}

// tally fills the counts, the lists of names and the best trial.
func tally(exp *v1beta1.Experiment, trials []*v1beta1.Trial) {
	s := &exp.Status
	names := map[v1beta1.ConditionType][]string{}
	for _, trial := range trials {
		state := trialmetrics.State(trial)
		names[state] = append(names[state], trial.Name)
	}
	in := func(state v1beta1.ConditionType) ([]string, int32) { return names[state], int32(len(names[state])) }
	s.Trials = int32(len(trials))
	s.NextTrialIndex = max(s.NextTrialIndex, int32(indexAfter(trials)))
	s.KilledTrialList, s.TrialsKilled = in(v1beta1.TrialKilled)
	s.FailedTrialList, s.TrialsFailed = in(v1beta1.TrialFailed)
	s.SucceededTrialList, s.TrialsSucceeded = in(v1beta1.TrialSucceeded)
	s.EarlyStoppedTrialList, s.TrialsEarlyStopped = in(v1beta1.TrialEarlyStopped)
	s.MetricsUnavailableTrialList, s.TrialMetricsUnavailable = in(v1beta1.TrialMetricsUnavailable)
	s.RunningTrialList, s.TrialsRunning = in(v1beta1.TrialRunning)
	s.PendingTrialList, s.TrialsPending = in(v1beta1.TrialCreated)
	s.CurrentOptimalTrial = optimal(exp.Spec.Objective, trials)
}

// optimal returns the best trial, and of several that are as good the earliest.
func optimal(objective *v1beta1.ObjectiveSpec, trials []*v1beta1.Trial) v1beta1.OptimalTrial {
	var best *v1beta1.Trial
	var bestValue float64
	for _, trial := range trials {
		if value, ok := trialmetrics.RankedValue(objective, trial); ok && (best == nil || trialmetrics.Better(objective, value, bestValue)) {
			best, bestValue = trial, value
		}
	}
	if best == nil {
		return v1beta1.OptimalTrial{}
	}
	// The copy keeps the API server's reply from being decoded into the cache's slices.
	best = best.DeepCopy()
	return v1beta1.OptimalTrial{
		BestTrialName:        best.Name,
		ParameterAssignments: best.Spec.ParameterAssignments,
		Observation:          *best.Status.Observation,
	}
}

func reachesGoal(exp *v1beta1.Experiment) bool {
	objective := exp.Spec.Objective
	if objective == nil || objective.Goal == nil {
		return false
	}
	value, ok := trialmetrics.Value(objective, &exp.Status.CurrentOptimalTrial.Observation)
	return ok && !trialmetrics.Better(objective, *objective.Goal, value)
}

// lastFailure says why the newest of the failed trials failed, which saves the reader a search.
func lastFailure(trials []*v1beta1.Trial) string {
	var why string
	for _, trial := range trials {
		if state := trialmetrics.State(trial); state == v1beta1.TrialFailed || state == v1beta1.TrialMetricsUnavailable {
			why = fmt.Sprintf("Trial %s: %s", trial.Name, trial.Status.Conditions.Get(state).Message)
		}
	}
	return why
}

// refusedTrials returns a stall if the first trials all failed without a job: the template is at fault, not the parameters.
// Such trials take no time, so they would otherwise spend any budget at once.
func refusedTrials(trials []*v1beta1.Trial) error {
	const enough = 10
	refused := 0
	for _, trial := range trials {
		switch state := trialmetrics.State(trial); {
		case state == v1beta1.TrialCreated:
		case state == v1beta1.TrialFailed && trial.Status.Conditions.Get(v1beta1.TrialRunning) == nil:
			refused++
		default:
			return nil
		}
	}
	if refused < enough {
		return nil
	}
	return stall.New(stall.JobRefused, "The API server has refused every trial's job. %s", lastFailure(trials))
}

// stalledTrials returns the stall of the oldest active trial if no active trial is getting anywhere.
func stalledTrials(trials []*v1beta1.Trial) error {
	var first error
	for _, trial := range trials {
		switch {
		case trial.IsCompleted():
		case !trial.Status.Conditions.IsTrue(v1beta1.Stalled):
			return nil
		case first == nil:
			stalled := trial.Status.Conditions.Get(v1beta1.Stalled)
			first = stall.New(stalled.Reason, "Trial %s: %s", trial.Name, stalled.Message)
		}
	}
	return first
}
