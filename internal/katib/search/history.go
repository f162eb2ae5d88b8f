package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/usher/usher/internal/katib/search/space"
)

// history is all that an algorithm knows.
type history struct {
	space   space.Space
	seed    uint64
	count   int     // trials so far, those outside the space too
	trials  []trial // in the order in which they were suggested
	earlier int     // how many of the first trials are from a warm start
	tried   space.Set
	// rng is seeded again for each point, so that a point does not depend on how many were asked for at once.
	rng *rand.Rand
}

type trial struct {
	point   space.Point
	x       []float64 // the point's positions in the unit cube
	state   State
	loss    float64 // lower is better; +Inf unless measured
	earlier bool    // whether it is from a warm start
}

func (t trial) measured() bool { return t.state != Running && t.state != Failed }
func (t trial) running() bool  { return t.state == Running || t.state == Estimated }
func (t trial) failed() bool   { return t.state == Failed }
func (t trial) ended() bool    { return !t.running() }

func (h *history) add(p space.Point, state State, loss float64) {
	t := trial{point: p, x: h.space.Positions(p), state: state, loss: loss}
	if !t.measured() {
		t.loss = math.Inf(1)
	}
	h.trials = append(h.trials, t)
	h.tried.Add(p)
}

// extend adds the sampler's next point as a running trial. This is the one place that keeps points from repeating.
func (h *history) extend(next sampler) (space.Point, error) {
	if float64(len(h.tried)) >= h.space.Size() {
		return nil, errExhausted
	}
	h.rng = h.stream(uint64(h.count))
	p, err := next()
	if err != nil {
		return nil, err
	}
	if p == nil || h.tried.Has(p) {
		var ok bool
		if p, ok = h.space.SampleOutside(h.tried, h.rng); !ok {
			return nil, errExhausted
		}
	}
	h.add(p, Running, 0)
	h.count++
	return p, nil
}

// stream returns the nth of the seed's independent random streams.
func (h *history) stream(n uint64) *rand.Rand { return rand.New(rand.NewPCG(h.seed, mix(h.seed+n))) }

// where returns the trials that pass a test, in order.
func (h *history) where(test func(trial) bool) []trial {
	var out []trial
	for _, t := range h.trials {
		if test(t) {
			out = append(out, t)
		}
	}
	return out
}

// ranked sorts trials from best to worst in place, the earlier first among equals, and returns them.
func ranked(trials []trial) []trial {
	slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(a.loss, b.loss) })
	return trials
}

// newest returns at most the last n trials.
func newest(trials []trial, n int) []trial { return trials[max(0, len(trials)-n):] }

// thin cuts ranked trials down to n: the best n/2, and an even spread of the others.
func thin[T any](trials []T, n int) []T {
	if len(trials) <= n {
		return trials
	}
	kept, rest := slices.Clone(trials[:n/2]), trials[n/2:]
	for i, spread := 0, n-n/2; i < spread; i++ {
		kept = append(kept, rest[(i+1)*len(rest)/spread-1])
	}
	return kept
}

// mix is the SplitMix64 hash: each bit of the result depends on every bit of z.
func mix(z uint64) uint64 {
	z += 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
