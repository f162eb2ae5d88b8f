// Package gp is Gaussian process regression on the unit cube, with a Matérn 5/2 kernel that has a length scale for each dimension.
package gp

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Kernel holds a process's hyperparameters.
type Kernel struct {
	// Categorical marks the dimensions in which all unequal values are equally far apart. It may be nil.
	Categorical []bool
	// Precision is each dimension's length scale to the power -2.
	Precision []float64
	// Variance is that of the function, and Noise that of a measurement.
	Variance, Noise float64
}

// apart is the squared distance of a and b in dimension j.
func (k *Kernel) apart(a, b []float64, j int) float64 {
	d := a[j] - b[j]
	if d != 0 && k.Categorical != nil && k.Categorical[j] {
		return 1
	}
	return d * d
}

// covariance also returns its own derivative by the squared scaled distance.
func (k *Kernel) covariance(a, b []float64) (value, slope float64) {
	var squared float64
	for j, precision := range k.Precision {
		squared += precision * k.apart(a, b, j)
	}
	r := math.Sqrt(5 * squared)
	decay := k.Variance * math.Exp(-r)
	return (1 + r + r*r/3) * decay, -5.0 / 6 * (1 + r) * decay
}

// Model is a process of mean zero, conditioned on points. It is not safe for concurrent use.
type Model struct {
	kernel   Kernel
	points   [][]float64
	cholesky [][]float64 // the rows of the lower factor of the points' covariance
	whitened []float64   // the values, solved against that factor
	scratch  []float64
}

// New returns a model that has seen no point.
func New(k Kernel) *Model { return &Model{kernel: k} }

// Add conditions the model on the value y at x, in time quadratic in the points so far.
func (m *Model) Add(x []float64, y float64) {
	row := m.solve(x, make([]float64, 0, len(m.points)+1))
	pivot := math.Sqrt(max(m.kernel.Variance-floats.Dot(row, row), 0) + m.kernel.Noise)
	m.whitened = append(m.whitened, (y-floats.Dot(row, m.whitened))/pivot)
	m.cholesky = append(m.cholesky, append(row, pivot))
	m.points = append(m.points, x)
}

// Predict returns the mean and the deviation of the function at x.
func (m *Model) Predict(x []float64) (mean, deviation float64) {
	m.scratch = m.solve(x, m.scratch[:0])
	const rounding = 1e-12
	return floats.Dot(m.scratch, m.whitened), math.Sqrt(max(m.kernel.Variance-floats.Dot(m.scratch, m.scratch), rounding))
}

// solve appends to the empty v the covariance of x with each point, solved against the Cholesky factor.
func (m *Model) solve(x, v []float64) []float64 {
	for i, row := range m.cholesky {
		c, _ := m.kernel.covariance(x, m.points[i])
		v = append(v, (c-floats.Dot(row[:i], v))/row[i])
	}
	return v
}
