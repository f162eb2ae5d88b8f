package search_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const (
	fiveMembers  = "pbt suggestion_trial_dir=/checkpoints/ n_population=5 truncation_threshold=0.4"
	learningRate = "lr double min=0.001 max=1 distribution=logUniform"
)

// generation appends the next trials, each of which ends with what train returns, or fails if that is NaN.
func generation(t *testing.T, s search.Suggester, seed string, trials []search.Trial, train func(search.Trial) float64) []search.Trial {
	t.Helper()
	result := suggest(t, s, seed, trials, 100)
	for i, p := range result.Points {
		trial := search.Trial{Name: fmt.Sprint("t", len(trials)), Labels: result.Labels[i], Assignments: p, State: search.Succeeded}
		if trial.Value = train(trial); math.IsNaN(trial.Value) {
			trial.State = search.Failed
		}
		trials = append(trials, trial)
	}
	return trials
}

func rateOf(trial search.Trial) float64 {
	rate, _ := strconv.ParseFloat(trial.Assignments[0].Value, 64)
	return rate
}

func TestAWeakMemberTakesAStrongOnesCheckpointAndParameters(t *testing.T) {
	s := parse(t, spec(fiveMembers, "lr double min=1 max=1000"))
	losses := map[string]float64{"t0": 3, "t1": math.NaN(), "t2": 1, "t3": 4, "t4": 2}
	trials := generation(t, s, "seed", nil, func(trial search.Trial) float64 { return losses[trial.Name] })
	if want := map[string]string{v1beta1.LabelGeneration: "0", v1beta1.LabelCheckpointDir: "/checkpoints"}; len(trials) != 5 || !maps.Equal(trials[0].Labels, want) {
		t.Fatalf("got %v, want five trials with %v", trials, want)
	}

	waiting := slices.Clone(trials)
	waiting[3].State = search.Running
	if result := suggest(t, s, "seed", waiting, 1); result.Shortfall != search.Waiting {
		t.Errorf("got %v while a member runs", result)
	}

	trials = generation(t, s, "seed", trials, func(search.Trial) float64 { return math.NaN() })
	for place, child := range trials[5:] {
		parent := trials[slices.IndexFunc(trials, func(trial search.Trial) bool { return trial.Name == child.Labels[v1beta1.LabelParent] })]
		ratio := fmt.Sprintf("%.1f", rateOf(child)/rateOf(parent))
		switch {
		case child.Labels[v1beta1.LabelGeneration] != "1":
			t.Errorf("%v is not of the next generation", child)
		case place < 3 && (parent.Value != float64(place+1) || ratio != "1.0"):
			t.Errorf("%v should go on unchanged from the member with the loss %d, and comes from %v", child, place+1, parent)
		case place >= 3 && (parent.Value > 2 || (ratio != "0.8" && ratio != "1.2" && rateOf(child) != 1000)):
			t.Errorf("%v should be a perturbed copy of one of the best two, and comes from %v", child, parent)
		}
	}

	all := suggest(t, s, "seed", trials, 5)
	if got := all.Labels[0]; got[v1beta1.LabelGeneration] != "2" || got[v1beta1.LabelParent] != "t2" {
		t.Errorf("after a generation that failed, got %v, want the last good checkpoint", got)
	}
	for i := range 4 {
		trials = append(trials, search.Trial{Labels: all.Labels[i], Assignments: all.Points[i]})
	}
	if last := suggest(t, s, "seed", trials, 1); !slices.Equal(last.Points[0], all.Points[4]) {
		t.Errorf("asked for alone, the last point is %v, and with the others %v", last.Points[0], all.Points[4])
	}
}

func TestPerturbedValuesAreNeighboursInTheSpace(t *testing.T) {
	for parameter, want := range map[string][]string{
		"x int min=1 max=9":                   {"1", "3"},
		"x double min=0.1 max=2 step=0.1":     {"1.6", "2"},
		"x discrete 8 2 4":                    {"4"},
		"x double min=-10 max=10":             {"1.6", "2.4"},
		"x categorical 1 2 3 4":               {"1", "3"},
		"x int min=2 max=2":                   {"2"},
		"x double min=0.01 max=100 step=0.01": {"1.6", "2.4"},
	} {
		s := parse(t, spec("pbt suggestion_trial_dir=/d n_population=30 truncation_threshold=1", parameter))
		trials := slices.Repeat([]search.Trial{{Name: "parent", Assignments: point{{Name: "x", Value: "2"}}, State: search.Succeeded}}, 30)
		got := map[string]bool{}
		for _, p := range suggest(t, s, "seed", trials, 30).Points[1:] {
			got[p[0].Value] = true
		}
		// A value at the end of a list may stay.
		if len(want) == 1 && want[0] != "2" {
			delete(got, "2")
		}
		if !slices.Equal(slices.Sorted(maps.Keys(got)), want) {
			t.Errorf("%s: 2 became %v, want %v", parameter, got, want)
		}
	}
}

// descend is the expected loss after steps of gradient descent on a noisy bowl. The best rate falls with the loss.
func descend(loss, rate float64, steps int) float64 {
	for range steps {
		loss = (1-rate)*(1-rate)*loss + rate*rate
	}
	return loss
}

func TestPBTBeatsRandomWhereTheBestRateChanges(t *testing.T) {
	const seeds, generations, steps, start = 50, 8, 10, 10000
	wins := 0
	for seed := range seeds {
		s, checkpoints := parse(t, spec("pbt suggestion_trial_dir=/d n_population=6 truncation_threshold=0.5 resample_probability=1", learningRate)), map[string]float64{"": start}
		var trials []search.Trial
		for range generations {
			trials = generation(t, s, fmt.Sprint(seed), trials, func(trial search.Trial) float64 {
				checkpoints[trial.Name] = descend(checkpoints[trial.Labels[v1beta1.LabelParent]], rateOf(trial), steps)
				return checkpoints[trial.Name]
			})
		}
		random := run(t, parse(t, spec("random", learningRate)), fmt.Sprint(seed), 6, func(p point) float64 {
			return descend(start, rateOf(search.Trial{Assignments: p}), generations*steps)
		})
		best := func(trials []search.Trial) float64 {
			return slices.MinFunc(trials, func(a, b search.Trial) int { return cmp.Compare(a.Value, b.Value) }).Value
		}
		if best(trials) < best(random) {
			wins++
		}
	}
	if t.Logf("pbt won for %d of %d seeds", wins, seeds); wins < seeds*9/10 {
		t.Error("want nine in ten")
	}
}
