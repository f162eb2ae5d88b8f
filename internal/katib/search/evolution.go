package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/usher/usher/internal/katib/search/cma"
)

// evolution is the state that the ended trials lead to.
type evolution struct {
	cmaes
	h       *history
	numbers []int // the ordered parameters, which dist covers
	dist    *cma.Distribution
	chances map[int][]float64 // of each category, by parameter

	best                float64 // of this run
	stale               int     // generations since best improved
	restarts, doublings int
	small               bool // whether this run is one of bipop's small ones
	lead                int  // trials of large runs, less those of small ones
}

func (v *evolution) begin(mean []float64, sigma float64, population int) {
	v.dist, v.best, v.stale = cma.New(mean, sigma, min(population, cmaMaxPopulation)), math.Inf(1), 0
	v.chances = map[int][]float64{}
	for i := range v.h.space {
		if p := &v.h.space[i]; !p.Ordered() {
			v.chances[i] = slices.Repeat([]float64{1 / p.Size()}, int(p.Size()))
		}
	}
}

func (v *evolution) project(x []float64) []float64 {
	out := make([]float64, len(v.numbers))
	for k, i := range v.numbers {
		out[k] = x[i]
	}
	return out
}

// learn takes one generation, ranked.
func (v *evolution) learn(generation []trial) {
	if v.stale++; generation[0].loss < v.best {
		v.best, v.stale = generation[0].loss, 0
	}
	points, floors := make([][]float64, len(generation)), make([]float64, len(v.numbers))
	for k, t := range generation {
		points[k] = v.project(t.x)
	}
	for k, i := range v.numbers {
		// A deviation far below one step would hold an integer at its value forever.
		floors[k] = 0.3 * v.h.space[i].Gap(v.dist.Mean()[k])
	}
	if generation[0].loss == generation[len(generation)-1].loss {
		// All failed or all tied: there is no direction to learn, so search more widely.
		for k := range floors {
			floors[k] = max(floors[k], min(1.5*v.dist.Deviation(k), 0.5))
		}
	}
	v.dist.Update(points, floors)

	const rate = 0.3
	for i, chances := range v.chances {
		floats.Scale(1-rate, chances)
		for k, w := range v.dist.Weights() {
			chances[int(generation[k].point[i])] += rate * w
		}
	}
	if v.small {
		v.lead -= len(generation)
	} else {
		v.lead += len(generation)
	}
	if v.restart != "none" && v.converged() {
		v.startOver()
	}
}

func (v *evolution) converged() bool {
	widest := 0.0
	for k := range v.numbers {
		widest = max(widest, v.dist.Deviation(k))
	}
	return widest < 1e-3*v.sigma || v.stale > 10+30*len(v.numbers)/v.dist.Population()
}

// startOver starts a new run from a random point. ipop doubles the population each time;
// bipop spends as many trials again on small, narrow runs (Hansen, 2009).
func (v *evolution) startOver() {
	v.restarts++
	rng := v.h.stream(^uint64(v.restarts))
	population, sigma := float64(cma.DefaultPopulation(len(v.numbers))), v.sigma
	if v.small = v.restart == "bipop" && v.doublings > 0 && v.lead > 0; v.small {
		u := rng.Float64()
		population *= math.Exp2(float64(v.doublings-1) * u * u)
		sigma *= math.Pow(0.01, rng.Float64())
	} else {
		v.doublings++
		population *= math.Exp2(float64(v.doublings))
	}
	v.begin(v.project(v.h.space.Positions(v.h.space.Sample(rng))), sigma, int(min(population, cmaMaxPopulation)))
}
