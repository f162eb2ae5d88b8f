package search_test

import (
	"math"
	"math/rand/v2"
)

// epochs is the length of a whole trial, in reports.
const epochs = 81

// family gives the loss after some epochs at a point of the problem training. A curve that does not diverge ends at that problem's regret.
type family struct {
	name string
	loss func(x []float64, epoch float64) float64
	// noise is the standard deviation of a report, as a share of 0.2 more than the loss.
	noise float64
}

// descent leads from about the loss of a model that has learned nothing down to the final one, as left goes from 1 to 0.
func descent(x []float64, epoch float64, left func(epoch float64) float64) float64 {
	return training.regret(x) + 2*(left(epoch)-left(epochs))
}

func powerLaw(epoch float64) float64 { return 1 / math.Sqrt(epoch) }

var families = []family{
	{name: "noisy", noise: 0.05, loss: func(x []float64, epoch float64) float64 { return descent(x, epoch, powerLaw) }},

	// A high rate and little dropout learn fast, and end worse. The best point has a time constant of about 10 epochs.
	{name: "crossing", loss: func(x []float64, epoch float64) float64 {
		timeConstant := 8 * math.Pow(x[0]/3e-4, -0.25) * (1 + x[3])
		return descent(x, epoch, func(epoch float64) float64 { return math.Exp(-epoch / timeConstant) })
	}},

	// Every model stays near the same loss for an epoch for each layer. The best has 8 layers.
	{name: "slow-starting", loss: func(x []float64, epoch float64) float64 {
		waiting := 1 / (1 + math.Exp(epoch-x[2]))
		return waiting*5 + (1-waiting)*descent(x, epoch, powerLaw)
	}},

	// Above a rate of 0.001, which is three times the best, a curve turns up and then becomes NaN: the higher the rate, the sooner.
	{name: "diverging", loss: func(x []float64, epoch float64) float64 {
		past := epoch - 60/(1+2*math.Log10(x[0]/1e-3))
		switch {
		case x[0] <= 1e-3 || past <= 0:
			return descent(x, epoch, powerLaw)
		case past < 10:
			return descent(x, epoch, powerLaw) * math.Exp(past)
		}
		return math.NaN()
	}},
}

func (f family) report(x []float64, epoch int, rng *rand.Rand) float64 {
	loss := f.loss(x, float64(epoch))
	return loss + f.noise*(0.2+loss)*rng.NormFloat64()
}
