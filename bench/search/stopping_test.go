package search_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const seeds, workers = 51, 4

// method is a search with a way to stop trials early.
type method struct {
	name, algorithm string
	stopping        *v1beta1.EarlyStoppingSpec
}

func tpeWith(stopping, setting, firstReport string) method {
	return method{stopping + "-from-" + firstReport, "tpe", &v1beta1.EarlyStoppingSpec{
		AlgorithmName: stopping, AlgorithmSettings: []v1beta1.EarlyStoppingSetting{{Name: setting, Value: firstReport}},
	}}
}

// BenchmarkEarlyStopping runs tpe alone for a budget of trials, and then each other method until its median regret over the seeds
// is as low. It reports the training steps that this took, as a share of those of tpe alone. If as many steps are not enough,
// it reports +Inf and the regret by then. The regret is the true final loss of the trial that the experiment would name as its best.
func BenchmarkEarlyStopping(b *testing.B) {
	methods := []method{
		tpeWith(earlystop.ASHAName, "min_resource", "4"), tpeWith(earlystop.ASHAName, "min_resource", "12"),
		tpeWith(earlystop.MedianStopName, "start_step", "4"), tpeWith(earlystop.MedianStopName, "start_step", "12"),
		{name: "hyperband", algorithm: "hyperband"},
	}
	for _, budget := range []int{40, 100} {
		for _, f := range families {
			b.Run(fmt.Sprintf("%d-trials/%s", budget, f.name), func(b *testing.B) {
				for b.Loop() {
					_, target := race(b, f, method{algorithm: "tpe"}, 0, budget*epochs)
					b.ReportMetric(target, "tpe-regret")
					for _, m := range methods {
						share, regret := race(b, f, m, target, budget*epochs)
						if b.ReportMetric(share, m.name+"-steps"); math.IsInf(share, 1) {
							b.ReportMetric(regret, m.name+"-regret")
						}
					}
				}
			})
		}
	}
}

// race runs all seeds side by side, until their median regret reaches the target or their mean steps the limit.
func race(b *testing.B, f family, m method, target float64, limit int) (share, regret float64) {
	runs, regrets := make([]*simulation, seeds), make([]float64, seeds)
	for seed := range runs {
		runs[seed] = newSimulation(b, f, m, seed)
	}
	for steps := 0; steps < limit*seeds; {
		for seed, run := range runs {
			steps += run.tick()
			regrets[seed] = run.regret
		}
		if regret = median(regrets); regret <= target {
			return float64(steps) / float64(seeds*limit), regret
		}
	}
	return math.Inf(1), regret
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

var objective = &v1beta1.ObjectiveSpec{Type: v1beta1.ObjectiveTypeMinimize, ObjectiveMetricName: "loss"}

// simulation is one experiment. It does what the reconcilers do, with their code for metrics, early stopping and search.
type simulation struct {
	b       *testing.B
	family  family
	seed    string
	rng     *rand.Rand
	search  search.Suggester
	stopper earlystop.Stopper
	trials  []*v1beta1.Trial
	// rungs holds those of each trial.
	rungs   [][]float64
	running []*learner
	// waiting is set from when the search has no point until a trial ends.
	waiting      bool
	best, regret float64
}

// learner is a running trial.
type learner struct {
	index, epoch, epochs int
	x                    []float64
	metrics              *trialmetrics.Aggregate
}

func newSimulation(b *testing.B, f family, m method, seed int) *simulation {
	s := &simulation{b: b, family: f, seed: fmt.Sprint(seed), rng: rand.New(rand.NewPCG(uint64(seed), 0)), best: math.Inf(1), regret: math.Inf(1)}
	p, settings := training, []v1beta1.AlgorithmSetting(nil)
	if m.algorithm == "hyperband" {
		p.parameters = append(slices.Clone(p.parameters), number("epochs", integer, 1, epochs, ""))
		settings = []v1beta1.AlgorithmSetting{{Name: "resource_name", Value: "epochs"}, {Name: "r_l", Value: fmt.Sprint(epochs)}}
	}
	s.search = parse(b, m.algorithm, p, settings...)
	s.stopper, _ = earlystop.Parse(m.stopping, field.NewPath("spec"))
	return s
}

// tick fills the free places, trains each trial for an epoch, and returns how many there were.
func (s *simulation) tick() (steps int) {
	if free := workers - len(s.running); free > 0 && !s.waiting {
		result := builders.Must(s.search.Suggest(s.b.Context(), search.Request{Seed: s.seed, Trials: earlystop.Results(objective, s.trials), Count: free}))
		for _, point := range result.Points {
			s.start(point)
		}
		s.waiting = result.Shortfall == search.Waiting
	}
	steps = len(s.running)
	s.running = slices.DeleteFunc(s.running, s.train)
	return steps
}

func (s *simulation) start(point []v1beta1.ParameterAssignment) {
	next := []v1beta1.TrialAssignment{{Labels: map[string]string{}}}
	if s.stopper != nil {
		s.stopper.Prepare(next, objective, s.trials)
	}
	next[0].Labels[v1beta1.LabelTrialIndex] = fmt.Sprint(len(s.trials))
	trial := &v1beta1.Trial{Spec: v1beta1.TrialSpec{Objective: objective, ParameterAssignments: point, Labels: next[0].Labels, EarlyStoppingRules: next[0].EarlyStoppingRules}}
	l := &learner{index: len(s.trials), epochs: epochs, x: numbers(point)}
	if len(l.x) > len(training.parameters) {
		l.epochs = int(l.x[len(l.x)-1])
	}
	l.metrics = builders.Must(trialmetrics.New(objective, nil, earlystop.ScheduleOf(trial), &trial.Status))
	s.trials, s.rungs, s.running = append(s.trials, trial), append(s.rungs, nil), append(s.running, l)
}

func (s *simulation) train(l *learner) (ended bool) {
	l.epoch++
	line := fmt.Appendf(nil, "loss=%g", s.family.report(l.x, l.epoch, s.rng))
	l.metrics.Add(builders.Must(l.metrics.Parse(s.b.Context(), line)), time.Time{})
	passed, trial, state := len(s.rungs[l.index]), s.trials[l.index], v1beta1.TrialSucceeded
	if l.epoch < l.epochs && l.metrics.Rungs() == passed {
		return false
	}
	progress := l.metrics.Progress()
	trial.Status.Collection, trial.Status.Observation = &progress.Saved, progress.Observation
	early := trialmetrics.EarlyOf(objective, &progress.Saved)
	if s.rungs[l.index] = early.Rungs; l.epoch < l.epochs {
		var rivals *earlystop.Rivals
		if earlystop.HasRivals(trial) {
			rivals = &earlystop.Rivals{Passed: passed, Rungs: slices.Concat(s.rungs[:l.index], s.rungs[l.index+1:])}
		}
		if state = v1beta1.TrialEarlyStopped; earlystop.ShouldStop(trial, early, rivals) == "" {
			return false
		}
	}
	value, measured := trialmetrics.Value(objective, progress.Observation)
	if !measured && state == v1beta1.TrialSucceeded {
		state = v1beta1.TrialMetricsUnavailable
	}
	trial.Status.Conditions.Set(state, corev1.ConditionTrue, "", "", time.Time{})
	if s.waiting = false; measured && value < s.best {
		if s.best, s.regret = value, s.family.loss(l.x, epochs); math.IsNaN(s.regret) {
			s.regret = math.Inf(1)
		}
	}
	return true
}
