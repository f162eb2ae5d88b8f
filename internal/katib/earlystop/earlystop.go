// Package earlystop decides which trials to end before their job does, and what a search may learn from those.
package earlystop

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// maxSettings is as many as a search algorithm may have.
const maxSettings = 100

// Stopper is an early stopping algorithm with its settings.
type Stopper interface {
	// Prepare adds to new trials the rules and labels by which they will be evaluated, given the trials before them.
	Prepare(next []v1beta1.TrialAssignment, objective *v1beta1.ObjectiveSpec, past []*v1beta1.Trial)
}

// Parse reads an experiment's spec.earlyStopping, which is at path. With a nil spec it returns nil.
func Parse(spec *v1beta1.EarlyStoppingSpec, path *field.Path) (Stopper, field.ErrorList) {
	if spec == nil {
		return nil, nil
	}
	switch settings := path.Child("algorithmSettings"); spec.AlgorithmName {
	case MedianStopName:
		m := &medianStop{minTrials: 3, startStep: 4}
		return m, readSettings(spec.AlgorithmSettings, settings, map[string]setting{"min_trials_required": {&m.minTrials, 1}, "start_step": {&m.startStep, 1}})
	case ASHAName:
		a := &asha{First: defaultMinResource, Factor: defaultReductionFactor}
		return a, readSettings(spec.AlgorithmSettings, settings, map[string]setting{"min_resource": {&a.First, 1}, "reduction_factor": {&a.Factor, 2}})
	}
	return nil, field.ErrorList{field.NotSupported(path.Child("algorithmName"), spec.AlgorithmName, []string{ASHAName, MedianStopName})}
}

type setting struct {
	target *int
	least  int64
}

func readSettings(given []v1beta1.EarlyStoppingSetting, path *field.Path, known map[string]setting) (errs field.ErrorList) {
	if len(given) > maxSettings {
		return field.ErrorList{field.TooMany(path, len(given), maxSettings)}
	}
	for i, s := range given {
		at, wanted := path.Index(i), known[s.Name]
		value, err := strconv.ParseInt(strings.TrimSpace(s.Value), 10, 32)
		switch {
		case wanted.target == nil:
			errs = append(errs, field.NotSupported(at.Child("name"), s.Name, slices.Sorted(maps.Keys(known))))
		case err != nil || value < wanted.least:
			errs = append(errs, field.Invalid(at.Child("value"), s.Value, fmt.Sprintf("%s must be a whole number, %d or more", s.Name, wanted.least)))
		default:
			*wanted.target = int(value)
		}
	}
	return errs
}

// ScheduleOf returns the reports at which a Trial is evaluated, from the Trial alone.
func ScheduleOf(trial *v1beta1.Trial) (schedule trialmetrics.Schedule) {
	// The first trials under medianstop get the label but no rule, as the rule is made from their reports.
	schedule.First, _ = strconv.Atoi(trial.Spec.Labels[v1beta1.LabelStartStep])
	if rules := trial.Spec.EarlyStoppingRules; len(rules) > 0 {
		schedule.First = rules[0].StartStep
	}
	if factor := trial.Spec.Labels[v1beta1.LabelReductionFactor]; factor != "" {
		schedule.Factor, _ = strconv.Atoi(factor)
	}
	return schedule
}

// HasRivals reports whether ShouldStop compares the trial with the others of its experiment.
func HasRivals(trial *v1beta1.Trial) bool { return ScheduleOf(trial).Factor > 1 }

// Rivals is what a trial is compared with at the rungs that it has newly reached.
type Rivals struct {
	// Passed is how many rungs the trial has been compared at before.
	Passed int
	// Rungs holds those of each other trial.
	Rungs [][]float64
}

// ShouldStop returns why a running trial should be stopped, or "". rivals is nil if there is nothing new to compare.
func ShouldStop(trial *v1beta1.Trial, early trialmetrics.Early, rivals *Rivals) string {
	if rivals != nil {
		return asha(ScheduleOf(trial)).whyStop(trial.Spec.Objective, early.Rungs, rivals)
	}
	return brokenRule(trial, early)
}
