package search

import (
	"context"
	"math/bits"
	"sync"

	"github.com/usher/usher/internal/katib/search/space"
)

const sobolBits = 32

// configureSobol follows a Sobol' sequence, which covers the space more evenly than chance does.
func configureSobol(*config) strategy {
	return func(_ context.Context, h *history) (sampler, error) { return h.spread, nil }
}

// spread is the sampler of sobol, and of the models until they have enough trials to fit.
func (h *history) spread() (space.Point, error) {
	p := make(space.Point, len(h.space))
	for i, q := range sobolPoint(h.seed, h.count, len(p)) {
		p[i] = h.space[i].Quantile(q)
	}
	return p, nil
}

// sobolPoint returns the nth point of the seed's sequence, in [0, 1) in each dimension.
func sobolPoint(seed uint64, n, dimensions int) []float64 {
	point := make([]float64, dimensions)
	for d := range point {
		var x uint32
		for k, direction := range &sobolDirections()[d] {
			if n>>k&1 == 1 {
				x ^= direction
			}
		}
		point[d] = float64(scramble(x, mix(seed^mix(uint64(d))))) / (1 << sobolBits)
	}
	return point
}

// scramble flips each bit by a hash of the bits above it (Owen's scrambling), which keeps the points evenly spread.
func scramble(x uint32, seed uint64) uint32 {
	var flips uint32
	for k := range sobolBits {
		above := (1<<sobolBits | uint64(x)) >> (k + 1)
		flips |= uint32(mix(seed+above)&1) << k
	}
	return x ^ flips
}

// sobolStarts are Joe and Kuo's first direction numbers for dimensions 2 to 13, which spread pairs of dimensions well.
// Any odd numbers give a Sobol' sequence, so later dimensions take arbitrary ones.
var sobolStarts = [][]uint32{
	{1}, {1, 3}, {1, 3, 1}, {1, 1, 1}, {1, 1, 3, 3}, {1, 3, 5, 13},
	{1, 1, 5, 5, 17}, {1, 1, 5, 5, 5}, {1, 1, 7, 11, 19}, {1, 1, 5, 1, 1}, {1, 1, 1, 3, 11}, {1, 3, 5, 5, 31},
}

var sobolDirections = sync.OnceValue(func() *[space.MaxParameters][sobolBits]uint32 {
	var all [space.MaxParameters][sobolBits]uint32
	for k := range sobolBits {
		all[0][k] = 1 << (sobolBits - 1 - k)
	}
	polynomial := uint32(1)
	for d := 1; d < len(all); d++ {
		for polynomial += 2; !primitive(polynomial); {
			polynomial += 2
		}
		v, degree := &all[d], bits.Len32(polynomial)-1
		for k := range v {
			switch {
			case k >= degree:
				v[k] = v[k-degree] >> degree
				for j := 1; j <= degree; j++ {
					v[k] ^= v[k-j] * (polynomial >> (degree - j) & 1)
				}
			case d <= len(sobolStarts):
				v[k] = sobolStarts[d-1][k] << (sobolBits - 1 - k)
			default:
				v[k] = (uint32(mix(uint64(d*sobolBits+k))) | 1) << (sobolBits - 1 - k)
			}
		}
	}
	return &all
})

// primitive reports whether the powers of x modulo an odd polynomial over GF(2) take every non-zero value.
func primitive(polynomial uint32) bool {
	top := uint32(1) << (bits.Len32(polynomial) - 1)
	for power, order := uint32(1), uint32(1); ; order++ {
		if power <<= 1; power&top != 0 {
			power ^= polynomial
		}
		if power == 1 {
			return order == top-1
		}
	}
}
