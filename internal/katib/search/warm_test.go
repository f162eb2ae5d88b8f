package search_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/usher/usher/internal/katib/search"
)

func earlier(state search.State, x string, value float64) search.Trial {
	return search.Trial{Assignments: point{{Name: "dropped", Value: "1"}, {Name: "x", Value: x}}, State: state, Value: value}
}

func TestAWarmStartTakesResultsInTheSpaceAndDoesNotRepeatThem(t *testing.T) {
	s := parse(t, spec("grid", anInt))
	usable := search.Usable(s, []search.Trial{
		earlier(search.Succeeded, "1", 5), earlier(search.Failed, "2", 0), earlier(search.EarlyStopped, "3", 4), earlier(search.Succeeded, "9", 0), earlier(search.Running, "4", 0),
	})
	result, err := s.Suggest(t.Context(), search.Request{Earlier: usable, Count: 4})
	if got, want := fmt.Sprint(usable, result, err), "[{ map[] [{x 3}] 2 4} { map[] [{x 1}] 1 5}] {[[{x 2}] [{x 4}]] [] Exhausted} <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAWarmStartSkipsTheRandomStart(t *testing.T) {
	const wide = "x double min=0 max=100"
	loss := func(p point) float64 { return math.Abs(number(p[0]) - 80) }
	for _, name := range []string{"tpe", "multivariate-tpe", "bayesianoptimization"} {
		s := parse(t, spec(name, wide))
		var losses []float64
		for seed := range 5 {
			usable := search.Usable(s, run(t, parse(t, spec("random", wide)), fmt.Sprint(seed), 30, loss))
			result, err := s.Suggest(t.Context(), search.Request{Seed: "new", Earlier: usable, Count: 1})
			if err != nil {
				t.Fatal(err)
			}
			losses = append(losses, loss(result.Points[0]))
		}
		if slices.Max(losses) > 8 {
			t.Errorf("%s: the first points are %v from the optimum", name, losses)
		}
	}
}
