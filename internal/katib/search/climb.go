package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/usher/usher/internal/katib/search/space"
)

// climber looks for the untried point with the highest score. It uses no gradient,
// so that it scores only points of the space, whatever their types and steps.
type climber struct {
	h     *history
	score func(positions []float64) float64
}

type scored struct {
	point space.Point
	score float64
}

// maximize scores points drawn from the whole space and from around the given trials, then, if refine is set,
// climbs from the best few. It returns nil if every point that it met was tried.
func (c climber) maximize(ctx context.Context, around []trial, refine bool) (space.Point, error) {
	const draws, climbs, stepsPerCheck = 600, 3, 20
	var found []scored
	for i := range draws {
		if i%stepsPerCheck == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		var p space.Point
		if i%2 == 0 {
			p = c.h.space.Sample(c.h.rng)
		} else {
			p = c.nudge(around[i/2%len(around)].point, 0.5*math.Pow(0.02, c.h.rng.Float64()))
		}
		if s, ok := c.try(p); ok {
			found = append(found, s)
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	higher := func(a, b scored) int { return cmp.Compare(b.score, a.score) }
	slices.SortStableFunc(found, higher)
	found = found[:min(climbs, len(found))]
	for i := 0; refine && i < len(found); i++ {
		reach := 0.05
		for step := range 60 + 15*min(len(c.h.space), 20) {
			if step%stepsPerCheck == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			// The reach holds steady when one step in five succeeds.
			if s, ok := c.try(c.nudge(found[i].point, reach)); ok && s.score > found[i].score {
				found[i], reach = s, min(reach*1.5, 0.3)
			} else {
				reach = max(reach*0.9, 1e-4)
			}
		}
	}
	return slices.MinFunc(found, higher).point, nil
}

func (c climber) try(p space.Point) (scored, bool) {
	if c.h.tried.Has(p) {
		return scored{}, false
	}
	return scored{p, c.score(c.h.space.Positions(p))}, true
}

// nudge moves a few of a point's parameters by about reach, and at least to a neighbouring value now and then.
func (c climber) nudge(from space.Point, reach float64) space.Point {
	rng, p := c.h.rng, slices.Clone(from)
	for range 1 + rng.IntN(min(len(p), 4)) {
		i := rng.IntN(len(p))
		if param := &c.h.space[i]; param.Ordered() {
			x := param.Position(p[i])
			p[i] = param.At(x + max(reach, param.Gap(x)/2)*rng.NormFloat64())
		} else {
			p[i] = param.At(rng.Float64())
		}
	}
	return p
}
