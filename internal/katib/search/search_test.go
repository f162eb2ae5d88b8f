package search_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var (
	models = []string{"tpe", "multivariate-tpe", "cmaes", "bayesianoptimization"}
	plane  = []string{"x double min=0 max=1", "y double min=0 max=1"}
)

func bowl(p point) float64 { return math.Hypot(number(p[0])-0.8, number(p[1])-0.3) }

func TestModelsCloseInOnTheOptimumInEitherDirection(t *testing.T) {
	for _, algorithm := range models {
		for direction, sign := range map[v1beta1.ObjectiveType]float64{v1beta1.ObjectiveTypeMinimize: 1, v1beta1.ObjectiveTypeMaximize: -1} {
			spec := spec(algorithm, plane...)
			spec.Objective.Type = direction
			var distances []float64
			for _, trial := range run(t, parse(t, spec), "seed", 50, func(p point) float64 { return sign * bowl(p) })[35:] {
				distances = append(distances, bowl(trial.Assignments))
			}
			// Random points lie about 0.5 away.
			if slices.Sort(distances); distances[7] > 0.15 {
				t.Errorf("%s, to %s: the last trials lie %.2f from the optimum", algorithm, direction, distances)
			}
		}
	}
}

func TestTPEIsSeldomHeldOneStepFromTheBestInteger(t *testing.T) {
	for _, algorithm := range models[:2] {
		s := parse(t, spec(algorithm, "x double min=-5 max=5", "y int min=-3 max=3"))
		held := 0
		for seed := range 20 {
			trials := run(t, s, fmt.Sprint(seed), 60, func(p point) float64 { return math.Hypot(number(p[0])-2, number(p[1])+1) })
			if !slices.ContainsFunc(trials, func(t search.Trial) bool { return t.Value < 0.5 }) {
				held++
			}
		}
		if held > 2 {
			t.Errorf("%s: %d of 20 experiments never came near the optimum", algorithm, held)
		}
	}
}

func TestModelsLeaveWhereTrialsFail(t *testing.T) {
	for _, algorithm := range models {
		failures := 0
		for _, trial := range run(t, parse(t, spec(algorithm, plane...)), "seed", 60, func(p point) float64 {
			if number(p[0]) < 0.7 {
				return math.NaN()
			}
			return math.Hypot(number(p[0])-0.9, number(p[1])-0.3)
		})[40:] {
			if math.IsNaN(trial.Value) {
				failures++
			}
		}
		if failures > 6 {
			t.Errorf("%s: %d of the last 20 trials failed, and 14 would by chance", algorithm, failures)
		}
	}
}

func TestRunningTrialsPushTheNextOnesAway(t *testing.T) {
	for _, algorithm := range []string{"tpe", "multivariate-tpe", "bayesianoptimization"} {
		s := parse(t, spec(algorithm, "x double min=0 max=1"))
		at := func(x float64) point { return point{{Name: "x", Value: fmt.Sprint(x)}} }
		// Two valleys are as good as each other, and ten trials run in one of them.
		var ended []search.Trial
		for i := range 21 {
			x := float64(i) / 20
			ended = append(ended, search.Trial{Assignments: at(x), State: search.Succeeded, Value: math.Abs(math.Abs(x-0.5) - 0.275)})
		}
		for _, crowded := range []float64{0.225, 0.775} {
			trials := slices.Clone(ended)
			for i := range 10 {
				trials = append(trials, search.Trial{Assignments: at(crowded + 0.005*(float64(i)-4.5))})
			}
			if next := number(suggest(t, s, "seed", trials, 1).Points[0][0]); math.Abs(next-crowded) < 0.05 {
				t.Errorf("%s went to %g, beside the running trials at %g", algorithm, next, crowded)
			}
		}
	}
}

func TestRandomStateReplacesTheSeed(t *testing.T) {
	first := func(algorithm, seed string) string {
		return fmt.Sprint(suggest(t, parse(t, spec(algorithm, plane...)), seed, nil, 2).Points)
	}
	for _, algorithm := range append([]string{"random", "sobol"}, models...) {
		if first(algorithm, "a") == first(algorithm, "b") || first(algorithm+" random_state=1", "a") == first(algorithm+" random_state=2", "a") {
			t.Errorf("%s ignores its seed", algorithm)
		}
		if first(algorithm+" random_state=0", "a") != first(algorithm+" random_state=0", "b") {
			t.Errorf("%s ignores random_state", algorithm)
		}
	}
}

