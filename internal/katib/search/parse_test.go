package search_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const (
	feasible  = "spec.parameters[0].feasibleSpace"
	algorithm = "spec.algorithm.algorithmName"
	setting   = "spec.algorithm.algorithmSettings"
	anInt     = "x int min=1 max=4"
)

// outcome lists the fields that are denied and then, each after a question mark, those that have warnings.
func outcome(spec *v1beta1.ExperimentSpec, full bool) string {
	_, errs, warnings := search.Parse(spec, field.NewPath("spec"), full)
	var fields []string
	for _, err := range errs {
		fields = append(fields, err.Field)
	}
	for _, warning := range warnings {
		path, _, _ := strings.Cut(warning, ":")
		fields = append(fields, "?"+path)
	}
	return strings.Join(fields, " ")
}

func TestParameters(t *testing.T) {
	for parameter, want := range map[string]string{
		"x int min=2 max=2":                            "",
		"x double min=-1e-3 max=+.5":                   "",
		"x double min=0.5 max=0.1":                     feasible + ".min",
		"x double min=0,01 max=1":                      feasible + ".min",
		"x double min=0x1p-2 max=1":                    feasible + ".min",
		"x double min=NaN max=inf":                     feasible + ".min " + feasible + ".max",
		"x double min=0":                               feasible + ".max",
		"x double min=0 max=1 0.5":                     feasible + ".list",
		"x double min=0 max=1 step=-1":                 feasible + ".step",
		"x double min=0 max=1 step=1e-30":              feasible + ".step",
		"x double min=0 max=1 step=2":                  "?" + feasible + ".step",
		"x double min=0 max=1 distribution=logUniform": feasible + ".min",
		"x double min=0 max=1 distribution=unknown":    feasible + ".distribution",
		"x int min=1 max=4.5":                          "?" + feasible + ".max",
		"x int min=1.2 max=1.8":                        feasible,
		"x int min=1 max=4 step=0":                     feasible + ".step",
		"x int min=1 max=4 step=0.5":                   feasible + ".step",
		"x int min=1 max=1e16":                         feasible + ".max",
		"x categorical":                                feasible + ".list",
		"x categorical a min=1":                        feasible + ".min",
		"x categorical a b a a":                        "?" + feasible + ".list[2]",
		"x discrete 1 2 distribution=normal":           "?" + feasible + ".distribution",
		"x float min=0 max=1":                          "spec.parameters[0].parameterType",
	} {
		if got := outcome(spec("random", parameter), true); got != want {
			t.Errorf("%s: got %q, want %q", parameter, got, want)
		}
	}
	if got := outcome(spec("random", anInt, anInt), true); got != "spec.parameters[1].name" {
		t.Errorf("one name twice: got %q", got)
	}
}

