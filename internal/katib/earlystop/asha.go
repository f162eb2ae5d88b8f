package earlystop

import (
	"fmt"
	"strconv"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// ASHAName is the algorithmName of asynchronous successive halving.
const ASHAName = "asha"

const defaultMinResource, defaultReductionFactor = 4, 3

// asha is the stopping form of asynchronous successive halving (Li et al., 2020). At each rung a trial goes on only
// if it is among the best 1/Factor of those that have reached that rung so far. So it never waits for another.
type asha trialmetrics.Schedule

func (a *asha) Prepare(next []v1beta1.TrialAssignment, _ *v1beta1.ObjectiveSpec, _ []*v1beta1.Trial) {
	for _, trial := range next {
		trial.Labels[v1beta1.LabelStartStep], trial.Labels[v1beta1.LabelReductionFactor] = strconv.Itoa(a.First), strconv.Itoa(a.Factor)
	}
}

func (a asha) whyStop(objective *v1beta1.ObjectiveSpec, own []float64, rivals *Rivals) string {
	for rung := rivals.Passed; rung < len(own); rung++ {
		value, step := own[rung], trialmetrics.Schedule(a).Step(rung)
		if !trialmetrics.IsFinite(value) {
			return diverged(objective, step, value)
		}
		place, trials := 1, 1
		for _, rival := range rivals.Rungs {
			if rung >= len(rival) {
				continue
			}
			if trials++; trialmetrics.IsFinite(rival[rung]) && trialmetrics.Better(objective, rival[rung], value) {
				place++
			}
		}
		if places := (trials + a.Factor - 1) / a.Factor; place > places {
			return fmt.Sprintf("At report %d, %s was %g. That ranks %d of %d trials, and only the best %d go on", step, objective.ObjectiveMetricName, value, place, trials, places)
		}
	}
	return ""
}

func diverged(objective *v1beta1.ObjectiveSpec, step int64, value float64) string {
	return fmt.Sprintf("At report %d, %s was %g, which is worse than any number", step, objective.ObjectiveMetricName, value)
}
