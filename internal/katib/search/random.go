package search

import (
	"context"

	"github.com/usher/usher/internal/katib/search/space"
)

// configureRandom draws each point from the parameters' distributions.
func configureRandom(*config) strategy {
	return func(_ context.Context, h *history) (sampler, error) {
		return func() (space.Point, error) { return h.space.Sample(h.rng), nil }, nil
	}
}
