package search

import (
	"context"
	"math"
	"slices"

	"github.com/usher/usher/internal/katib/search/parzen"
	"github.com/usher/usher/internal/katib/search/space"
)

const (
	defaultStartupTrials = 10
	defaultCandidates    = 24
	defaultGamma         = 0.15
	maxCandidates        = 1000

	// The least width of a kernel, in steps. The good ones are wider, so that the neighbours of a much-tried value
	// come to score above it. Otherwise an integer stays forever one step from its best.
	goodSteps, badSteps = 0.8, 0.5

	// Caps on the trials fitted.
	tpeMaxGood       = 25
	tpeMaxOthers     = 300
	tpeMaxUnmeasured = 100
)

// tpe is the tree-structured Parzen estimator (Bergstra et al., 2011). It fits one density to the best trials and one
// to the others, draws candidates from the first, and takes the one where the first most exceeds the second.
type tpe struct {
	startup, candidates int
	gamma, priorWeight  float64
	// joint models the parameters together. Otherwise each has densities of its own.
	joint bool
}

func configureTPE(c *config) strategy {
	t := readTPE(c)
	// Katib runs tpe on Hyperopt, whose names these are, unless it is configured for Optuna.
	t.gamma = c.setting("gamma").number(t.gamma, share)
	t.priorWeight = c.setting("prior_weight").number(t.priorWeight, positive)
	t.candidates = c.setting("n_EI_candidates").integer(t.candidates, 1, maxCandidates)
	return t.start
}

func configureMultivariateTPE(c *config) strategy {
	c.denyNormalUnderKatib()
	t := readTPE(c)
	t.joint = true
	return t.start
}

func readTPE(c *config) tpe {
	return tpe{
		startup:     c.setting("n_startup_trials").integer(defaultStartupTrials, 0, unbounded),
		candidates:  max(1, c.setting("n_ei_candidates").integer(defaultCandidates, 0, maxCandidates)),
		gamma:       defaultGamma,
		priorWeight: 1,
	}
}

func (t tpe) start(ctx context.Context, h *history) (sampler, error) {
	measured := ranked(h.where(trial.measured))
	if len(measured) < max(t.startup, 1) {
		return h.spread, nil
	}
	if h.earlier > 0 && len(measured)-h.earlier < t.startup {
		// A density cannot tell where the earlier results have stopped holding, so a process chooses the first points.
		return bayesian{acquisitions: []acquisition{expectedImprovement}, refine: true}.start(ctx, h)
	}
	split := min(int(math.Ceil(t.gamma*float64(len(measured)))), tpeMaxGood)
	// The better a trial ranks, the more it weighs. Ranks do not care how the objective is scaled.
	weights := make([]float64, split)
	for i := range weights {
		weights[i] = math.Log(float64(split)+0.5) - math.Log(float64(i+1))
	}
	estimator := parzen.Estimator{Space: h.space, Joint: t.joint, PriorWeight: t.priorWeight, Observed: len(measured)}
	good := estimator.Fit(positions(measured[:split]), weights, goodSteps)
	others := thin(measured[split:], tpeMaxOthers)

	return func() (space.Point, error) {
		// Counting failed and running trials among the bad moves the search away from both.
		unmeasured := newest(h.where(func(t trial) bool { return !t.measured() }), tpeMaxUnmeasured)
		return t.choose(ctx, h, good, estimator.Fit(positions(slices.Concat(others, unmeasured)), nil, badSteps))
	}, nil
}

// choose returns the best of the untried candidates, or nil if it finds none. It compares whole points even where the
// parameters are modelled apart: taking each one's best value alone would explore in all of them at once.
func (t tpe) choose(ctx context.Context, h *history, good, bad *parzen.Density) (space.Point, error) {
	var p space.Point
	best := math.Inf(-1)
	for drawn, scored := 0, 0; scored < t.candidates && drawn < 8*t.candidates; drawn++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		candidate := good.Sample(h.rng)
		if h.tried.Has(candidate) {
			continue
		}
		scored++
		x := h.space.Positions(candidate)
		if score := good.Log(x) - bad.Log(x); score > best {
			p, best = candidate, score
		}
	}
	return p, nil
}

func positions(trials []trial) [][]float64 {
	x := make([][]float64, len(trials))
	for i, t := range trials {
		x[i] = t.x
	}
	return x
}
