package experiment

import (
	"fmt"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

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

// optimal returns the best trial, or the earliest of several that are equally good.
func optimal(objective *v1beta1.ObjectiveSpec, trials []*v1beta1.Trial) v1beta1.OptimalTrial {
	var best *v1beta1.Trial
	var bestValue float64
	for _, trial := range trials {
		if value, ok := trialmetrics.RankedValue(objective, trial); ok && (best == nil || trialmetrics.Better(objective, value, bestValue)) {
			best, bestValue = trial, value
		} else if len(trials) == 1 && trialmetrics.State(trial) == v1beta1.TrialSucceeded && trialmetrics.Text(trial) != "" {
			// The one trial of darts has no rival.
			best = trial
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

// lastFailure says why the newest of the failed trials failed, so that the user need not look for it.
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
// Such trials take no time, so they would otherwise use up any budget at once.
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

// stalledTrials returns the stall of the oldest active trial if no active trial is making progress.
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
