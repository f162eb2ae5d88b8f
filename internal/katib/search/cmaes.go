package search

import (
	"context"
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/search/cma"
	"github.com/usher/usher/internal/katib/search/gp"
	"github.com/usher/usher/internal/katib/search/space"
)

const (
	cmaMaxPopulation = 256
	cmaDraws         = 4  // screened for each trial
	cmaMaxScreened   = 40 // trials fitted to screen the draws
)

// cmaes is the covariance matrix adaptation evolution strategy. It replays the ended trials, a generation at a time,
// so it never waits for a slow one. Because trials are expensive, it screens several draws with a local model and runs the best.
type cmaes struct {
	sigma   float64 // in positions
	restart string
}

func configureCMAES(c *config) strategy {
	numeric := 0
	for _, p := range c.spec.Parameters {
		if isRange(p) {
			numeric++
		}
	}
	if numeric < 2 {
		c.Deny(field.Invalid(c.namePath(), "cmaes",
			fmt.Sprintf("needs two or more of %s to be int or double, and has %d: add one, or choose tpe", c.path.Child("parameters"), numeric)))
	}
	narrowest := math.Inf(1)
	for i := range c.space {
		if w := c.space[i].Width(); w > 0 {
			narrowest = min(narrowest, w)
		}
	}
	e := cmaes{sigma: 1.0 / 6, restart: c.setting("restart_strategy").oneOf("none", "ipop", "bipop")}
	if sigma := c.setting("sigma").number(0, positive); sigma > 0 {
		e.sigma = min(max(sigma/narrowest, 1e-6), 1)
	}
	return e.start
}

func (e cmaes) start(ctx context.Context, h *history) (sampler, error) {
	v := &evolution{cmaes: e, h: h}
	for i := range h.space {
		if h.space[i].Ordered() {
			v.numbers = append(v.numbers, i)
		}
	}
	if len(v.numbers) == 0 { // every range is a constant
		return h.spread, nil
	}
	mean, sigma := slices.Repeat([]float64{0.5}, len(v.numbers)), e.sigma
	if earlier := ranked(slices.Clone(h.trials[:h.earlier])); len(earlier) > 0 {
		// Earlier trials were not drawn from this distribution, so they only say where it starts.
		mean, sigma = v.project(earlier[0].x), sigma/2
	}
	v.begin(mean, sigma, cma.DefaultPopulation(len(v.numbers)))
	ended := h.where(trial.ended)
	for rest := ended[h.earlier:]; len(rest) >= v.dist.Population(); {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		size := v.dist.Population()
		v.learn(ranked(slices.Clone(rest[:size])))
		rest = rest[size:]
	}
	screen := v.screen(ended)
	return func() (space.Point, error) { return v.propose(screen), nil }, nil
}

// draw samples a point. A draw beyond a bound lands on it, where the best value often is.
func (v *evolution) draw(widen float64) space.Point {
	rng, p := v.h.rng, make(space.Point, len(v.h.space))
	for k, x := range v.dist.Sample(rng, widen) {
		p[v.numbers[k]] = v.h.space[v.numbers[k]].At(x)
	}
	for i := range p {
		chances, ok := v.chances[i]
		if !ok {
			continue
		}
		if rng.Float64() < widen*0.2/float64(len(v.chances)) { // no category is ruled out forever
			p[i] = v.h.space[i].At(rng.Float64())
			continue
		}
		for left := rng.Float64() - chances[0]; left > 0 && int(p[i]) < len(chances)-1; left -= chances[int(p[i])] {
			p[i]++
		}
	}
	return p
}

// propose returns the untried draw for which the screening model predicts the best result, or nil if it finds none.
func (v *evolution) propose(screen *gp.Model) space.Point {
	wanted := cmaDraws
	if screen == nil {
		wanted = 1
	}
	var best space.Point
	lowest, widen := math.Inf(1), 1.0
	for tries := 0; wanted > 0 && tries < 100; tries++ {
		p := v.draw(widen)
		if v.h.tried.Has(p) {
			widen *= 1.05
			continue
		}
		wanted--
		if screen == nil {
			return p
		}
		if rank, _ := screen.Predict(v.local(v.h.space.Positions(p))); rank < lowest {
			best, lowest = p, rank
		}
	}
	return best
}

// screen fits the ranks of the newest trials, in the distribution's own coordinates. It is nil for the first generation.
func (v *evolution) screen(ended []trial) *gp.Model {
	if len(ended) < cma.DefaultPopulation(len(v.numbers)) {
		return nil
	}
	kernel := gp.Kernel{Variance: 1, Noise: 0.01}
	for i := range v.h.space {
		kernel.Categorical = append(kernel.Categorical, !v.h.space[i].Ordered())
		kernel.Precision = append(kernel.Precision, 1/(8*float64(len(v.numbers))))
		if !v.h.space[i].Ordered() {
			kernel.Precision[i] *= 4
		}
	}
	model, recent := gp.New(kernel), ranked(slices.Clone(newest(ended, cmaMaxScreened)))
	for rank, t := range recent {
		model.Add(v.local(t.x), float64(rank)/float64(len(recent))-1)
	}
	return model
}

// local whitens the ordered parameters of x, and keeps the others.
func (v *evolution) local(x []float64) []float64 {
	out := slices.Clone(x)
	for k, z := range v.dist.Whiten(v.project(x)) {
		out[v.numbers[k]] = z
	}
	return out
}
