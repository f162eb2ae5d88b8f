package trialmetrics

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// An experiment's status and `usher trials` both count, order and compare trials with this file, so they cannot disagree.

// State returns the condition that a trial is counted under: the first that fits. TrialCreated stands for pending.
func State(trial *v1beta1.Trial) v1beta1.ConditionType {
	for _, state := range [...]v1beta1.ConditionType{
		v1beta1.TrialKilled, v1beta1.TrialFailed, v1beta1.TrialSucceeded,
		v1beta1.TrialEarlyStopped, v1beta1.TrialMetricsUnavailable, v1beta1.TrialRunning,
	} {
		if trial.Status.Conditions.IsTrue(state) {
			return state
		}
	}
	return v1beta1.TrialCreated
}

// Strategy returns which of a metric's reports stands for a trial.
func Strategy(objective *v1beta1.ObjectiveSpec, name string) v1beta1.MetricStrategyType {
	picked := v1beta1.ExtractByLatest
	for _, strategy := range objective.MetricStrategies {
		if strategy.Name == name && (strategy.Value == v1beta1.ExtractByMin || strategy.Value == v1beta1.ExtractByMax) {
			picked = strategy.Value
		}
	}
	return picked
}

// Value returns the number that a trial is ranked by: the objective metric's, picked by its strategy,
// or else its latest. It is false if that is not a finite number.
func Value(objective *v1beta1.ObjectiveSpec, observation *v1beta1.Observation) (float64, bool) {
	if objective == nil || observation == nil {
		return 0, false
	}
	i := slices.IndexFunc(observation.Metrics, func(m v1beta1.Metric) bool { return m.Name == objective.ObjectiveMetricName })
	if i < 0 {
		return 0, false
	}
	metric, picked := observation.Metrics[i], ""
	switch Strategy(objective, metric.Name) {
	case v1beta1.ExtractByMin:
		picked = metric.Min
	case v1beta1.ExtractByMax:
		picked = metric.Max
	}
	if value, ok := parseFinite(picked); ok {
		return value, true
	}
	return parseFinite(metric.Latest)
}

// RankedValue returns the objective of a trial that succeeded or was stopped early. No other trial is ranked.
func RankedValue(objective *v1beta1.ObjectiveSpec, trial *v1beta1.Trial) (float64, bool) {
	if state := State(trial); state != v1beta1.TrialSucceeded && state != v1beta1.TrialEarlyStopped {
		return 0, false
	}
	return Value(objective, trial.Status.Observation)
}

// Better reports whether a is strictly better than b.
func Better(objective *v1beta1.ObjectiveSpec, a, b float64) bool {
	if objective.Type == v1beta1.ObjectiveTypeMaximize {
		return a > b
	}
	return a < b
}

// Index returns a trial's place in its experiment. Those that Katib made have none, and get -1.
func Index(trial *v1beta1.Trial) int {
	index, err := strconv.Atoi(trial.Spec.Labels[v1beta1.LabelTrialIndex])
	if err != nil {
		return -1
	}
	return index
}

// BySuggestion orders trials as they were suggested.
func BySuggestion(a, b *v1beta1.Trial) int {
	if order := cmp.Compare(Index(a), Index(b)); order != 0 {
		return order
	}
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
}

// Text returns the result of a trial whose objective is a text, such as the architecture that darts has found, or "".
func Text(trial *v1beta1.Trial) string {
	if saved := trial.Status.Collection; saved != nil && len(saved.Metrics) > 0 {
		return saved.Metrics[0].Text
	}
	return ""
}
