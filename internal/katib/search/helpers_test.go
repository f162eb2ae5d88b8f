package search_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

type (
	parameter = v1beta1.ParameterSpec
	point     = []v1beta1.ParameterAssignment
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(string, ...any)
	Context() context.Context
}

// param reads "NAME TYPE WORD...", where a word is min=, max=, step=, distribution=, or a value of the list.
func param(text string) parameter {
	words := strings.Fields(text)
	p := parameter{Name: words[0], ParameterType: v1beta1.ParameterType(words[1])}
	fs := &p.FeasibleSpace
	fields := map[string]*string{"min": &fs.Min, "max": &fs.Max, "step": &fs.Step, "distribution": (*string)(&fs.Distribution)}
	for _, word := range words[2:] {
		if name, value, _ := strings.Cut(word, "="); fields[name] != nil {
			*fields[name] = value
		} else {
			fs.List = append(fs.List, word)
		}
	}
	return p
}

// spec reads an algorithm as "NAME SETTING=VALUE...", and each parameter as param does.
func spec(algorithm string, parameters ...string) *v1beta1.ExperimentSpec {
	name, settings, _ := strings.Cut(algorithm, " ")
	s := &v1beta1.ExperimentSpec{
		Algorithm: &v1beta1.AlgorithmSpec{AlgorithmName: name},
		Objective: &v1beta1.ObjectiveSpec{Type: v1beta1.ObjectiveTypeMinimize},
	}
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		s.Algorithm.AlgorithmSettings = append(s.Algorithm.AlgorithmSettings, v1beta1.AlgorithmSetting{Name: name, Value: value})
	}
	for _, p := range parameters {
		s.Parameters = append(s.Parameters, param(p))
	}
	return s
}

func parse(t tester, spec *v1beta1.ExperimentSpec) search.Suggester {
	t.Helper()
	s, errs, _ := search.Parse(spec, field.NewPath("spec"), true)
	if len(errs) > 0 {
		t.Fatalf("%v", errs)
	}
	return s
}

func suggest(t tester, s search.Suggester, seed string, trials []search.Trial, count int) search.Result {
	t.Helper()
	result, err := s.Suggest(t.Context(), search.Request{Seed: seed, Trials: trials, Count: count})
	if err != nil || len(result.Points) > count || (len(result.Points) == count) != (result.Shortfall == search.None) {
		t.Fatalf("asked for %d points and got %v, %v", count, result, err)
	}
	return result
}

// run makes up to budget trials, one at a time.
func run(t tester, s search.Suggester, seed string, budget int, objective func(point) float64) (trials []search.Trial) {
	t.Helper()
	for len(trials) < budget {
		result := suggest(t, s, seed, trials, 1)
		if len(result.Points) == 0 {
			break
		}
		trials = append(trials, search.Trial{Assignments: result.Points[0], State: search.Succeeded, Value: objective(result.Points[0])})
	}
	return trials
}

func number(a v1beta1.ParameterAssignment) float64 {
	f, err := strconv.ParseFloat(a.Value, 64)
	if err != nil {
		panic(fmt.Sprintf("%s is %q", a.Name, a.Value))
	}
	return f
}

// searches returns the algorithms that never repeat a point.
func searches() []string {
	return slices.DeleteFunc(search.Algorithms(), func(name string) bool { return name == "pbt" || name == "darts" })
}
