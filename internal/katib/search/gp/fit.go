package gp

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"
)

// prior is a normal belief about the logarithm of a hyperparameter, and the bounds of that logarithm.
type prior struct{ mean, deviation, low, high float64 }

// Fit returns the most probable kernel for values y, of variance one, at points x.
// It takes time cubic in the points, and fails only when ctx ends.
func Fit(ctx context.Context, x [][]float64, y []float64, categorical []bool) (Kernel, error) {
	dimensions := len(categorical)
	priors := make([]prior, dimensions, dimensions+2)
	for j := range priors {
		// Distances grow with the root of the dimensions, and so should length scales.
		scale := 0.25 * math.Sqrt(float64(dimensions))
		if categorical[j] {
			scale *= 2
		}
		priors[j] = prior{-2 * math.Log(scale), 2, math.Log(1e-3), math.Log(1e4)}
	}
	priors = append(priors,
		prior{0, 1.5, math.Log(0.05), math.Log(1e3)},          // variance
		prior{math.Log(1e-3), 3, math.Log(1e-6), math.Log(1)}, // noise
	)

	// Resilient propagation follows only the gradient's signs, so it needs no line search and keeps to the bounds.
	const iterations = 25
	logs, steps, previous := make([]float64, len(priors)), make([]float64, len(priors)), make([]float64, len(priors))
	for i, p := range priors {
		logs[i], steps[i] = p.mean, 0.4
	}
	l := newLikelihood(x, y)
	for range iterations {
		if err := ctx.Err(); err != nil {
			return Kernel{}, err
		}
		gradient, ok := l.gradient(kernelAt(logs, categorical))
		if !ok {
			break
		}
		for i, p := range priors {
			g := gradient[i] - (logs[i]-p.mean)/(p.deviation*p.deviation)
			switch {
			case g*previous[i] < 0:
				steps[i], previous[i] = steps[i]/2, 0
				continue
			case g*previous[i] > 0:
				steps[i] = min(1.2*steps[i], 1)
			}
			logs[i], previous[i] = min(max(logs[i]+math.Copysign(steps[i], g), p.low), p.high), g
		}
	}
	return kernelAt(logs, categorical), nil
}

// kernelAt reads the logarithms of the precisions, the variance and the noise, in that order.
func kernelAt(logs []float64, categorical []bool) Kernel {
	values := make([]float64, len(logs))
	for i, l := range logs {
		values[i] = math.Exp(l)
	}
	d := len(categorical)
	return Kernel{Categorical: categorical, Precision: values[:d], Variance: values[d], Noise: values[d+1]}
}

// likelihood is the marginal likelihood of some data, with the storage that its evaluations share.
type likelihood struct {
	x                           [][]float64
	y, alpha                    *mat.VecDense
	covariance, slopes, inverse *mat.SymDense
	cholesky                    mat.Cholesky
}

func newLikelihood(x [][]float64, y []float64) *likelihood {
	n := len(y)
	return &likelihood{
		x: x, y: mat.NewVecDense(n, y), alpha: mat.NewVecDense(n, nil),
		covariance: mat.NewSymDense(n, nil), slopes: mat.NewSymDense(n, nil), inverse: mat.NewSymDense(n, nil),
	}
}

// gradient is that of the log likelihood by the logarithms that kernelAt reads. It reports false if the covariance is singular.
func (l *likelihood) gradient(k Kernel) ([]float64, bool) {
	for a := range l.x {
		l.covariance.SetSym(a, a, k.Variance+k.Noise)
		for b := range a {
			value, slope := k.covariance(l.x[a], l.x[b])
			l.covariance.SetSym(a, b, value)
			l.slopes.SetSym(a, b, slope)
		}
	}
	if !l.cholesky.Factorize(l.covariance) || l.cholesky.InverseTo(l.inverse) != nil {
		return nil, false
	}
	l.alpha.MulVec(l.inverse, l.y)

	// Each derivative is half the trace of (αα' - K⁻¹) ∂K.
	d := len(k.Precision)
	gradient := make([]float64, d+2)
	for a := range l.x {
		diagonal := (l.alpha.AtVec(a)*l.alpha.AtVec(a) - l.inverse.At(a, a)) / 2
		gradient[d] += diagonal * k.Variance
		gradient[d+1] += diagonal * k.Noise
		for b := range a {
			w := l.alpha.AtVec(a)*l.alpha.AtVec(b) - l.inverse.At(a, b)
			gradient[d] += w * l.covariance.At(a, b)
			w *= l.slopes.At(a, b)
			for j, precision := range k.Precision {
				gradient[j] += w * precision * k.apart(l.x[a], l.x[b], j)
			}
		}
	}
	return gradient, true
}
