package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/usher/usher/internal/katib/search/gp"
	"github.com/usher/usher/internal/katib/search/space"
)

const (
	// With fewer results than the larger of these, a model fits chance.
	minAnalysed, minAnalysedPerParameter = 15, 3
	// minFit is the least share of the variance that the model must predict in trials that it has not yet seen.
	minFit = 0.2
	// outlierFactor is how many times the range of the other results one must be from the best, to be left out.
	outlierFactor = 20
	// The model is averaged over this many points, at this many values of each parameter.
	backgroundPoints, effectValues = 32, 12
)

// Importance holds either Shares, or why they are not known.
type Importance struct {
	// Trials counts those that have a value and lie in the space.
	Trials  int     `json:"trials"`
	Shares  []Share `json:"shares,omitempty"`
	Unknown string  `json:"unknown,omitempty"`
}

// Share is one parameter's part of the variance that the parameters explain one by one. The shares add up to 1.
type Share struct {
	Parameter string  `json:"parameter"`
	Share     float64 `json:"share"`
}

// ImportanceOf says which parameters matter, most first, by functional ANOVA (Hutter, Hoos and Leyton-Brown, 2014).
// Its model is a Gaussian process, as in Schonlau and Welch (2006): a forest credits whatever an adaptive search has settled on.
// It fails only when ctx ends.
func ImportanceOf(ctx context.Context, parameters space.Space, maximize bool, trials []Trial) (Importance, error) {
	h, err := (&Search{space: parameters, maximize: maximize}).history(ctx, Request{Trials: trials})
	if err != nil {
		return Importance{}, err
	}
	measured := ranked(h.where(func(t trial) bool { return t.measured() && t.ended() }))
	result := Importance{Trials: len(measured)}
	if needed := max(minAnalysed, minAnalysedPerParameter*len(parameters)); len(measured) < needed {
		result.Unknown = fmt.Sprintf("there are too few trials to tell: %d have a result, and it takes %d", len(measured), needed)
		return result, nil
	}
	measured = warp(thin(withoutOutliers(measured), gpMaxMeasured))
	for i := range measured {
		measured[i].loss++ // An analysis has no reason to expect the worst of unknown places.
	}
	kernel, err := fitKernel(ctx, h, measured)
	if err != nil {
		return Importance{}, err
	}
	h.rng = h.stream(0)
	model, fit := h.learn(kernel, measured)
	if !(fit >= minFit) {
		result.Unknown = "the parameters do not predict the results: there are too few trials to tell, or noise decides"
		return result, nil
	}
	effects := h.mainEffects(model)
	for i, effect := range effects {
		result.Shares = append(result.Shares, Share{parameters[i].Name, effect / floats.Sum(effects)})
	}
	slices.SortStableFunc(result.Shares, func(a, b Share) int { return cmp.Compare(b.Share, a.Share) })
	return result, nil
}

// withoutOutliers drops, of the worst twentieth of ranked trials, those that lie far beyond the rest.
// A model would explain one such result by whichever parameter sets it apart.
func withoutOutliers(trials []trial) []trial {
	above := func(t trial) float64 { return t.loss/2 - trials[0].loss/2 } // halved, so that it cannot overflow
	spread := above(trials[len(trials)*19/20-1])
	if spread == 0 {
		return trials
	}
	return slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return above(t)/outlierFactor > spread })
}

// learn adds trials to a model in a random order. fit is the R² with which it has predicted the second half of them.
func (h *history) learn(kernel gp.Kernel, trials []trial) (model *gp.Model, fit float64) {
	model = gp.New(kernel)
	var predicted, actual []float64
	for _, i := range h.rng.Perm(len(trials)) {
		mean, _ := model.Predict(trials[i].x)
		predicted, actual = append(predicted, mean), append(actual, trials[i].loss)
		model.Add(trials[i].x, trials[i].loss)
	}
	return model, stat.RSquaredFrom(predicted[len(trials)/2:], actual[len(trials)/2:], nil)
}

// mainEffects returns, for each parameter, the variance of the prediction averaged over all the others.
func (h *history) mainEffects(model *gp.Model) []float64 {
	background := make([][]float64, backgroundPoints)
	for i := range background {
		background[i] = h.space.Positions(h.space.Sample(h.rng))
	}
	effects := make([]float64, len(h.space))
	for j := range h.space {
		p, means := &h.space[j], make([]float64, effectValues)
		if !p.Ordered() {
			means = make([]float64, int(min(p.Size(), 4*effectValues)))
		}
		for k := range means {
			for _, x := range background {
				x = slices.Clone(x)
				x[j] = p.Position(p.Quantile((float64(k) + 0.5) / float64(len(means))))
				mean, _ := model.Predict(x)
				means[k] += mean / backgroundPoints
			}
		}
		effects[j] = stat.PopVariance(means, nil)
	}
	return effects
}
