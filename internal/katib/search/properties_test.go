package search_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// settings has the models start early, so that a short experiment reaches them.
var settings = map[string][]string{
	"tpe":                  {"n_startup_trials=2", "n_startup_trials=0 gamma=0.9 prior_weight=0.01 n_EI_candidates=1"},
	"multivariate-tpe":     {"n_startup_trials=2", "n_startup_trials=0 n_ei_candidates=2"},
	"bayesianoptimization": {"n_initial_points=3", "n_initial_points=0 acq_func=LCB acq_optimizer=sampling"},
	"cmaes":                {"", "restart_strategy=ipop sigma=1e-9", "restart_strategy=bipop sigma=1000"},
	"hyperband":            {"r_l=1 resource_name=resource", "r_l=4 eta=2 resource_name=resource", "r_l=10 resource_name=resource"},
}

// drawParameter makes one of any type and distribution. If small, it has at most four values.
func drawParameter(t *rapid.T, name string, kinds []string, stepped, small bool) string {
	kind := rapid.SampledFrom(kinds).Draw(t, "type")
	switch kind {
	case "categorical":
		return name + " categorical " + rapid.SampledFrom([]string{"only", "a b", "1 1.0 01 =x", "b a b"}).Draw(t, "list")
	case "discrete":
		return name + " discrete " + rapid.SampledFrom([]string{"7", "64 8 1e3", "0.10 -0.1 0", "2 two"}).Draw(t, "list")
	}
	distribution := rapid.SampledFrom([]string{"uniform", "logUniform", "normal", "logNormal"}).Draw(t, "distribution")
	low, step, exponent := rapid.IntRange(-1000, 1000).Draw(t, "min"), rapid.IntRange(1, 7).Draw(t, "step"), ""
	if strings.HasPrefix(distribution, "log") {
		low = 1 + max(low, -low)
	}
	widest := 1_000_000
	if small {
		widest = 4*step - 1
	}
	if kind == "double" {
		exponent = fmt.Sprint("e", rapid.SampledFrom([]int{-1, -3, 0, 9, -30, 200}).Draw(t, "exponent"))
	}
	text := fmt.Sprintf("%s %s distribution=%s min=%d%s max=%d%[5]s", name, kind, distribution, low, exponent, low+rapid.IntRange(0, widest).Draw(t, "width"))
	if stepped || small || rapid.Bool().Draw(t, "stepped") {
		text += fmt.Sprintf(" step=%d%s", step, exponent)
	}
	return text
}

func drawSpec(t *rapid.T, algorithm string, small bool) *v1beta1.ExperimentSpec {
	var parameters []string
	least, most := 1, 4
	if algorithm == "cmaes" {
		least = 2
	}
	if small {
		most = 2
	}
	for i := range rapid.IntRange(least, most).Draw(t, "parameters") {
		kinds := []string{"int", "double", "discrete", "categorical"}
		if algorithm == "cmaes" && i < 2 {
			kinds = kinds[:2]
		}
		parameters = append(parameters, drawParameter(t, fmt.Sprint("p", i), kinds, algorithm == "grid", small))
	}
	if algorithm == "hyperband" {
		parameters = append(parameters, "resource int min=1 max=1")
	}
	if choices := settings[algorithm]; choices != nil {
		algorithm += " " + rapid.SampledFrom(choices).Draw(t, "settings")
	}
	s := spec(algorithm, parameters...)
	s.Objective.Type = rapid.SampledFrom([]v1beta1.ObjectiveType{v1beta1.ObjectiveTypeMinimize, v1beta1.ObjectiveTypeMaximize}).Draw(t, "direction")
	return s
}

// endSome ends the first running trial, and maybe others, in any way and with any value.
func endSome(t *rapid.T, trials []search.Trial) {
	first := true
	for i := range trials {
		if trials[i].State == search.Running && (first || rapid.Bool().Draw(t, "ends")) {
			trials[i].State = rapid.SampledFrom([]search.State{search.Succeeded, search.Succeeded, search.Succeeded, search.EarlyStopped, search.Failed}).Draw(t, "state")
			trials[i].Value = rapid.OneOf(rapid.Float64Range(-1, 1), rapid.Float64(), rapid.SampledFrom([]float64{0, math.NaN(), math.Inf(-1), math.MaxFloat64})).Draw(t, "value")
			first = false
		}
	}
}

