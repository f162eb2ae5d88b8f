package space

import (
	"cmp"
	"math"
	"math/big"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"
)

// NormalDeviation is that of a normal distribution, in positions. Katib centres it, with three deviations to either bound.
const NormalDeviation = 1.0 / 6

var bell = distuv.Normal{Mu: 0.5, Sigma: NormalDeviation}

// Param is one parameter of a Space.
//
// A value of it is held as a coordinate: the number itself for a double without a step, else the value's index.
// Models work on positions in [0, 1] instead, which are evenly spaced in the logarithm under a log distribution.
type Param struct {
	Name string

	size    float64 // how many values there are, +Inf for a double without a step
	ordered bool

	list  []string
	index map[string]int

	min, max, step float64
	log, normal    bool
	lo, hi         float64 // what positions 0 and 1 stand for, as logarithms if log is set
}

// List returns a parameter that takes one of the given distinct values. If ordered, neighbours are taken to be alike.
func List(name string, values []string, ordered bool) Param {
	p := Param{Name: name, size: float64(len(values)), ordered: ordered, list: values, index: make(map[string]int, len(values))}
	for i, v := range values {
		p.index[v] = i
	}
	return p
}

// newRange returns a parameter over [low, high], continuous if step is 0.
func newRange(name string, low, high, step float64, log, normal bool) Param {
	p := Param{Name: name, size: math.Inf(1), ordered: true, min: low, max: high, step: step, log: log, normal: normal, lo: low, hi: high}
	if low == high {
		return List(name, []string{formatNumber(low)}, false)
	}
	if step > 0 {
		steps := new(big.Rat).Sub(decimal(high), decimal(low))
		steps.Quo(steps, decimal(step))
		p.size = float64(new(big.Int).Quo(steps.Num(), steps.Denom()).Int64() + 1)
		// Half a step beyond each end gives the first and the last value their full share.
		p.lo, p.hi = low-step/2, low+(p.size-0.5)*step
	}
	if log {
		p.lo, p.hi = math.Log(max(p.lo, low/2)), math.Log(p.hi)
	}
	return p
}

// Size is the number of values, +Inf for a double without a step.
func (p *Param) Size() float64 { return p.size }

// Continuous reports whether p is a double without a step.
func (p *Param) Continuous() bool { return math.IsInf(p.size, 1) }

// Ordered reports whether close positions mean similar values. Categories and constants are not ordered.
func (p *Param) Ordered() bool { return p.ordered && p.size > 1 }

// Width is max less min, and 0 for a list or a constant.
func (p *Param) Width() float64 { return p.max - p.min }

// Normal reports whether p's distribution favours the middle position.
func (p *Param) Normal() bool { return p.normal }

// Position returns where a coordinate lies in [0, 1].
func (p *Param) Position(coordinate float64) float64 {
	v := coordinate
	switch {
	case !p.Continuous() && !p.log:
		return (coordinate + 0.5) / p.size
	case p.hi <= p.lo: // bounds so close that their logarithms are equal
		return 0.5
	case !p.Continuous():
		v = p.min + coordinate*p.step
	}
	if p.log {
		v = math.Log(v)
	}
	return (v - p.lo) / (p.hi - p.lo)
}

// At returns the coordinate nearest to a position, which may lie outside [0, 1].
func (p *Param) At(position float64) float64 {
	if !p.Continuous() && !p.log {
		return clamp(math.Floor(position*p.size), 0, p.size-1)
	}
	v := p.lo + position*(p.hi-p.lo)
	if p.log {
		v = math.Exp(v)
	}
	if p.Continuous() {
		return clamp(v, p.min, p.max)
	}
	return clamp(math.Round((v-p.min)/p.step), 0, p.size-1)
}

// Gap is the distance in positions from the value at a position to its nearest neighbour, and 0 if p is continuous.
func (p *Param) Gap(position float64) float64 {
	if p.Continuous() || p.size < 2 {
		return 0
	}
	k := min(p.At(position), p.size-2)
	return p.Position(k+1) - p.Position(k)
}

// Quantile returns the coordinate below which a share q of p's distribution lies. A normal is cut off at the bounds.
func (p *Param) Quantile(q float64) float64 {
	if p.normal {
		tail := bell.CDF(0)
		q = bell.Quantile(tail + q*(1-2*tail))
	}
	return p.At(q)
}

// Perturb returns the coordinate of 1.2 or 0.8 times a number, which is at least a step away, or of a neighbour in a list.
func (p *Param) Perturb(coordinate float64, up bool) float64 {
	change := -0.2
	if up {
		change = 0.2
	}
	if p.Continuous() {
		return clamp(coordinate+change*math.Abs(coordinate), p.min, p.max)
	}
	steps := 1.0
	if p.list == nil {
		steps = max(math.Round(math.Abs(change*(p.min/p.step+coordinate))), 1)
	}
	return clamp(coordinate+math.Copysign(steps, change), 0, p.size-1)
}

// format returns the text that a trial is given.
func (p *Param) format(coordinate float64) string {
	switch {
	case p.list != nil:
		return p.list[int(coordinate)]
	case p.Continuous():
		return formatNumber(coordinate)
	}
	// In decimal, so that three steps of 0.1 are 0.3.
	v := new(big.Rat).SetFloat64(coordinate)
	f, _ := v.Add(v.Mul(v, decimal(p.step)), decimal(p.min)).Float64()
	return formatNumber(f)
}

// read is the inverse of format. It also takes other spellings of a number, as in a trial that Katib made.
func (p *Param) read(text string) (coordinate float64, ok bool) {
	if i, ok := p.index[text]; ok {
		return float64(i), true
	}
	v, ok := ParseNumber(text)
	switch {
	case !ok:
		return 0, false
	case p.list != nil:
		i, ok := p.index[formatNumber(v)]
		return float64(i), ok
	case v < p.min || v > p.max:
		return 0, false
	case p.Continuous():
		return v, true
	}
	return min(math.Round((v-p.min)/p.step), p.size-1), true
}

// Holds reports whether a text is one of p's values, but for the rounding of another program's arithmetic.
func (p *Param) Holds(text string) bool {
	if p.list != nil {
		_, ok := p.read(text)
		return ok
	}
	const tolerance = 1e-6
	v, ok := ParseNumber(text)
	if slack := tolerance * min(p.Width(), cmp.Or(p.step, p.Width())); !ok || v < p.min-slack || v > p.max+slack {
		return false
	}
	return p.Continuous() || math.Abs(math.Remainder(v-p.min, p.step)) <= tolerance*p.step
}

// decimal returns the number that a person means by f: 0.1 is one tenth, not the nearest binary fraction.
func decimal(f float64) *big.Rat {
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'e', -1, 64))
	return r
}

// formatNumber avoids exponents where it can, since not every program reads them.
func formatNumber(f float64) string {
	switch size := math.Abs(f); {
	case size == 0:
		return "0"
	case size < 1e-12 || size >= 1e21:
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func clamp(v, low, high float64) float64 { return min(max(v, low), high) }
