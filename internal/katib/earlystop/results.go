package earlystop

import (
	"math"
	"slices"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Results returns the trials as a search sees them. One that asha stopped has an estimate of its final value.
func Results(objective *v1beta1.ObjectiveSpec, trials []*v1beta1.Trial) []search.Trial {
	results := make([]search.Trial, len(trials))
	var runs []run
	for i, trial := range trials {
		value, hasValue := trialmetrics.RankedValue(objective, trial)
		results[i] = search.Trial{Assignments: trial.Spec.ParameterAssignments, Value: value}
		stopped := trial.Status.Conditions.Get(v1beta1.TrialEarlyStopped)
		switch {
		case !trial.IsCompleted():
			results[i].State = search.Running
			continue
		// Nothing tells what a trial that was stopped by hand would have reached.
		case !hasValue, stopped != nil && stopped.Reason == v1beta1.StoppedReason:
			results[i].State = search.Failed
			continue
		case trialmetrics.State(trial) == v1beta1.TrialEarlyStopped:
			results[i].State = search.EarlyStopped
		default:
			results[i].State = search.Succeeded
		}
		if HasRivals(trial) {
			runs = append(runs, run{&results[i], trialmetrics.EarlyOf(objective, trial.Status.Collection).Rungs})
		}
	}
	sign := 1.0
	if objective != nil && objective.Type == v1beta1.ObjectiveTypeMaximize {
		sign = -1
	}
	estimateStopped(runs, sign)
	return results
}

// run is a trial under asha that ended with a value.
type run struct {
	*search.Trial
	rungs []float64
}

// estimateStopped works down from the highest rung. A trial that was stopped there is placed among those that went on by its report
// at that rung, and gets the final value that belongs to that place. Values times sign are losses.
func estimateStopped(runs []run, sign float64) {
	highest := 0
	for _, r := range runs {
		highest = max(highest, len(r.rungs))
	}
	for rung := highest - 1; rung >= 0; rung-- {
		var stopped []run
		var then, finally []float64
		for _, r := range runs {
			switch {
			case rung >= len(r.rungs):
			case r.State == search.EarlyStopped && rung == len(r.rungs)-1:
				stopped = append(stopped, r)
			case trialmetrics.IsFinite(r.rungs[rung]) && trialmetrics.IsFinite(r.Value):
				then, finally = append(then, sign*r.rungs[rung]), append(finally, sign*r.Value)
			}
		}
		slices.Sort(then)
		slices.Sort(finally)
		for _, r := range stopped {
			if r.Value = sign * matchRank(sign*r.rungs[rung], then, finally); !trialmetrics.IsFinite(r.Value) {
				r.State = search.Failed
			}
		}
	}
}

// matchRank maps a loss from its place in one sorted list to the same place in another of the same length.
// The result is worse than the best of that list. With empty lists there is nothing to go by, and the loss stays.
func matchRank(loss float64, from, to []float64) float64 {
	if len(from) == 0 || !trialmetrics.IsFinite(loss) {
		return loss
	}
	switch i, _ := slices.BinarySearch(from, loss); i {
	case 0:
		return math.Nextafter(to[0], math.Inf(1))
	case len(from):
		return to[i-1] + (loss - from[i-1])
	default:
		return to[i-1] + (to[i]-to[i-1])*(loss-from[i-1])/(from[i]-from[i-1])
	}
}
