package search

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// slack keeps a quotient such as 243/3⁵ from rounding to the wrong side of a whole number.
const slack = 1e-9

// hyperband runs brackets of successive halving (Li et al., 2018). A bracket tries many configurations with little
// of the resource, and runs the best 1/eta again with eta times as much, up to r_l. Each bracket starts one level higher
// than the one before, and after the last comes the first again.
type hyperband struct {
	eta      float64
	resource int // the index of the resource parameter, whose coordinate is the level
	levels   int
}

func configureHyperband(c *config) strategy {
	most := c.setting("r_l").required("the most of the resource that a trial gets").number(1, atLeast(1))
	// Below 2, neighbouring levels could round to the same amount.
	etas := atLeast(2)
	if !c.full {
		etas = interval{func(f float64) bool { return f > 1 }, "above 1"}
	}
	hb := hyperband{eta: c.setting("eta").number(3, etas)}
	hb.levels = 1 + int(math.Log(most)/math.Log(hb.eta)+slack)

	name := c.setting("resource_name").required("the parameter that sets how long a trial runs")
	hb.resource = slices.IndexFunc(c.spec.Parameters, func(p v1beta1.ParameterSpec) bool { return p.Name == name.value })
	if hb.resource < 0 && !name.absent() {
		name.deny("the name of one of " + c.path.Child("parameters").String())
	}
	if hb.levels == 1 && len(c.Errors) == 0 {
		c.Warn(c.settingsPath(), "r_l (%g) is below eta (%g), so there is one round and every trial gets %s=%g: set r_l to the most that a trial should get",
			most, hb.eta, name.value, math.Floor(most))
	}
	if c.ignoresEarlier = true; len(c.spec.WarmStartFrom) > 0 {
		c.Warn(c.path.Child("warmStartFrom"), "hyperband draws its points at random and does not use earlier results: choose tpe with the early stopping asha")
	}
	widest := math.Ceil(math.Pow(hb.eta, float64(hb.levels-1)) - slack)
	if parallel := c.spec.ParallelTrialCount; parallel != nil && float64(*parallel) < widest {
		c.Deny(field.Invalid(c.path.Child("parallelTrialCount"), *parallel,
			fmt.Sprintf("hyperband starts %.0f trials at once: raise it to that, or lower the setting r_l", widest)))
	}
	if c.full && hb.resource >= 0 && c.space != nil {
		amounts := make([]string, hb.levels)
		for level := range amounts {
			amount := math.Floor(most/math.Pow(hb.eta, float64(hb.levels-1-level)) + slack)
			amounts[level] = strconv.FormatFloat(max(amount, 1), 'f', 0, 64)
		}
		c.space[hb.resource] = space.List(name.value, amounts, true)
	}
	return func(_ context.Context, h *history) (sampler, error) {
		return func() (space.Point, error) { return hb.next(h) }, nil
	}
}

// next finds the first bracket that has a trial left to start. Configurations belong to brackets in the order of their first trials.
func (hb hyperband) next(h *history) (space.Point, error) {
	var configurations []space.Point
	taken, byPoint := space.Set{}, make(map[string]trial, len(h.trials))
	for _, t := range h.trials {
		byPoint[t.point.Key()] = t
		if p := hb.atLevel(t.point, 0); !taken.Has(p) {
			taken.Add(p)
			configurations = append(configurations, p)
		}
	}
	others := slices.Clone(h.space)
	others[hb.resource] = space.List("", []string{""}, false)

	for first := 0; ; first = (first + 1) % hb.levels {
		rounds := hb.levels - first
		width := math.Ceil(float64(hb.levels)/float64(rounds)*math.Pow(hb.eta, float64(rounds-1)) - slack)
		if float64(len(configurations)) < width {
			if p, ok := others.SampleOutside(taken, h.rng); ok {
				return hb.atLevel(p, first), nil
			}
			if len(configurations) == 0 {
				return nil, errExhausted
			}
			width = float64(len(configurations))
		}
		if p, err := hb.promote(configurations[:int(width)], first, byPoint); p != nil || err != nil {
			return p, err
		}
		configurations = configurations[int(width):]
	}
}

// promote returns a bracket's next trial above its first level, or nil once it has started them all.
// It waits for a whole round, since a later bracket would spend the budget that the promotions need.
func (hb hyperband) promote(bracket []space.Point, first int, byPoint map[string]trial) (space.Point, error) {
	for level := first; level < hb.levels-1; level++ {
		var round []trial
		for _, p := range bracket {
			if t, ok := byPoint[hb.atLevel(p, level).Key()]; ok {
				round = append(round, t)
			}
		}
		if slices.ContainsFunc(round, trial.running) {
			return nil, errWaiting
		}
		places := max(1, int(float64(len(round))/hb.eta+slack))
		round = ranked(slices.DeleteFunc(round, func(t trial) bool { return t.state != Succeeded }))
		for _, t := range round[:min(places, len(round))] {
			p := hb.atLevel(t.point, level+1)
			if _, started := byPoint[p.Key()]; !started {
				return p, nil
			}
		}
	}
	return nil, nil
}

func (hb hyperband) atLevel(p space.Point, level int) space.Point {
	p = slices.Clone(p)
	p[hb.resource] = float64(level)
	return p
}