func TestAlgorithmsUnderUsherAndUnderKatib(t *testing.T) {
	counted := func(spec *v1beta1.ExperimentSpec, parallel, most int32) *v1beta1.ExperimentSpec {
		spec.ParallelTrialCount, spec.MaxTrialCount = &parallel, &most
		return spec
	}
	var many []string
	for i := range 101 {
		many = append(many, fmt.Sprintf("x%d categorical a", i))
	}
	const same, value0 = "the same", setting + "[0].value"
	for _, c := range []struct {
		spec         *v1beta1.ExperimentSpec
		usher, katib string
	}{
		{spec("", anInt), algorithm, same},
		{spec("tpee", anInt), algorithm, "?" + algorithm},
		{spec("darts num_epochs=0"), value0, same},
		{spec("enas controller_learning_rate=2"), algorithm, value0},
		{spec("pbt suggestion_trial_dir=/d n_population=4 truncation_threshold=0.2", anInt), setting + "[1].value", same},
		{spec("pbt suggestion_trial_dir=d n_population=5 truncation_threshold=0.2", anInt), value0, ""},
		{counted(spec("pbt suggestion_trial_dir=/d n_population=5 truncation_threshold=0.2", anInt), 1, 5), "?spec.maxTrialCount", ""},
		{spec("random random_stat=1", anInt), setting + "[0].name", same},
		{spec("random random_state=-1", anInt), value0, same},
		{spec("random random_state=1 random_state=2", anInt), "?" + setting + "[1].name", same},
		{spec("sobol skip=1", anInt), "?" + setting + "[0].name", same},
		{spec("tpe gamma=7", anInt), value0, same},
		{spec("tpe n_EI_candidates=5000", anInt), value0, ""},
		{spec("multivariate-tpe", anInt+" distribution=normal"), "", feasible + ".distribution"},
		{spec("bayesianoptimization acq_func=UCB", anInt), value0, same},
		{spec("bayesianoptimization base_estimator=RF", anInt), "?" + value0, ""},
		{spec("cmaes", anInt, "c categorical a b"), algorithm, same},
		{spec("cmaes sigma=0", plane...), value0, same},
		{spec("grid", plane[0]), feasible + ".step", same},
		{counted(spec("grid", anInt), 1, 5), "?spec.maxTrialCount", same},
		{spec("hyperband", anInt), setting + " " + setting, same},
		{spec("hyperband resource_name=y r_l=9", anInt), value0, same},
		{spec("hyperband eta=1.5 resource_name=x r_l=9", anInt), value0, ""},
		{counted(spec("hyperband resource_name=x r_l=243", anInt), 242, 999), "spec.parallelTrialCount", same},
		{counted(spec("hyperband resource_name=x r_l=243", anInt), 243, 999), "", same},
		{spec("random", many...), "spec.parameters", ""},
		{spec("random", "x categorical "+strings.Repeat("v", 4097)), feasible + ".list[0]", ""},
	} {
		if c.katib == same {
			c.katib = c.usher
		}
		if diff := cmp.Diff([]string{c.usher, c.katib}, []string{outcome(c.spec, true), outcome(c.spec, false)}); diff != "" {
			t.Errorf("%v: %s", *c.spec.Algorithm, diff)
		}
	}
}

// FuzzParse checks that what is admitted can be searched, and that its points are recognised as trials.
func FuzzParse(f *testing.F) {
	for i, name := range searches() {
		f.Add(uint8(i), "", "x double min=1e-5 max=0.1 step=1e-5 distribution=logNormal")
		f.Add(uint8(i), strings.Join(settings[name], " "), "resource int min=-3 max=9.5")
	}
	f.Fuzz(func(t *testing.T, choice uint8, settings, parameter string) {
		if len(strings.Fields(parameter)) < 2 {
			return
		}
		names := searches()
		spec := spec(names[int(choice)%len(names)]+" "+settings, parameter, "other int min=1 max=2")
		search.Parse(spec, field.NewPath("spec"), false)
		s, errs, _ := search.Parse(spec, field.NewPath("spec"), true)
		if len(errs) > 0 {
			return
		}
		trials := run(t, s, "seed", 12, func(p point) float64 { return float64(len(p[0].Value)) })
		if len(trials) == 0 {
			t.Fatal("no point")
		}
		for i, trial := range trials {
			if slices.ContainsFunc(trials[:i], func(earlier search.Trial) bool { return slices.Equal(earlier.Assignments, trial.Assignments) }) {
				t.Fatalf("%v came twice", trial.Assignments)
			}
		}
	})
}

func TestAServicesValueMayBeOffOnlyByRounding(t *testing.T) {
	for parameter, values := range map[string]map[string]bool{
		"x double min=0.1 max=0.3 step=0.1": {"0.30000000000000004": true, "1e-1": true, "0.25": false, "0.4": false},
		"x double min=0 max=1":              {"0.123": true, "1.01": false, "NaN": false, "": false},
		"x int min=1 max=9":                 {"9": true, "3.0": true, "2.5": false, "10": false},
		"x discrete 1 2.5":                  {"1.0": true, "2": false},
		"x categorical a b":                 {"b": true, "c": false},
	} {
		within, _, _ := search.ParseForService(spec("own", parameter), field.NewPath("spec"))
		for value, want := range values {
			if got := within[0].Holds(value); got != want {
				t.Errorf("%s holds %q: %t", parameter, value, got)
			}
		}
	}
}
