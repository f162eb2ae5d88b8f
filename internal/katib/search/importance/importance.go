// Package importance says which of an experiment's parameters matter, by fANOVA (Hutter, Hoos and Leyton-Brown, 2014):
// it fits a random forest to the results, and splits the variance of its predictions among the parameters.
package importance

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/search/space"
)

const (
	trees = 64
	// With fewer trials than the larger of these, a forest fits chance.
	minTrials, minTrialsPerParameter = 15, 3
	// minFit is the least share of the variance that the forest must predict in the trials that a tree has not seen.
	minFit = 0.1
)

// Result holds either Shares, or why they are not known.
type Result struct {
	// Trials counts those that have a value and lie in the space.
	Trials  int     `json:"trials"`
	Shares  []Share `json:"shares,omitempty"`
	Unknown string  `json:"unknown,omitempty"`
}

// Share is the part of the variance, from 0 to 1, that one parameter explains alone. Interactions and noise have the rest.
type Share struct {
	Parameter string  `json:"parameter"`
	Share     float64 `json:"share"`
}

// Of returns the parameters' shares, largest first. The same trials always give the same result.
func Of(parameters space.Space, trials []search.Trial) Result {
	var samples []sample
	for _, t := range trials {
		if point, ok := parameters.Locate(t.Assignments); ok && (t.State == search.Succeeded || t.State == search.EarlyStopped) {
			samples = append(samples, newSample(parameters.Positions(point), t.Value))
		}
	}
	result := Result{Trials: len(samples)}
	if needed := max(minTrials, minTrialsPerParameter*len(parameters)); len(samples) < needed {
		result.Unknown = fmt.Sprintf("there are too few trials to tell: %d have a result, and it takes %d", len(samples), needed)
		return result
	}
	toRanks(samples)
	shares, fit := analyse(parameters, samples)
	if !(fit >= minFit) {
		result.Unknown = "the parameters do not predict the results: there are too few trials to tell, or noise decides"
		return result
	}
	for i, share := range shares {
		result.Shares = append(result.Shares, Share{parameters[i].Name, share})
	}
	slices.SortStableFunc(result.Shares, func(a, b Share) int { return cmp.Compare(b.Share, a.Share) })
	return result
}

// toRanks replaces each value with its rank, so that one trial that blew up does not decide everything.
func toRanks(samples []sample) {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = s.y
	}
	slices.Sort(values)
	for i, s := range samples {
		samples[i].y = float64(sort.SearchFloat64s(values, s.y) + sort.Search(len(values), func(j int) bool { return values[j] > s.y }))
	}
}

// analyse returns each parameter's mean share over the trees, and the forest's out-of-bag R², which is NaN if all values are equal.
func analyse(parameters space.Space, samples []sample) (shares []float64, fit float64) {
	rng := rand.New(rand.NewPCG(1, 1))
	shares = make([]float64, len(parameters))
	predictions := make([][]float64, len(samples))
	for range trees {
		drawn, seen := make([]sample, len(samples)), make([]bool, len(samples))
		for i := range drawn {
			j := rng.IntN(len(samples))
			drawn[i], seen[j] = samples[j], true
		}
		t := growTree(parameters, drawn, rng)
		for i, share := range t.mainEffects() {
			shares[i] += share / trees
		}
		for i, s := range samples {
			if !seen[i] {
				predictions[i] = append(predictions[i], t.predict(s))
			}
		}
	}
	var predicted, actual []float64
	for i, s := range samples {
		if len(predictions[i]) > 0 {
			predicted, actual = append(predicted, stat.Mean(predictions[i], nil)), append(actual, s.y)
		}
	}
	return shares, stat.RSquaredFrom(predicted, actual, nil)
}
