package experiment

import (
	"context"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// ReconcileSuggestions returns up to addCount assignments to follow trials. It returns none while the algorithm
// waits for running trials, and an error rather than wait for a slow search, whose end requeues the experiment.
func (r *Reconciler) ReconcileSuggestions(ctx context.Context, exp *v1beta1.Experiment, trials []*v1beta1.Trial, addCount int) ([]v1beta1.TrialAssignment, error) {
	spec := field.NewPath("spec")
	algorithm, problems, _ := search.Parse(&exp.Spec, spec, true)
	stopping, more := earlystop.ParseMedianStop(exp.Spec.EarlyStopping, spec.Child("earlyStopping"))
	if problems = append(problems, more...); len(problems) > 0 {
		return nil, stall.New(stall.Unsupported, "%v", fielderrors.Join(problems))
	}

	request := search.Request{Seed: string(exp.UID), Trials: history(exp.Spec.Objective, trials), Count: addCount}
	next := max(indexAfter(trials), int(exp.Status.NextTrialIndex))
	asked := question{experiment: exp.UID, generation: exp.Generation, next: next, trials: len(trials)}
	for _, trial := range request.Trials {
		if trial.State == search.Running {
			asked.running++
		}
	}
	result, err := r.searches.answer(ctx, client.ObjectKeyFromObject(exp), asked, func(ctx context.Context) (search.Result, error) {
		return algorithm.Suggest(ctx, request)
	})
	switch {
	case err != nil:
		return nil, err
	case len(result.Points) == 0 && result.Shortfall == search.Exhausted:
		return nil, errExhausted
	case len(result.Points) == 0 && asked.running == 0:
		return nil, stall.New(stall.SearchFailed, "The algorithm gave no point, and has no trial to wait for")
	}

	rules := medianStopRules(exp.Spec.Objective, stopping, trials)
	assignments := make([]v1beta1.TrialAssignment, min(addCount, len(result.Points)))
	for i := range assignments {
		notes := map[string]string{v1beta1.LabelTrialIndex: strconv.Itoa(next + i)}
		if stopping.StartStep > 0 {
			notes[v1beta1.LabelStartStep] = strconv.Itoa(stopping.StartStep)
		}
		assignments[i] = v1beta1.TrialAssignment{
			Name:                 trialName(exp, next+i),
			ParameterAssignments: slices.Clone(result.Points[i]),
			EarlyStoppingRules:   rules,
			Labels:               notes,
		}
	}
	return assignments, nil
}

// history is the trials as an algorithm sees them.
func history(objective *v1beta1.ObjectiveSpec, trials []*v1beta1.Trial) []search.Trial {
	past := make([]search.Trial, len(trials))
	for i, trial := range trials {
		value, hasValue := trialmetrics.RankedValue(objective, trial)
		past[i] = search.Trial{Assignments: trial.Spec.ParameterAssignments, Value: value}
		switch {
		case !trial.IsCompleted():
			past[i].State = search.Running
		case !hasValue:
			past[i].State = search.Failed
		case trialmetrics.State(trial) == v1beta1.TrialEarlyStopped:
			past[i].State = search.EarlyStopped
		default:
			past[i].State = search.Succeeded
		}
	}
	return past
}

// medianStopRules returns the rule for the next trials, once enough have succeeded. Despite the name, Katib's
// threshold is a mean: over the succeeded trials, of the mean of each one's first reports.
func medianStopRules(objective *v1beta1.ObjectiveSpec, settings earlystop.MedianStop, trials []*v1beta1.Trial) []v1beta1.EarlyStoppingRule {
	if settings.StartStep == 0 {
		return nil
	}
	var means []float64
	for _, trial := range trials {
		if trialmetrics.State(trial) == v1beta1.TrialSucceeded && trial.Status.Collection != nil {
			if firstReports := trialmetrics.FirstReportsOf(objective, trial.Status.Collection.Metrics); firstReports.Reports > 0 {
				means = append(means, firstReports.Mean)
			}
		}
	}
	if len(means) < settings.MinTrialsRequired {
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
		StartStep:  settings.StartStep,
	}}
}
