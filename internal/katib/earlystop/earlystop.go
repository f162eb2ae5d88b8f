// Package earlystop decides which trials to end before their job does.
package earlystop

import (
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// maxSettings is as many as a search algorithm may have.
const maxSettings = 100

// Stopper is an early stopping algorithm. Its methods are pure.
type Stopper interface {
	// Prepare adds to new trials the rules and labels by which they will be evaluated, given the trials before them.
	Prepare(next []v1beta1.TrialAssignment, objective *v1beta1.ObjectiveSpec, past []*v1beta1.Trial)
	// ShouldStop returns why a running trial should be stopped, or "".
	ShouldStop(trial *v1beta1.Trial, first trialmetrics.FirstReports) (reason string)
}

// Parse reads an experiment's spec.earlyStopping, which is at path. With a nil spec it returns nil.
func Parse(spec *v1beta1.EarlyStoppingSpec, path *field.Path) (Stopper, field.ErrorList) {
	switch {
	case spec == nil:
		return nil, nil
	case spec.AlgorithmName != MedianStopName:
		return nil, field.ErrorList{field.NotSupported(path.Child("algorithmName"), spec.AlgorithmName, []string{MedianStopName})}
	case len(spec.AlgorithmSettings) > maxSettings:
		return nil, field.ErrorList{field.TooMany(path.Child("algorithmSettings"), len(spec.AlgorithmSettings), maxSettings)}
	}
	return parseMedianStop(spec.AlgorithmSettings, path.Child("algorithmSettings"))
}

// Of returns the Stopper that evaluates a Trial, from the Trial alone, and how many of the objective's first reports
// must be summed up for it. With 0 the trial has no early stopping.
func Of(trial *v1beta1.Trial) (stopper Stopper, startStep int) {
	// The first trials get the label but no rule, as the rule is made from their reports.
	startStep, _ = strconv.Atoi(trial.Spec.Labels[v1beta1.LabelStartStep])
	if rules := trial.Spec.EarlyStoppingRules; len(rules) > 0 {
		startStep = rules[0].StartStep
	}
	return medianStop{startStep: startStep}, startStep
}
