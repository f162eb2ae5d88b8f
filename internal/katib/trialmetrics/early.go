package trialmetrics

import (
	"math"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Schedule names the objective's reports at which early stopping looks at a trial, which are called rungs.
// The zero Schedule has none.
type Schedule struct {
	// First is the step of the first rung. If Factor is above 1, each further one is that many times later.
	First, Factor int
}

// Step returns the step of a rung, which counts from 0. It returns 0 if there is no such rung.
func (s Schedule) Step(rung int) int64 {
	step := float64(s.First) * math.Pow(float64(s.Factor), float64(rung))
	if (rung > 0 && s.Factor < 2) || step < 1 || step > 1<<53 {
		return 0
	}
	return int64(step)
}

// Early is what early stopping knows of the objective.
type Early struct {
	// Reports counts all the objective's reports.
	Reports int64
	// Mean and Best are those of the reports up to the first rung. Best follows the objective's direction.
	// Mean is NaN if any of those reports is not finite, and Best if none is.
	Mean, Best float64
	// Rungs holds the report at each rung that has been reached.
	Rungs []float64
}

// EarlyOf returns what a saved collection, which may be nil, holds for early stopping.
func EarlyOf(objective *v1beta1.ObjectiveSpec, saved *v1beta1.MetricsCollection) (early Early) {
	if objective == nil || saved == nil {
		return early
	}
	for _, state := range saved.Metrics {
		if state.Name == objective.ObjectiveMetricName {
			early.Reports = max(state.Reports, 0)
			early.Mean, _ = parseReport(state.OpeningMean)
			early.Best, _ = parseReport(state.OpeningBest)
			break
		}
	}
	early.Rungs = make([]float64, len(saved.Rungs))
	for i, text := range saved.Rungs {
		early.Rungs[i], _ = parseReport(text)
	}
	return early
}

func (e *Early) add(value float64, schedule Schedule, direction v1beta1.ObjectiveType) {
	if e.Reports++; e.Reports == schedule.Step(len(e.Rungs)) {
		e.Rungs = append(e.Rungs, value)
	}
	if e.Reports > int64(schedule.First) {
		return
	}
	if !IsFinite(value) {
		value = math.NaN()
	}
	// Dividing first keeps the mean of huge values finite.
	n := float64(e.Reports)
	e.Mean += value/n - e.Mean/n
	if e.Reports == 1 || math.IsNaN(e.Best) || Better(&v1beta1.ObjectiveSpec{Type: direction}, value, e.Best) {
		e.Best = value
	}
}
