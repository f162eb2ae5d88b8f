// Package cma is the search distribution of the covariance matrix adaptation evolution strategy, on the unit cube.
// Symbols and rates are those of Hansen's "The CMA Evolution Strategy: A Tutorial" (arXiv:1604.00772).
package cma

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Distribution is a normal distribution that moves and changes shape towards good points.
type Distribution struct {
	weights                         []float64 // of the better half of a generation
	population, generation          int
	muEff, cSigma, dSigma, cC       float64
	c1, cMu, chi                    float64
	sigma                           float64
	mean, pathSigma, pathC, lengths []float64 // lengths are those of c's axes
	c                               *mat.SymDense
	axes                            *mat.Dense
}

// DefaultPopulation is the usual size of a generation.
func DefaultPopulation(dimensions int) int { return 4 + int(3*math.Log(float64(dimensions))) }

// New returns a round distribution of deviation sigma that learns from generations of the given size.
func New(mean []float64, sigma float64, population int) *Distribution {
	dimensions := len(mean)
	d := &Distribution{
		weights: make([]float64, population/2), population: population, sigma: sigma, mean: mean,
		pathSigma: make([]float64, dimensions), pathC: make([]float64, dimensions), lengths: make([]float64, dimensions),
		c: mat.NewSymDense(dimensions, nil), axes: mat.NewDense(dimensions, dimensions, nil),
	}
	for i := range dimensions {
		d.c.SetSym(i, i, 1)
		d.axes.Set(i, i, 1)
		d.lengths[i] = 1
	}
	for i := range d.weights {
		d.weights[i] = math.Log(float64(population+1)/2) - math.Log(float64(i+1))
	}
	floats.Scale(1/floats.Sum(d.weights), d.weights)

	n, mu := float64(dimensions), 1/floats.Dot(d.weights, d.weights)
	d.muEff = mu
	d.cSigma = (mu + 2) / (n + mu + 5)
	d.dSigma = 1 + 2*max(0, math.Sqrt((mu-1)/(n+1))-1) + d.cSigma
	d.cC = (4 + mu/n) / (n + 4 + 2*mu/n)
	d.c1 = 2 / ((n+1.3)*(n+1.3) + mu)
	d.cMu = min(1-d.c1, 2*(0.25+mu+1/mu-2)/((n+2)*(n+2)+mu))
	d.chi = math.Sqrt(n) * (1 - 1/(4*n) + 1/(21*n*n))
	return d
}

// Population is the size of a generation.
func (d *Distribution) Population() int { return d.population }

// Weights are the shares that the best points of a generation have in an update, best first.
func (d *Distribution) Weights() []float64 { return d.weights }

// Mean is the centre of the distribution.
func (d *Distribution) Mean() []float64 { return d.mean }

// Deviation is the distribution's deviation in one dimension.
func (d *Distribution) Deviation(i int) float64 { return d.sigma * math.Sqrt(d.c.At(i, i)) }

// Sample draws a point, with the deviation multiplied by widen. It may lie outside the unit cube.
func (d *Distribution) Sample(rng *rand.Rand, widen float64) []float64 {
	z := make([]float64, len(d.mean))
	for i := range z {
		z[i] = widen * d.sigma * d.lengths[i] * rng.NormFloat64()
	}
	x := slices.Clone(d.mean)
	for i := range x {
		x[i] += floats.Dot(d.axes.RawRowView(i), z)
	}
	return x
}

// Whiten returns x in coordinates in which the distribution is the standard normal.
func (d *Distribution) Whiten(x []float64) []float64 {
	z := make([]float64, len(x))
	for i := range x {
		floats.AddScaled(z, (x[i]-d.mean[i])/d.sigma, d.axes.RawRowView(i))
	}
	floats.Div(z, d.lengths)
	return z
}

// Update learns from a generation, ranked best first. The points need not have been drawn from d as it is now:
// an implausibly long step is shortened (Hansen, "Injecting External Solutions Into CMA-ES", 2011).
// Afterwards no dimension's deviation is below its floor.
func (d *Distribution) Update(generation [][]float64, floors []float64) {
	dimensions, n := len(d.mean), float64(len(d.mean))
	steps := make([][]float64, len(d.weights))
	step, whiteStep := make([]float64, dimensions), make([]float64, dimensions)
	for k, w := range d.weights {
		z := d.Whiten(generation[k])
		shorten := min(1, (math.Sqrt(n)+2*n/(n+2))/floats.Norm(z, 2))
		steps[k] = floats.SubTo(make([]float64, dimensions), generation[k], d.mean)
		floats.Scale(shorten/d.sigma, steps[k])
		floats.AddScaled(step, w, steps[k])
		floats.AddScaled(whiteStep, w*shorten, z)
	}
	floats.AddScaled(d.mean, d.sigma, step)
	d.generation++

	for i := range d.pathSigma {
		d.pathSigma[i] = (1-d.cSigma)*d.pathSigma[i] + math.Sqrt(d.cSigma*(2-d.cSigma)*d.muEff)*floats.Dot(d.axes.RawRowView(i), whiteStep)
	}
	length := floats.Norm(d.pathSigma, 2)
	floats.Scale(1-d.cC, d.pathC)
	keep := 1 - d.c1 - d.cMu
	if length/math.Sqrt(1-math.Pow(1-d.cSigma, float64(2*d.generation))) < (1.4+2/(n+1))*d.chi {
		floats.AddScaled(d.pathC, math.Sqrt(d.cC*(2-d.cC)*d.muEff), step)
	} else { // sigma is far too small, and the path would stretch c to make up for it
		keep += d.c1 * d.cC * (2 - d.cC)
	}
	d.c.ScaleSym(keep, d.c)
	d.c.SymRankOne(d.c, d.c1, mat.NewVecDense(dimensions, d.pathC))
	for k, w := range d.weights {
		d.c.SymRankOne(d.c, d.cMu*w, mat.NewVecDense(dimensions, steps[k]))
	}
	d.sigma *= math.Exp(min(1, d.cSigma/d.dSigma*(length/d.chi-1)))
	d.settle(floors)
}

// settle keeps the distribution between the floors and the size of the cube, and finds its axes.
func (d *Distribution) settle(floors []float64) {
	const smallest = 1e-12
	d.sigma = max(d.sigma, smallest)
	for i := range floors {
		d.sigma = min(d.sigma, 1/math.Sqrt(d.c.At(i, i)))
	}
	for i, floor := range floors {
		least := max(floor, smallest) / d.sigma
		d.c.SetSym(i, i, max(d.c.At(i, i), least*least))
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(d.c, true) {
		return // the old axes still give a valid distribution
	}
	eigen.VectorsTo(d.axes)
	largest := floats.Max(eigen.Values(d.lengths))
	for i, value := range d.lengths {
		d.lengths[i] = math.Sqrt(max(value, 1e-14*largest))
	}
}
