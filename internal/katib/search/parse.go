package search

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// algorithm is an entry of the table below.
type algorithm struct {
	// configure reads the settings, checks what else the algorithm asks of the spec, and returns its strategy.
	configure func(*config) strategy
	// lenient is set where Katib ignores an unknown setting, so that Usher only warns about it.
	lenient bool
	// katibOnly is set for an algorithm that Usher checks but does not run.
	katibOnly bool
}

var algorithms = map[string]algorithm{
	"random":               {configure: configureRandom},
	"grid":                 {configure: configureGrid},
	"sobol":                {configure: configureSobol, lenient: true},
	"tpe":                  {configure: configureTPE},
	"multivariate-tpe":     {configure: configureMultivariateTPE},
	"cmaes":                {configure: configureCMAES, lenient: true},
	"bayesianoptimization": {configure: configureBayesian},
	"hyperband":            {configure: configureHyperband, lenient: true},
	"pbt":                  {configure: checkPBT, lenient: true, katibOnly: true},
	"darts":                {configure: checkDARTS, lenient: true, katibOnly: true},
	"enas":                 {configure: checkENAS, katibOnly: true},
}

// Algorithms returns the names of the algorithms that Usher runs, sorted.
func Algorithms() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(algorithms)), func(name string) bool { return algorithms[name].katibOnly })
}

// Parse checks the parameters and the algorithm of the spec at path, and returns every error and warning.
// If full, Usher is to run the search, and the Search is returned unless there is an error.
// Otherwise the spec is validated as one that Katib will run, and the Search is nil.
func Parse(spec *v1beta1.ExperimentSpec, path *field.Path, full bool) (*Search, field.ErrorList, []string) {
	c := &config{spec: spec, path: path, full: full}
	c.space, c.List = space.Parse(spec.Parameters, path.Child("parameters"), full)
	strategy := c.algorithm()
	if !full || len(c.Errors) > 0 {
		return nil, c.Errors, c.Warnings
	}
	return &Search{
		space:          c.space,
		maximize:       spec.Objective != nil && spec.Objective.Type == v1beta1.ObjectiveTypeMaximize,
		randomState:    c.randomState,
		strategy:       strategy,
		ignoresEarlier: c.ignoresEarlier,
	}, nil, c.Warnings
}

// config is a spec being read by its algorithm.
type config struct {
	fielderrors.List

	spec  *v1beta1.ExperimentSpec
	path  *field.Path
	full  bool
	space space.Space // nil if the parameters are invalid

	known          []string // the settings that the algorithm has asked for
	randomState    string
	ignoresEarlier bool
}

func (c *config) namePath() *field.Path { return c.path.Child("algorithm", "algorithmName") }

func (c *config) feasiblePath(parameter int) *field.Path {
	return c.path.Child("parameters").Index(parameter).Child("feasibleSpace")
}

func (c *config) algorithm() strategy {
	choices := strings.Join(Algorithms(), ", ")
	if c.spec.Algorithm == nil || c.spec.Algorithm.AlgorithmName == "" {
		c.Deny(field.Required(c.namePath(), "choose one of "+choices))
		return nil
	}
	name := c.spec.Algorithm.AlgorithmName
	algo, known := algorithms[name]
	switch {
	case !known && c.full:
		c.Deny(field.NotSupported(c.namePath(), name, Algorithms()))
	case !known:
		c.Warn(c.namePath(), "%q is not one of Katib's own algorithms: it runs only if katib-config lists it", name)
	case algo.katibOnly && c.full:
		c.Deny(field.Invalid(c.namePath(), name, "only Katib's controller runs this algorithm: keep Katib, with --experiments=admission, or choose one of "+choices))
	case len(c.spec.Algorithm.AlgorithmSettings) > maxSettings:
		c.Deny(field.TooMany(c.settingsPath(), len(c.spec.Algorithm.AlgorithmSettings), maxSettings))
	default:
		if !algo.katibOnly {
			c.readRandomState()
		}
		strategy := algo.configure(c)
		c.checkSettingNames(algo.lenient)
		return strategy
	}
	return nil
}

// denyNormalUnderKatib is for the algorithms that Katib runs on Optuna, which has no normal distribution.
func (c *config) denyNormalUnderKatib() {
	if c.full {
		return
	}
	for i, p := range c.spec.Parameters {
		if d := p.FeasibleSpace.Distribution; isRange(p) && (d == v1beta1.DistributionNormal || d == v1beta1.DistributionLogNormal) {
			c.Deny(field.Invalid(c.feasiblePath(i).Child("distribution"), d, "Katib's "+c.spec.Algorithm.AlgorithmName+" cannot sample it: use uniform or logUniform"))
		}
	}
}

func isRange(p v1beta1.ParameterSpec) bool {
	return p.ParameterType == v1beta1.ParameterTypeInt || p.ParameterType == v1beta1.ParameterTypeDouble
}
