package search

import (
	"context"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// configureGrid tries every point. It starts with points spread over the whole grid, so that a budget
// smaller than the grid is not spent in one corner of it.
func configureGrid(c *config) strategy {
	c.denyNormalUnderKatib()
	for i, p := range c.spec.Parameters {
		constant := p.FeasibleSpace.Min == p.FeasibleSpace.Max || c.space != nil && c.space[i].Size() == 1
		if p.ParameterType == v1beta1.ParameterTypeDouble && p.FeasibleSpace.Step == "" && !constant {
			c.Deny(field.Required(c.feasiblePath(i).Child("step"), "grid needs a step for each double: add one, or choose another algorithm"))
		}
	}
	if budget := c.spec.MaxTrialCount; len(c.space) > 0 && budget != nil && float64(*budget) > c.space.Size() {
		c.Warn(c.path.Child("maxTrialCount"), "%d is more than the %.0f points of the grid, which is all that can be tried: lower it", *budget, c.space.Size())
	}
	return func(_ context.Context, h *history) (sampler, error) {
		return func() (space.Point, error) {
			p := make(space.Point, len(h.space))
			for i, q := range sobolPoint(h.seed, h.count, len(p)) {
				p[i] = float64(int64(q * h.space[i].Size()))
			}
			if !h.space.SkipTaken(p, h.tried) {
				return nil, errExhausted
			}
			return p, nil
		}, nil
	}
}