func exact(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

// steps returns how many steps a value lies above min.
func steps(p parameter, value string) *big.Rat {
	distance := new(big.Rat).Sub(exact(value), exact(p.FeasibleSpace.Min))
	if p.FeasibleSpace.Step == "" {
		return distance
	}
	return distance.Quo(distance, exact(p.FeasibleSpace.Step))
}

// inSpace checks a value in exact arithmetic, with none of the code under test.
func inSpace(p parameter, value string) bool {
	fs := p.FeasibleSpace
	switch v := exact(value); {
	case fs.List != nil:
		return slices.Contains(fs.List, value)
	case v == nil || v.Cmp(exact(fs.Min)) < 0 || v.Cmp(exact(fs.Max)) > 0:
		return false
	case p.ParameterType == v1beta1.ParameterTypeInt:
		return !strings.ContainsAny(value, ".e") && steps(p, value).IsInt()
	}
	return fs.Step == "" || steps(p, value).IsInt()
}

func forEachAlgorithm(t *testing.T, property func(t *rapid.T, algorithm string)) {
	for _, algorithm := range searches() {
		t.Run(algorithm, func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, func(t *rapid.T) { property(t, algorithm) })
		})
	}
}

func TestPointsLieInTheSpaceAndNeverRepeat(t *testing.T) {
	forEachAlgorithm(t, func(t *rapid.T, algorithm string) {
		spec, seed := drawSpec(t, algorithm, false), rapid.String().Draw(t, "seed")
		s, seen := parse(t, spec), map[string]bool{}
		var trials []search.Trial
		for range rapid.IntRange(1, 16).Draw(t, "rounds") {
			for _, point := range suggest(t, s, seed, trials, rapid.IntRange(1, 3).Draw(t, "count")).Points {
				for i, p := range spec.Parameters {
					if point[i].Name != p.Name || p.Name != "resource" && !inSpace(p, point[i].Value) {
						t.Fatalf("%v is outside %v", point[i], p)
					}
				}
				if seen[fmt.Sprint(point)] {
					t.Fatalf("%v came twice", point)
				}
				seen[fmt.Sprint(point)], trials = true, append(trials, search.Trial{Assignments: point})
			}
			endSome(t, trials)
		}
	})
}

// Each point is asked for again of a Search that is new, as after a restart between any two trials.
func TestASeedReplays(t *testing.T) {
	forEachAlgorithm(t, func(t *rapid.T, algorithm string) {
		spec, seed := drawSpec(t, algorithm, false), rapid.String().Draw(t, "seed")
		s := parse(t, spec)
		var trials []search.Trial
		for range rapid.IntRange(1, 8).Draw(t, "rounds") {
			for _, point := range suggest(t, s, seed, trials, 3).Points {
				if diff := cmp.Diff([][]v1beta1.ParameterAssignment{point}, suggest(t, parse(t, spec), seed, trials, 1).Points); diff != "" {
					t.Fatalf("trial %d differs after a restart: %s", len(trials), diff)
				}
				trials = append(trials, search.Trial{Assignments: point})
			}
			endSome(t, trials)
		}
	})
}

func TestAFiniteSpaceIsExhaustedExactly(t *testing.T) {
	forEachAlgorithm(t, func(t *rapid.T, algorithm string) {
		spec, seed := drawSpec(t, algorithm, true), rapid.String().Draw(t, "seed")
		s, seen := parse(t, spec), map[string]bool{}
		var trials []search.Trial
		for result := (search.Result{}); result.Shortfall != search.Exhausted; endSome(t, trials) {
			result = suggest(t, s, seed, trials, rapid.IntRange(1, 4).Draw(t, "count"))
			for _, point := range result.Points {
				trials = append(trials, search.Trial{Assignments: point})
				configuration := fmt.Sprint(slices.DeleteFunc(slices.Clone(point), func(a v1beta1.ParameterAssignment) bool { return a.Name == "resource" }))
				if seen[configuration] && algorithm != "hyperband" {
					t.Fatalf("%v came twice", point)
				}
				seen[configuration] = true
			}
			if result.Shortfall == search.Waiting && !slices.ContainsFunc(trials, func(t search.Trial) bool { return t.State == search.Running }) {
				t.Fatalf("waiting, with no trial running")
			}
		}
		if len(seen) != size(spec.Parameters) {
			t.Fatalf("exhausted after %d of %d points", len(seen), size(spec.Parameters))
		}
		if again := suggest(t, s, seed, trials, 1); again.Shortfall != search.Exhausted {
			t.Fatalf("exhausted, and then %v", again)
		}
	})
}

func size(parameters []parameter) int {
	size := 1
	for _, p := range parameters {
		if list := p.FeasibleSpace.List; list != nil {
			size *= len(slices.Compact(slices.Sorted(slices.Values(list))))
		} else {
			n, _ := steps(p, p.FeasibleSpace.Max).Float64()
			size *= int(n) + 1
		}
	}
	return size
}
