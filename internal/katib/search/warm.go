package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// maxEarlier is the most results that a warm start keeps, and maxEarlierBytes about how large their values may be together.
const (
	maxEarlier      = 200
	maxEarlierBytes = 64 << 10
)

// Usable returns the trials of other experiments that have a value and lie in the space, best first and with their values
// in the order of its parameters. Of too many it keeps the best, and an even sample of the rest.
func Usable(suggester Suggester, trials []Trial) (usable []Trial) {
	s, learns := suggester.(*Search)
	if !learns {
		return nil
	}
	size := 0
	for _, t := range trials {
		if point, ok := s.space.Locate(t.Assignments); ok && (t.State == Succeeded || t.State == EarlyStopped) {
			t.Assignments = s.space.Assignments(point)
			usable, size = append(usable, t), max(size, valueBytes(t.Assignments))
		}
	}
	slices.SortStableFunc(usable, func(a, b Trial) int {
		if s.maximize {
			a, b = b, a
		}
		return cmp.Compare(a.Value, b.Value)
	})
	return thin(usable, min(maxEarlier, maxEarlierBytes/max(size, 1)))
}

func valueBytes(assignments []v1beta1.ParameterAssignment) (size int) {
	for _, a := range assignments {
		size += len(a.Value) + len(`"",`)
	}
	return size
}

// input returns a place as a Gaussian process sees it. After a warm start, one more dimension says which experiment
// it belongs to, so the process learns how far the earlier results still hold.
func (h *history) input(x []float64, earlier bool) []float64 {
	switch {
	case h.earlier == 0:
		return x
	case earlier:
		return append(slices.Clip(x), 0)
	}
	return append(slices.Clip(x), 1)
}

// alignEarlier moves the earlier losses to the level of this experiment's, as new data or code may have changed all results.
// The shift is the median difference between a new trial and the earlier one nearest to it.
func (h *history) alignEarlier() {
	earlier := h.trials[:h.earlier]
	var shifts []float64
	for _, t := range newest(h.trials[h.earlier:], maxEarlier) {
		if !t.measured() || len(earlier) == 0 {
			continue
		}
		nearest := slices.MinFunc(earlier, func(a, b trial) int { return cmp.Compare(h.distance(a, t), h.distance(b, t)) })
		shifts = append(shifts, t.loss-nearest.loss)
	}
	if len(shifts) == 0 {
		return
	}
	slices.Sort(shifts)
	for i := range earlier {
		if shifted := earlier[i].loss + shifts[(len(shifts)-1)/2]; !math.IsInf(shifted, 0) && !math.IsNaN(shifted) {
			earlier[i].loss = shifted
		}
	}
}

// distance is the square of that between two trials in the unit cube, where any two categories are 1 apart.
func (h *history) distance(a, b trial) (sum float64) {
	for i := range a.x {
		if d := a.x[i] - b.x[i]; h.space[i].Ordered() {
			sum += d * d
		} else if d != 0 {
			sum++
		}
	}
	return sum
}
