package importance

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/usher/usher/internal/katib/search/space"
)

const (
	// bins cuts each parameter's range, so that any part of it is a set of bits.
	bins = 64
	// maxLeaves is about the most that a tree gets, which bounds the time for a large experiment.
	maxLeaves = 128
)

type binSet uint64

func (s binSet) has(bin int) bool { return s>>bin&1 == 1 }
func (s binSet) size() float64    { return float64(bits.OnesCount64(uint64(s))) }

// sample is a trial: a bin for each parameter, and a result.
type sample struct {
	x []int
	y float64
}

func newSample(positions []float64, y float64) sample {
	s := sample{y: y}
	for _, position := range positions {
		s.x = append(s.x, min(int(position*bins), bins-1))
	}
	return s
}

// leaf is a box of the space in which a tree predicts one value.
type leaf struct {
	box   []binSet
	value float64
}

// tree is a regression tree. Its leaves fill the box whole.
type tree struct {
	parameters space.Space
	whole      []binSet
	leaves     []leaf
}

func growTree(parameters space.Space, samples []sample, rng *rand.Rand) *tree {
	t := &tree{parameters: parameters, whole: make([]binSet, len(parameters))}
	for i := range parameters {
		if parameters[i].Ordered() {
			t.whole[i] = ^binSet(0)
		}
		for _, s := range samples {
			t.whole[i] |= 1 << s.x[i]
		}
	}
	t.grow(t.whole, samples, max(4, 2*len(samples)/maxLeaves), rng)
	return t
}

// grow splits a box for as long as it holds more than leafSize samples that differ.
func (t *tree) grow(box []binSet, samples []sample, leafSize int, rng *rand.Rand) {
	var best split
	if len(samples) > leafSize {
		// In a random order, so that a tie favours no parameter.
		for _, parameter := range rng.Perm(len(box)) {
			if s := t.bestSplit(parameter, samples); s.gain > best.gain {
				best = s
			}
		}
	}
	if best.gain == 0 {
		var sum float64
		for _, s := range samples {
			sum += s.y
		}
		t.leaves = append(t.leaves, leaf{box, sum / float64(len(samples))})
		return
	}
	for _, side := range []binSet{best.left, ^best.left} {
		part := slices.Clone(box)
		part[best.parameter] &= side
		t.grow(part, slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return !side.has(s.x[best.parameter]) }), leafSize, rng)
	}
}

// split cuts a parameter's bins in two. Its gain is the squared error that this saves.
type split struct {
	parameter int
	left      binSet
	gain      float64
}

func (t *tree) bestSplit(parameter int, samples []sample) (best split) {
	var sums, counts [bins]float64
	var total float64
	for _, s := range samples {
		sums[s.x[parameter]] += s.y
		counts[s.x[parameter]]++
		total += s.y
	}
	filled := make([]int, 0, bins)
	for bin, count := range counts {
		if count > 0 {
			filled = append(filled, bin)
		}
	}
	ordered := t.parameters[parameter].Ordered()
	if !ordered {
		// The best cut of categories is one in the order of their means.
		slices.SortFunc(filled, func(a, b int) int { return cmp.Compare(sums[a]/counts[a], sums[b]/counts[b]) })
	}
	var left binSet
	var sum, count float64
	for i, bin := range filled[:len(filled)-1] {
		if left |= 1 << bin; ordered {
			left = 1<<((bin+filled[i+1]+1)/2) - 1
		}
		sum, count = sum+sums[bin], count+counts[bin]
		rest := float64(len(samples)) - count
		difference := sum/count - (total-sum)/rest
		if gain := difference * difference * count * rest / (count + rest); gain > best.gain {
			best = split{parameter, left, gain}
		}
	}
	return best
}

// predict returns the mean of the whole tree for a category that it has not seen.
func (t *tree) predict(s sample) float64 {
	for _, l := range t.leaves {
		inside := true
		for i := 0; inside && i < len(s.x); i++ {
			inside = l.box[i].has(s.x[i])
		}
		if inside {
			return l.value
		}
	}
	return stat.Mean(t.valuesAndVolumes())
}

func (t *tree) valuesAndVolumes() (values, volumes []float64) {
	for _, l := range t.leaves {
		volume := 1.0
		for i, side := range l.box {
			volume *= side.size() / t.whole[i].size()
		}
		values, volumes = append(values, l.value), append(volumes, volume)
	}
	return values, volumes
}

// mainEffects returns, for each parameter, the variance of the prediction averaged over all the others, as a share of the whole variance.
func (t *tree) mainEffects() []float64 {
	shares := make([]float64, len(t.whole))
	values, volumes := t.valuesAndVolumes()
	mean, variance := stat.PopMeanVariance(values, volumes)
	if len(t.leaves) == 1 {
		return shares
	}
	for i, whole := range t.whole {
		for bin := range bins {
			var deviation float64
			for j, l := range t.leaves {
				if l.box[i].has(bin) {
					deviation += (l.value - mean) * volumes[j] * whole.size() / l.box[i].size()
				}
			}
			shares[i] += deviation * deviation / whole.size() / variance
		}
	}
	return shares
}