func TestDistributions(t *testing.T) {
	// Within one deviation of its mean lies 68.3% of a normal, which is 68.5% of one that is cut off at three.
	for _, c := range []struct {
		parameter       string
		from, to, share float64
	}{
		{"x double min=0 max=6", 2, 4, 1.0 / 3},
		{"x double min=0 max=6 distribution=normal", 2, 4, 0.685},
		{"x double min=1e-6 max=1 distribution=logUniform", 1e-4, 1e-2, 1.0 / 3},
		{"x double min=1e-6 max=1 distribution=logNormal", 1e-4, 1e-2, 0.685},
		{"x int min=1 max=4", 4, 4, 0.25},
		{"x int min=1 max=1000 distribution=logUniform", 1, 10, math.Log(10.5/0.5) / math.Log(1000.5/0.5)},
	} {
		for _, algorithm := range []string{"random", "sobol"} {
			const draws = 2000
			share := 0.0
			for _, p := range suggest(t, parse(t, spec(algorithm, c.parameter, plane[1])), "seed", nil, draws).Points {
				if x := number(p[0]); x >= c.from && x <= c.to {
					share += 1.0 / draws
				}
			}
			if math.Abs(share-c.share) > 0.035 {
				t.Errorf("%s, %s: %.3f lies from %g to %g, want %.3f", algorithm, c.parameter, share, c.from, c.to, c.share)
			}
		}
	}
}

func TestSobolPutsOnePointInEachSlice(t *testing.T) {
	const n = 64
	var parameters []string
	for i := range 100 {
		parameters = append(parameters, fmt.Sprintf("x%d double min=0 max=1", i))
	}
	cells := map[[3]int]bool{}
	for _, p := range suggest(t, parse(t, spec("sobol", parameters...)), "seed", nil, n).Points {
		for d, a := range p {
			cells[[3]int{d, int(n * number(a))}] = true
		}
		cells[[3]int{-1, int(8 * number(p[0])), int(8 * number(p[1]))}] = true
	}
	if want := n * (len(parameters) + 1); len(cells) != want {
		t.Errorf("%d cells hold a point, want %d", len(cells), want)
	}
}

func TestAVastGridIsNotMaterialised(t *testing.T) {
	suggest(t, parse(t, spec("grid", "a int min=0 max=1e15", "b int min=0 max=1e15", "c double min=0 max=1 step=1e-9")), "seed", nil, 100)
}

func TestHyperbandPromotesTheBestOfEachRound(t *testing.T) {
	s := parse(t, spec("hyperband r_l=9 resource_name=epochs", "x double min=0 max=1", "epochs int min=1 max=1"))
	trials := run(t, s, "seed", 23, func(p point) float64 { return number(p[0]) })
	var epochs strings.Builder
	var xs []float64
	for _, trial := range trials {
		epochs.WriteString(trial.Assignments[1].Value)
		xs = append(xs, trial.Value)
	}
	if want := "111111111" + "333" + "9" + "33333" + "9" + "999" + "1"; epochs.String() != want {
		t.Fatalf("got the epochs %s, want %s", &epochs, want)
	}
	first := slices.Sorted(slices.Values(xs[:9]))
	if diff := cmp.Diff([]float64{first[0], first[1], first[2], first[0], slices.Min(xs[13:18])}, append(slices.Clone(xs[9:13]), xs[18])); diff != "" {
		t.Error(diff)
	}
	trials[8].State = search.Running
	if result := suggest(t, s, "seed", trials[:9], 1); result.Shortfall != search.Waiting {
		t.Errorf("got %v while the round is running", result)
	}
}

func TestCMAESRestartsOnlyIfAsked(t *testing.T) {
	for strategy, wantRestart := range map[string]bool{"none": false, "ipop": true, "bipop": true} {
		trials := run(t, parse(t, spec("cmaes restart_strategy="+strategy, plane...)), "seed", 300, bowl)
		if restarted := slices.ContainsFunc(trials[80:], func(t search.Trial) bool { return t.Value > 0.1 }); restarted != wantRestart {
			t.Errorf("%s: restarted is %v", strategy, restarted)
		}
	}
}

func TestTrialsThatKatibMadeCount(t *testing.T) {
	s := parse(t, spec("grid", "rate double min=0.1 max=0.3 step=0.1", "batch discrete 8"))
	result := suggest(t, s, "seed", []search.Trial{
		{Assignments: point{{Name: "batch", Value: "8.0"}, {Name: "rate", Value: "0.1"}}, State: search.Failed},
		{Assignments: point{{Name: "rate", Value: "0.20000000000000004"}, {Name: "batch", Value: "8"}}, State: search.Succeeded},
		{Assignments: point{{Name: "rate", Value: "7"}, {Name: "batch", Value: "8"}}, State: search.Succeeded},
	}, 3)
	if diff := cmp.Diff(search.Result{Points: []point{{{Name: "rate", Value: "0.3"}, {Name: "batch", Value: "8"}}}, Shortfall: search.Exhausted}, result); diff != "" {
		t.Error(diff)
	}
}

func TestSuggestEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	trials := run(t, parse(t, spec("random", plane...)), "seed", 30, bowl)
	for _, algorithm := range append([]string{"random"}, models...) {
		if _, err := parse(t, spec(algorithm, plane...)).Suggest(ctx, search.Request{Trials: trials, Count: 1}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", algorithm, err)
		}
	}
}
