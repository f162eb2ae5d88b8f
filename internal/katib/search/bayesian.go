package search

import (
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/usher/usher/internal/katib/search/gp"
	"github.com/usher/usher/internal/katib/search/space"
)

// Caps on the trials fitted.
const (
	gpMaxMeasured = 200
	gpMaxTuned    = 80 // of those, to choose the kernel
	gpMaxFailed   = 50
	gpMaxRunning  = 50
)

// bayesian fits a Gaussian process to the trials, and takes the point where an acquisition function of it is highest.
type bayesian struct {
	startup      int
	acquisitions []acquisition // taken in turn
	refine       bool
}

// An acquisition scores a point by the process's mean and deviation there, and the best value so far.
type acquisition func(mean, deviation, best float64) float64

func expectedImprovement(mean, deviation, best float64) float64 {
	z := (best - mean) / deviation
	return deviation * (z*distuv.UnitNormal.CDF(z) + distuv.UnitNormal.Prob(z))
}

// probableImprovement rises with the chance to beat the best by a margin, without which it would never leave the best.
func probableImprovement(mean, deviation, best float64) float64 {
	return (best - 0.05 - mean) / deviation
}

func lowerBound(mean, deviation, _ float64) float64 { return 1.96*deviation - mean }

func configureBayesian(c *config) strategy {
	b := bayesian{
		startup: c.setting("n_initial_points").integer(defaultStartupTrials, 0, unbounded),
		refine:  c.setting("acq_optimizer").oneOf("auto", "sampling", "lbfgs") != "sampling",
	}
	if s := c.setting("base_estimator"); s.oneOf("GP", "RF", "ET", "GBRT") != "GP" && c.full {
		c.Warn(s.path, "Usher fits a Gaussian process in place of %s: remove base_estimator, or try the algorithm tpe", s.value)
	}
	s := c.setting("acq_func")
	name, perSecond := strings.CutSuffix(s.oneOf("gp_hedge", "EI", "LCB", "PI", "EIps", "PIps"), "ps")
	if perSecond && c.full {
		c.Warn(s.path, "a trial's duration is not modelled, so %s acts as %s: write that", s.value, name)
	}
	b.acquisitions = map[string][]acquisition{
		"gp_hedge": {expectedImprovement, lowerBound, expectedImprovement, probableImprovement},
		"EI":       {expectedImprovement},
		"LCB":      {lowerBound},
		"PI":       {probableImprovement},
	}[name]
	return b.start
}

func (b bayesian) start(ctx context.Context, h *history) (sampler, error) {
	measured := thin(ranked(h.where(trial.measured)), gpMaxMeasured)
	if len(h.where(trial.measured)) < b.startup || len(measured) < 2 || measured[0].loss == measured[len(measured)-1].loss {
		return h.spread, nil
	}
	measured = warp(measured)
	model, err := fitProcess(ctx, h, measured)
	if err != nil {
		return nil, err
	}
	best := math.Inf(1)
	for _, t := range measured[:min(len(measured), 10)] {
		mean, _ := model.Predict(h.input(t.x, false)) // not the measurement, which may have been luck
		best = min(best, mean)
	}
	// A running trial is assumed to end as predicted, so the points next to it are not worth trying.
	expect := func(t trial) {
		mean, _ := model.Predict(h.input(t.x, false))
		model.Add(h.input(t.x, false), mean)
		best = min(best, mean)
	}
	running := newest(h.where(trial.running), gpMaxRunning)
	room := gpMaxRunning - len(running)
	for _, t := range running {
		expect(t)
	}
	known := len(h.trials)

	return func() (space.Point, error) {
		if len(h.trials) > known {
			expect(h.trials[known])
			known, room = known+1, room-1
		}
		if room <= 0 { // with this many running, the model gives no more information
			return h.spread()
		}
		acquire := b.acquisitions[h.count%len(b.acquisitions)]
		c := climber{h: h, score: func(x []float64) float64 {
			mean, deviation := model.Predict(h.input(x, false))
			return acquire(mean, deviation, best)
		}}
		return c.maximize(ctx, measured[:min(len(measured), 5)], b.refine)
	}, nil
}

// warp returns ranked trials with losses of variance one. Those far above the median are compressed, so that one
// diverged trial does not flatten the differences among the good ones. Their mean is -1, where the process's is 0:
// an unknown place is likely to be worse than those that were chosen, and an optimistic model spends its trials on corners.
func warp(trials []trial) []trial {
	above := func(t trial) float64 { return t.loss/2 - trials[0].loss/2 } // halved, so that it cannot overflow
	typical := above(trials[len(trials)/2])
	if typical == 0 {
		typical = max(above(trials[len(trials)-1]), math.SmallestNonzeroFloat64)
	}
	y := make([]float64, len(trials))
	for i, t := range trials {
		y[i] = math.Log1p(min(above(t)/typical, 1e3))
	}
	mean, deviation := stat.MeanStdDev(y, nil)
	warped := slices.Clone(trials)
	for i := range warped {
		warped[i].loss = (y[i]-mean)/max(deviation, math.SmallestNonzeroFloat64) - 1
	}
	return warped
}

// fitKernel chooses a kernel for trials that are ranked and warped.
func fitKernel(ctx context.Context, h *history, measured []trial) (gp.Kernel, error) {
	var x [][]float64
	var y []float64
	for _, t := range thin(measured, gpMaxTuned) {
		x, y = append(x, h.input(t.x, t.earlier)), append(y, t.loss)
	}
	categorical := make([]bool, len(x[0]))
	for i := range categorical {
		categorical[i] = i == len(h.space) || !h.space[i].Ordered()
	}
	return gp.Fit(ctx, x, y, categorical)
}

// fitProcess conditions a process on the measured trials, which are ranked and warped, and on the failed ones.
func fitProcess(ctx context.Context, h *history, measured []trial) (*gp.Model, error) {
	kernel, err := fitKernel(ctx, h, measured)
	if err != nil {
		return nil, err
	}
	model := gp.New(kernel)
	for _, t := range measured {
		model.Add(h.input(t.x, t.earlier), t.loss)
	}
	// A failure counts as the worst that is plausible there. That rules out an unknown region,
	// but a preempted trial among good ones does not spoil theirs.
	for _, t := range newest(h.where(trial.failed), gpMaxFailed) {
		mean, deviation := model.Predict(h.input(t.x, false))
		model.Add(h.input(t.x, false), min(mean+3*deviation, measured[len(measured)-1].loss))
	}
	return model, nil
}
