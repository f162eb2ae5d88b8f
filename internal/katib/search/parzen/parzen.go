// Package parzen estimates a density over a search space, as a mixture of the space's own distribution and one kernel for each point.
package parzen

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/usher/usher/internal/katib/search/space"
)

// strayChance is how often a kernel on a category draws among them all.
// With much less, the search never leaves the category that looked best at first.
const strayChance = 0.5

// Estimator says how densities are fitted.
type Estimator struct {
	Space space.Space
	// Joint makes one mixture of whole points. Otherwise the density is the product of one mixture for each parameter.
	Joint bool
	// PriorWeight is how many average points the space's own distribution weighs.
	PriorWeight float64
	// Observed counts all the measured trials. The more there are, the narrower a kernel may be.
	Observed int
}

// Density is a fitted mixture. It is not safe for concurrent use.
type Density struct {
	space      space.Space
	joint      bool
	logWeights []float64  // by component, the prior last
	kernels    [][]kernel // by parameter, then by component
	terms      []float64  // scratch
}

// kernel is one component in one parameter: a normal cut off at 0 and 1, or for a category, a chance to stay on it.
type kernel struct {
	centre float64
	width  float64 // the deviation, or the chance of a uniform draw among the categories
	logTop float64 // the log density at the centre
	logOff float64 // the log chance of each other category
}

// Fit returns the density of points in the unit cube. Weights are relative, and nil makes them equal.
// In a parameter that has steps, no kernel is narrower than leastSteps of them.
func (e Estimator) Fit(points [][]float64, weights []float64, leastSteps float64) *Density {
	s, n := e.Space, len(points)
	d := &Density{space: s, joint: e.Joint, logWeights: make([]float64, n+1), kernels: make([][]kernel, len(s)), terms: make([]float64, n+1)}
	if weights != nil {
		mean := floats.Sum(weights) / float64(n)
		for i, w := range weights {
			d.logWeights[i] = math.Log(w / mean)
		}
	}
	d.logWeights[n] = math.Log(e.PriorWeight)
	floats.AddConst(-floats.LogSumExp(d.logWeights), d.logWeights)

	column := make([]float64, n)
	for j := range s {
		for i, x := range points {
			column[i] = x[j]
		}
		if s[j].Ordered() {
			d.kernels[j] = numberKernels(&s[j], column, e.Observed, leastSteps)
		} else {
			d.kernels[j] = categoryKernels(&s[j], column)
		}
	}
	return d
}

// numberKernels makes each kernel as wide as the larger gap to its neighbours, so they are narrow where points crowd.
func numberKernels(p *space.Param, centres []float64, observed int, leastSteps float64) []kernel {
	order := make([]int, len(centres))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(centres[a], centres[b]) })
	narrowest := max(0.01, 1/math.Pow(float64(observed), 0.7))

	kernels := make([]kernel, len(centres)+1)
	for rank, i := range order {
		below, above := centres[order[max(rank-1, 0)]], centres[order[min(rank+1, len(order)-1)]]
		width := max(centres[i]-below, above-centres[i], narrowest, leastSteps*p.Gap(centres[i]))
		kernels[i] = normalKernel(centres[i], width)
	}
	kernels[len(centres)] = normalKernel(0.5, 1)
	if p.Normal() {
		kernels[len(centres)] = normalKernel(0.5, space.NormalDeviation)
	}
	return kernels
}

func normalKernel(centre, width float64) kernel {
	n := distuv.Normal{Mu: centre, Sigma: width}
	return kernel{centre: centre, width: width, logTop: n.LogProb(centre) - math.Log(n.CDF(1)-n.CDF(0))}
}

func categoryKernels(p *space.Param, centres []float64) []kernel {
	stray := func(centre, chance float64) kernel {
		each := chance / p.Size()
		return kernel{centre: centre, width: chance, logTop: math.Log(1 - chance + each), logOff: math.Log(each)}
	}
	kernels := make([]kernel, 0, len(centres)+1)
	for _, centre := range centres {
		kernels = append(kernels, stray(centre, strayChance))
	}
	return append(kernels, stray(0, 1))
}

// Sample draws a point.
func (d *Density) Sample(rng *rand.Rand) space.Point {
	var component int
	p := make(space.Point, len(d.space))
	for j := range p {
		if j == 0 || !d.joint {
			component = d.component(rng)
		}
		p[j] = d.draw(j, component, rng)
	}
	return p
}

// Log returns the log density at positions x.
func (d *Density) Log(x []float64) (sum float64) {
	copy(d.terms, d.logWeights)
	for j := range x {
		d.addLog(j, x[j])
		if j == len(x)-1 || !d.joint {
			sum += floats.LogSumExp(d.terms)
			copy(d.terms, d.logWeights)
		}
	}
	return sum
}

func (d *Density) addLog(j int, x float64) {
	ordered := d.space[j].Ordered()
	for i, k := range d.kernels[j] {
		switch z := (x - k.centre) / k.width; {
		case ordered:
			d.terms[i] += k.logTop - z*z/2
		case x == k.centre:
			d.terms[i] += k.logTop
		default:
			d.terms[i] += k.logOff
		}
	}
}

func (d *Density) component(rng *rand.Rand) int {
	left := rng.Float64()
	for i, w := range d.logWeights {
		if left -= math.Exp(w); left < 0 {
			return i
		}
	}
	return len(d.logWeights) - 1
}

func (d *Density) draw(j, component int, rng *rand.Rand) float64 {
	p, k := &d.space[j], d.kernels[j][component]
	switch {
	case p.Ordered():
		n := distuv.Normal{Mu: k.centre, Sigma: k.width}
		low, high := n.CDF(0), n.CDF(1)
		return p.At(n.Quantile(low + rng.Float64()*(high-low)))
	case rng.Float64() < k.width:
		return p.At(rng.Float64())
	}
	return p.At(k.centre)
}
