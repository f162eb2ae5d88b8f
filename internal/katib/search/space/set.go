package space

import "math/rand/v2"

// Set is a set of points of one Space.
type Set map[string]struct{}

// Add puts p in the set.
func (s Set) Add(p Point) { s[p.Key()] = struct{}{} }

// Has reports whether p is in the set.
func (s Set) Has(p Point) bool {
	_, ok := s[p.Key()]
	return ok
}

// SampleOutside draws a point that is not in taken, and reports false if none is left.
func (s Space) SampleOutside(taken Set, rng *rand.Rand) (Point, bool) {
	const draws = 64
	var p Point
	for range draws {
		if p = s.Sample(rng); !taken.Has(p) {
			return p, true
		}
	}
	// The points that are left are few, or unlikely to be drawn.
	return p, s.SkipTaken(p, taken)
}

// SkipTaken advances p along the grid until it is not in taken, and reports false if the whole grid is.
// It costs no more steps than taken has points, however large the grid.
func (s Space) SkipTaken(p Point, taken Set) bool {
	for range len(taken) + 1 {
		if !taken.Has(p) {
			return true
		}
		s.Advance(p)
	}
	return false
}
