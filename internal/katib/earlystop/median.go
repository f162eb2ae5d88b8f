package earlystop

import (
	"fmt"
	"strconv"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// MedianStopName is the algorithmName of Katib's early stopping algorithm.
const MedianStopName = "medianstop"

// medianStop stops a trial whose first reports are all worse than a threshold. Despite the name, Katib's
// threshold is a mean: over the succeeded trials, of the mean of each one's first reports.
type medianStop struct {
	// minTrials is how many trials must have succeeded before any is stopped.
	minTrials int
	// startStep is the report of the objective at which a trial is compared with them.
	startStep int
}

func (m *medianStop) Prepare(next []v1beta1.TrialAssignment, objective *v1beta1.ObjectiveSpec, past []*v1beta1.Trial) {
	rules := m.rules(objective, past)
	for i := range next {
		next[i].EarlyStoppingRules, next[i].Labels[v1beta1.LabelStartStep] = rules, strconv.Itoa(m.startStep)
	}
}

func (m *medianStop) rules(objective *v1beta1.ObjectiveSpec, trials []*v1beta1.Trial) []v1beta1.EarlyStoppingRule {
	var means []float64
	var fromKatib []v1beta1.EarlyStoppingRule
	for _, trial := range trials {
		if trialmetrics.State(trial) == v1beta1.TrialSucceeded {
			if first := trialmetrics.EarlyOf(objective, trial.Status.Collection); first.Reports > 0 && trialmetrics.IsFinite(first.Mean) {
				means = append(means, first.Mean)
			}
		}
		if rules := trial.Spec.EarlyStoppingRules; len(rules) > 0 && trialmetrics.Index(trial) < 0 {
			fromKatib = rules
		}
	}
	if len(means) < m.minTrials {
		// The first reports of the trials that Katib ran stayed in its database, but its newest rule sums them up.
		return fromKatib
	}
	var threshold float64
	for i, mean := range means {
		// A running mean, which is exact when all are equal and cannot overflow.
		threshold += mean/float64(i+1) - threshold/float64(i+1)
	}
	worse := v1beta1.ComparisonTypeGreater
	if objective.Type == v1beta1.ObjectiveTypeMaximize {
		worse = v1beta1.ComparisonTypeLess
	}
	return []v1beta1.EarlyStoppingRule{{
		Name:       objective.ObjectiveMetricName,
		Value:      strconv.FormatFloat(threshold, 'g', -1, 64),
		Comparison: worse,
		StartStep:  m.startStep,
	}}
}

// brokenRule gives the same answer from the start step on, because the first reports no longer change.
func brokenRule(trial *v1beta1.Trial, first trialmetrics.Early) string {
	if len(trial.Spec.EarlyStoppingRules) == 0 {
		return ""
	}
	rule := trial.Spec.EarlyStoppingRules[0]
	threshold, err := strconv.ParseFloat(rule.Value, 64)
	if err != nil || rule.Name != trial.Spec.Objective.ObjectiveMetricName || rule.StartStep < 1 || first.Reports < int64(rule.StartStep) {
		return ""
	}
	if len(first.Rungs) > 0 && !trialmetrics.IsFinite(first.Rungs[0]) {
		return diverged(trial.Spec.Objective, int64(rule.StartStep), first.Rungs[0])
	}
	if (rule.Comparison == v1beta1.ComparisonTypeLess && first.Best < threshold) ||
		(rule.Comparison == v1beta1.ComparisonTypeGreater && first.Best > threshold) {
		return fmt.Sprintf("The best %s of the first %d reports was %g, which is %s than %s", rule.Name, rule.StartStep, first.Best, rule.Comparison, rule.Value)
	}
	return ""
}
