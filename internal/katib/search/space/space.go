// Package space parses an Experiment's parameters, and maps between their values and the unit cube that algorithms search.
package space

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Space is the parameters of an Experiment, in the order of its spec.
type Space []Param

// Point holds one coordinate for each parameter of a Space.
type Point []float64

// Size is the number of points, +Inf if a parameter is continuous.
func (s Space) Size() float64 {
	size := 1.0
	for i := range s {
		size *= s[i].size
	}
	return size
}

// Sample draws a point from the parameters' distributions.
func (s Space) Sample(rng *rand.Rand) Point {
	p := make(Point, len(s))
	for i := range s {
		p[i] = s[i].Quantile(rng.Float64())
	}
	return p
}

// Positions returns where p lies in the unit cube.
func (s Space) Positions(p Point) []float64 {
	x := make([]float64, len(s))
	for i := range s {
		x[i] = s[i].Position(p[i])
	}
	return x
}

// Advance moves p to the next point of the grid, the last parameter turning fastest, and from the last point to the first.
// It leaves continuous parameters alone.
func (s Space) Advance(p Point) {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i].Continuous() {
			continue
		}
		if p[i]++; p[i] < s[i].size {
			return
		}
		p[i] = 0
	}
}

// Assignments returns the values that a trial at p is given.
func (s Space) Assignments(p Point) []v1beta1.ParameterAssignment {
	out := make([]v1beta1.ParameterAssignment, len(s))
	for i := range s {
		out[i] = v1beta1.ParameterAssignment{Name: s[i].Name, Value: s[i].format(p[i])}
	}
	return out
}

// Locate is the inverse of Assignments. It reports false if a value is missing or outside the space.
func (s Space) Locate(assignments []v1beta1.ParameterAssignment) (Point, bool) {
	p := make(Point, len(s))
	for i := range s {
		at := i
		if at >= len(assignments) || assignments[at].Name != s[i].Name {
			at = slices.IndexFunc(assignments, func(a v1beta1.ParameterAssignment) bool { return a.Name == s[i].Name })
		}
		if at < 0 {
			return nil, false
		}
		var ok bool
		if p[i], ok = s[i].read(assignments[at].Value); !ok {
			return nil, false
		}
	}
	return p, true
}

// Key is equal for equal points, and can be the key of a map.
func (p Point) Key() string {
	key := make([]byte, 0, 8*len(p))
	for _, c := range p {
		if c == 0 {
			c = 0 // not -0
		}
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(c))
	}
	return string(key)
}
