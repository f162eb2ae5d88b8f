package leaderboard

import (
	"math"
	"slices"
	"strconv"
)

// scale maps the numbers from low to high to positions from 0 to 1.
type scale struct {
	low, high float64
	log       bool
}

// scaleOver returns the scale that holds the values. It is logarithmic if that is wanted and possible.
func scaleOver(values []float64, log bool) scale {
	low := slices.Min(values)
	return scale{low, slices.Max(values), log && low > 0}
}

// objectiveScale is logarithmic where a few poor values would otherwise crowd the good ones together.
func objectiveScale(values []float64) scale {
	return scaleOver(values, slices.Max(values) > 100*slices.Min(values))
}

func (s scale) position(v float64) float64 {
	low, high := s.low, s.high
	if s.log {
		v, low, high = math.Log(v), math.Log(low), math.Log(high)
	}
	// Halved, so that no difference overflows.
	if width := high/2 - low/2; width > 0 {
		return (v/2 - low/2) / width
	}
	return 0.5
}

// ticks returns a few round numbers of the scale, or its ends if it holds too few. toPixel converts their positions.
func (s scale) ticks(whole bool, toPixel func(float64) float64) (ticks []tick) {
	values := s.multiples(whole)
	if s.log && s.high >= 100*s.low {
		values = s.powersOfTen()
	}
	if len(values) < 2 {
		values = slices.Compact([]float64{s.low, s.high})
	}
	for _, v := range values {
		if v == 0 {
			v = 0 // not -0
		}
		ticks = append(ticks, tick{At: toPixel(s.position(v)), Label: strconv.FormatFloat(v, 'g', tickDigits, 64)})
	}
	return ticks
}

const maxTicks, tickDigits = 7, 8

func (s scale) multiples(whole bool) (values []float64) {
	least := s.high/(maxTicks-1) - s.low/(maxTicks-1)
	if whole {
		least = max(least, 1)
	}
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * unit
	for _, factor := range []float64{5, 2, 1} {
		if factor*unit >= least {
			step = factor * unit
		}
	}
	const rounding = 1e-9
	for i := range maxTicks {
		// A scale with no width has no step.
		if n := math.Ceil(s.low/step-rounding) + float64(i); step > 0 && n <= s.high/step+rounding {
			values = append(values, min(max(n*step, s.low), s.high))
		}
	}
	return slices.Compact(values)
}

func (s scale) powersOfTen() (values []float64) {
	const rounding = 1e-9
	first, last := int(math.Ceil(math.Log10(s.low)-rounding)), int(math.Floor(math.Log10(s.high)+rounding))
	for exponent := first; exponent <= last; exponent += 1 + (last-first)/maxTicks {
		values = append(values, min(max(math.Pow10(exponent), s.low), s.high))
	}
	return values
}
