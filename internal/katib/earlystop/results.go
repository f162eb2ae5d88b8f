package earlystop

import (
	"math"
	"slices"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Results returns the trials as a search sees them. Under asha, one that was stopped or is running has an estimate of its final value.
func Results(objective *v1beta1.ObjectiveSpec, trials []*v1beta1.Trial) []search.Trial {
	results := make([]search.Trial, len(trials))
	var runs []run
	for i, trial := range trials {
		value, hasValue := trialmetrics.RankedValue(objective, trial)
		results[i] = search.Trial{Name: trial.Name, Labels: trial.Spec.Labels, Assignments: trial.Spec.ParameterAssignments, Value: value}
		stopped := trial.Status.Conditions.Get(v1beta1.TrialEarlyStopped)
		var rungs []float64
		if HasRivals(trial) {
			rungs = trialmetrics.EarlyOf(objective, trial.Status.Collection).Rungs
		}
		switch {
		case !trial.IsCompleted() && (len(rungs) == 0 || trial.Status.Conditions.IsTrue(v1beta1.TrialCrashed)):
			results[i].State = search.Running
			continue
		// The best trials run the longest, and a search that waited for them would learn only from the worst.
		case !trial.IsCompleted():
			results[i].State = search.Estimated
		// Nothing tells what a trial that was stopped by hand would have reached.
		case !hasValue, stopped != nil && stopped.Reason == v1beta1.StoppedReason:
			results[i].State = search.Failed
			continue
		case trialmetrics.State(trial) == v1beta1.TrialEarlyStopped:
			results[i].State = search.EarlyStopped
		default:
			results[i].State = search.Succeeded
		}
		runs = append(runs, run{&results[i], rungs})
	}
	sign := 1.0
	if objective != nil && objective.Type == v1beta1.ObjectiveTypeMaximize {
		sign = -1
	}
	estimate(runs, sign)
	return results
}

// run is a trial that has a value or can get an estimate.
type run struct {
	*search.Trial
	rungs []float64
}

// estimate works down from the highest rung. A trial that has come no further is placed among those that went on by its report
// at that rung, and gets the final value that belongs to that place. Values times sign are losses.
func estimate(runs []run, sign float64) {
	highest := 0
	for _, r := range runs {
		highest = max(highest, len(r.rungs))
	}
	for rung := highest - 1; rung >= 0; rung-- {
		var unfinished []run
		var then, finally []float64
		for _, r := range runs {
			switch {
			case rung >= len(r.rungs):
			case r.State != search.Succeeded && rung == len(r.rungs)-1:
				unfinished = append(unfinished, r)
			case trialmetrics.IsFinite(r.rungs[rung]) && trialmetrics.IsFinite(r.Value):
				then, finally = append(then, sign*r.rungs[rung]), append(finally, sign*r.Value)
			}
		}
		slices.Sort(then)
		slices.Sort(finally)
		for _, r := range unfinished {
			loss := matchRank(sign*r.rungs[rung], then, finally)
			if r.State == search.EarlyStopped && len(finally) > 0 {
				// One that was stopped has lost to another.
				loss = max(loss, math.Nextafter(finally[0], math.Inf(1)))
			}
			switch r.Value = sign * loss; {
			case trialmetrics.IsFinite(r.rungs[rung]) && trialmetrics.IsFinite(loss):
			case r.State == search.Estimated:
				r.State, r.Value = search.Running, math.NaN()
			default:
				r.State, r.Value = search.Failed, math.NaN()
			}
		}
	}
}

// matchRank maps a loss from its place in one sorted list to the same place in another of the same length.
// With empty lists there is nothing to go by, and the loss stays.
func matchRank(loss float64, from, to []float64) float64 {
	if len(from) == 0 || !trialmetrics.IsFinite(loss) {
		return loss
	}
	switch i, _ := slices.BinarySearch(from, loss); i {
	case 0:
		return to[0] + (loss - from[0])
	case len(from):
		return to[i-1] + (loss - from[i-1])
	default:
		return to[i-1] + (to[i]-to[i-1])*(loss-from[i-1])/(from[i]-from[i-1])
	}
}
