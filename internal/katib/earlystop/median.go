package earlystop

import (
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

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

func parseMedianStop(settings []v1beta1.EarlyStoppingSetting, path *field.Path) (stop medianStop, errs field.ErrorList) {
	stop = medianStop{minTrials: 3, startStep: 4}
	targets := map[string]*int{"min_trials_required": &stop.minTrials, "start_step": &stop.startStep}
	for i, setting := range settings {
		at := path.Index(i)
		target := targets[setting.Name]
		value, err := strconv.ParseInt(strings.TrimSpace(setting.Value), 10, 32)
		switch {
		case target == nil:
			errs = append(errs, field.NotSupported(at.Child("name"), setting.Name, []string{"min_trials_required", "start_step"}))
		case err != nil || value < 1:
			errs = append(errs, field.Invalid(at.Child("value"), setting.Value, setting.Name+" must be a whole number, 1 or more"))
		default:
			*target = int(value)
		}
	}
	return stop, errs
}

func (m medianStop) Prepare(next []v1beta1.TrialAssignment, objective *v1beta1.ObjectiveSpec, past []*v1beta1.Trial) {
	rules := m.rules(objective, past)
	for i := range next {
		next[i].EarlyStoppingRules, next[i].Labels[v1beta1.LabelStartStep] = rules, strconv.Itoa(m.startStep)
	}
}

func (m medianStop) rules(objective *v1beta1.ObjectiveSpec, trials []*v1beta1.Trial) []v1beta1.EarlyStoppingRule {
	var means []float64
	for _, trial := range trials {
		if trialmetrics.State(trial) == v1beta1.TrialSucceeded && trial.Status.Collection != nil {
			if first := trialmetrics.FirstReportsOf(objective, trial.Status.Collection.Metrics); first.Reports > 0 {
				means = append(means, first.Mean)
			}
		}
	}
	if len(means) < m.minTrials {
		return nil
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

// ShouldStop gives the same answer from the start step on, because the first reports no longer change.
func (medianStop) ShouldStop(trial *v1beta1.Trial, first trialmetrics.FirstReports) string {
	if len(trial.Spec.EarlyStoppingRules) == 0 {
		return ""
	}
	rule := trial.Spec.EarlyStoppingRules[0]
	threshold, err := strconv.ParseFloat(rule.Value, 64)
	if err != nil || rule.Name != trial.Spec.Objective.ObjectiveMetricName || rule.StartStep < 1 || first.Reports < int64(rule.StartStep) {
		return ""
	}
	if (rule.Comparison == v1beta1.ComparisonTypeLess && first.Best < threshold) ||
		(rule.Comparison == v1beta1.ComparisonTypeGreater && first.Best > threshold) {
		return fmt.Sprintf("The best %s of the first %d reports was %g, which is %s than %s", rule.Name, rule.StartStep, first.Best, rule.Comparison, rule.Value)
	}
	return ""
}
