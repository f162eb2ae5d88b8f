// Package search_test measures how good the search algorithms' points are, and what they cost.
package search_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const bayesian = "bayesianoptimization"

var algorithms = []string{"random", "sobol", "tpe", "multivariate-tpe", "cmaes", bayesian}

type quartiles struct{ median, upper float64 }

// reference holds the regrets, by the method of BenchmarkRegret, of Optuna 4.8.0 (the two TPEs),
// cmaes 0.8.2 and scikit-optimize 0.10.2, on Branin, Rosenbrock and Styblinski-Tang.
var reference = map[string][]quartiles{
	"tpe":              {{0.035, 0.116}, {7.21, 9.80}, {40.9, 51.6}},
	"multivariate-tpe": {{0.0644, 0.123}, {7.35, 9.47}, {55.5, 67.6}},
	"cmaes":            {{0.0101, 0.0413}, {3.18, 4.10}, {59.9, 74.3}},
	bayesian:           {{0.00176, 0.00308}, {10.3, 24.1}, {47.2, 68.0}},
}

// BenchmarkRegret minimises three standard functions with default settings, one trial at a time, for 100 trials and
// 51 seeds (bayesianoptimization: 40 trials, 21 seeds). Regret is the best value found minus the true minimum. It reports
// the median and the upper quartile over the seeds beside the reference's, and fails if a median is above the
// reference's upper quartile. The figures do not depend on the machine's speed.
func BenchmarkRegret(b *testing.B) {
	for _, algorithm := range algorithms {
		for i, p := range []problem{branin, rosenbrock, styblinskiTang} {
			b.Run(algorithm+"/"+p.name, func(b *testing.B) {
				got := measure(b, algorithm, p, 1)
				if want, ok := reference[algorithm]; ok {
					b.ReportMetric(want[i].median, "reference-median")
					b.ReportMetric(want[i].upper, "reference-upper-quartile")
					if got.median > want[i].upper {
						b.Errorf("the median regret %g is above the reference's upper quartile %g", got.median, want[i].upper)
					}
				}
			})
		}
	}
}

// BenchmarkRegretInParallel uses the same budgets with four trials running at once, which end in random order, on
// functions with integer, categorical, log-scaled and irrelevant parameters and failing trials. random is the baseline.
func BenchmarkRegretInParallel(b *testing.B) {
	for _, algorithm := range algorithms {
		for _, p := range []problem{training, integers, cliff, needles} {
			b.Run(algorithm+"/"+p.name, func(b *testing.B) { measure(b, algorithm, p, 4) })
		}
	}
}

// BenchmarkSuggest times one more point for an experiment of six parameters with 2,000 ended trials. random is the baseline.
func BenchmarkSuggest(b *testing.B) {
	request := search.Request{Trials: minimise(b, parse(b, "random", training), training, 0, 2000, 2000), Count: 1}
	for _, algorithm := range algorithms {
		b.Run(algorithm, func(b *testing.B) {
			s := parse(b, algorithm, training)
			b.ReportAllocs()
			for b.Loop() {
				if result, err := s.Suggest(b.Context(), request); err != nil || len(result.Points) != 1 {
					b.Fatalf("got %v, %v", result, err)
				}
			}
		})
	}
}

func measure(b *testing.B, algorithm string, p problem, parallel int) quartiles {
	budget, seeds := 100, 51
	if algorithm == bayesian {
		budget, seeds = 40, 21
	}
	s, regrets := parse(b, algorithm, p), make([]float64, seeds)
	for b.Loop() {
		for seed := range regrets {
			regrets[seed] = math.Inf(1)
			for _, t := range minimise(b, s, p, seed, budget, parallel) {
				if t.State == search.Succeeded {
					regrets[seed] = min(regrets[seed], t.Value)
				}
			}
		}
	}
	slices.Sort(regrets)
	upper := 0.75 * float64(seeds-1)
	q := quartiles{regrets[seeds/2], (regrets[int(math.Floor(upper))] + regrets[int(math.Ceil(upper))]) / 2}
	b.ReportMetric(q.median, "median")
	b.ReportMetric(q.upper, "upper-quartile")
	return q
}

func parse(b *testing.B, algorithm string, p problem, settings ...v1beta1.AlgorithmSetting) search.Suggester {
	s, errs, _ := search.Parse(&v1beta1.ExperimentSpec{
		Parameters: p.parameters,
		Objective:  &v1beta1.ObjectiveSpec{Type: v1beta1.ObjectiveTypeMinimize},
		Algorithm:  &v1beta1.AlgorithmSpec{AlgorithmName: algorithm, AlgorithmSettings: settings},
	}, field.NewPath("spec"), true)
	if len(errs) > 0 {
		b.Fatal(errs)
	}
	return s
}

// minimise runs one experiment to its budget, and returns its trials.
func minimise(b *testing.B, s search.Suggester, p problem, seed, budget, parallel int, earlier ...search.Trial) []search.Trial {
	var trials []search.Trial
	var running []int
	rng := rand.New(rand.NewPCG(uint64(seed), 0))
	for len(trials) < budget || len(running) > 0 {
		if count := min(parallel-len(running), budget-len(trials)); count > 0 {
			result, err := s.Suggest(b.Context(), search.Request{Seed: fmt.Sprint(seed), Trials: trials, Earlier: earlier, Count: count})
			if err != nil || len(result.Points) != count {
				b.Fatalf("asked for %d points and got %v, %v", count, result, err)
			}
			for _, point := range result.Points {
				running, trials = append(running, len(trials)), append(trials, search.Trial{Assignments: point})
			}
		}
		next := rng.IntN(len(running))
		evaluate(p, &trials[running[next]])
		running = slices.Delete(running, next, next+1)
	}
	return trials
}

func numbers(point []v1beta1.ParameterAssignment) (x []float64) {
	for _, a := range point {
		x = append(x, builders.Must(strconv.ParseFloat(a.Value, 64)))
	}
	return x
}

func evaluate(p problem, t *search.Trial) {
	if t.State, t.Value = search.Succeeded, p.regret(numbers(t.Assignments)); math.IsNaN(t.Value) {
		t.State = search.Failed
	}
}
