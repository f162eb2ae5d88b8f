package search_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// shifted moves a problem's optimum by a twentieth of each number's range, in turn up and down, on the number's own scale.
func shifted(p problem) problem {
	return problem{p.name, p.parameters, func(x []float64) float64 {
		x = slices.Clone(x)
		for i, parameter := range p.parameters {
			low, _ := strconv.ParseFloat(parameter.FeasibleSpace.Min, 64)
			high, _ := strconv.ParseFloat(parameter.FeasibleSpace.Max, 64)
			if share := 0.05 * float64(1-2*(i%2)); parameter.FeasibleSpace.Distribution == v1beta1.DistributionLogUniform {
				x[i] *= math.Pow(high/low, share)
			} else {
				x[i] += share * (high - low)
			}
		}
		return p.regret(x)
	}}
}

// BenchmarkWarmStart reports how many trials a search needs, after the 30 of an earlier one, to reach the median regret of a cold 30.
// Only its own trials count. The earlier search had the same function, or one with its optimum shifted and its values 10 lower. +Inf is more than 30.
func BenchmarkWarmStart(b *testing.B) {
	const budget = 30
	for _, algorithm := range []string{"tpe", "multivariate-tpe", bayesian} {
		for _, p := range []problem{branin, rosenbrock, styblinskiTang, training} {
			b.Run(algorithm+"/"+p.name, func(b *testing.B) {
				s := parse(b, algorithm, p)
				// medians returns the median regret after each number of trials.
				medians := func(p problem, earlier func(seed int) []search.Trial) []float64 {
					regrets := make([][]float64, budget)
					for seed := range seeds {
						best := math.Inf(1)
						for i, t := range minimise(b, s, p, seed, budget, 1, earlier(seed)...) {
							best = min(best, t.Value)
							regrets[i] = append(regrets[i], best)
						}
					}
					curve := make([]float64, budget)
					for i := range curve {
						curve[i] = median(regrets[i])
					}
					return curve
				}
				for b.Loop() {
					sources := make([][]search.Trial, seeds)
					for seed := range sources {
						sources[seed] = search.Usable(s, minimise(b, s, p, seeds+seed, budget, 1))
					}
					for name, now := range map[string]problem{"same": p, "shifted": shifted(p)} {
						cold := medians(now, func(int) []search.Trial { return nil })[budget-1]
						warm := medians(now, func(seed int) []search.Trial {
							earlier := slices.Clone(sources[seed])
							for i := range earlier {
								if name == "shifted" {
									earlier[i].Value -= 10
								}
							}
							return earlier
						})
						needed := math.Inf(1)
						if i := slices.IndexFunc(warm, func(regret float64) bool { return regret <= cold }); i >= 0 {
							needed = float64(i + 1)
						}
						b.ReportMetric(needed, name+"-trials")
					}
				}
			})
		}
	}
}

// BenchmarkImportance adds three parameters that a function ignores. It reports the share of the seeds in which those rank last,
// after 100 trials. A seed that says it cannot tell counts as wrong. chance is the share that a random order would get.
func BenchmarkImportance(b *testing.B) {
	bowl := problem{"Bowl", append(cube(double, 2, -5, 5), number("n", integer, 0, 10, ""), choice("c", 3)), func(x []float64) float64 {
		return square(x[0]-2) + square(x[1]+1) + square(x[2]-3) + 12*x[3]
	}}
	rng := rand.New(rand.NewPCG(1, 1))
	noisy := problem{"NoisyTraining", training.parameters, func(x []float64) float64 { return training.regret(x) + 0.05*rng.NormFloat64() }}
	for _, algorithm := range []string{"random", "tpe"} {
		for _, p := range []problem{branin, rosenbrock, bowl, training, noisy} {
			b.Run(algorithm+"/"+p.name, func(b *testing.B) {
				used := len(p.parameters)
				padded := problem{p.name, append(slices.Clone(p.parameters), number("-double", double, 0, 1, ""), number("-int", integer, 1, 8, ""), choice("-choice", 4)),
					func(x []float64) float64 { return p.regret(x[:used]) }}
				parameters, _ := space.Parse(padded.parameters, field.NewPath("spec"), true)
				for s := parse(b, algorithm, padded); b.Loop(); {
					var right float64
					for seed := range seeds {
						shares := builders.Must(search.ImportanceOf(b.Context(), parameters, false, minimise(b, s, padded, seed, 100, workers))).Shares
						if slices.IndexFunc(shares, func(s search.Share) bool { return s.Parameter[0] == '-' }) == used {
							right++
						}
					}
					b.ReportMetric(right/seeds, "ranked-last")
					b.ReportMetric(6/float64((used+1)*(used+2)*(used+3)), "chance")
				}
			})
		}
	}
}
