package search

import (
	"cmp"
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
	// configure reads the settings, and checks what else the algorithm asks of the spec.
	configure func(*config) Suggester
	// lenient is set where Katib ignores an unknown setting, so that Usher only warns about it.
	lenient bool
	// architecture is set for an algorithm that takes nasConfig in place of parameters.
	architecture bool
	// external is set for an algorithm that Usher checks, and that only a suggestion service runs.
	external bool
}

var algorithms = map[string]algorithm{
	"random":               {configure: searching(configureRandom)},
	"grid":                 {configure: searching(configureGrid)},
	"sobol":                {configure: searching(configureSobol), lenient: true},
	"tpe":                  {configure: searching(configureTPE)},
	"multivariate-tpe":     {configure: searching(configureMultivariateTPE)},
	"cmaes":                {configure: searching(configureCMAES), lenient: true},
	"bayesianoptimization": {configure: searching(configureBayesian)},
	"hyperband":            {configure: searching(configureHyperband), lenient: true},
	"pbt":                  {configure: configurePBT, lenient: true},
	"darts":                {configure: configureDARTS, lenient: true, architecture: true},
	"enas":                 {configure: checkENAS, architecture: true, external: true},
}

// searching makes a Search of a strategy.
func searching(configure func(*config) strategy) func(*config) Suggester {
	return func(c *config) Suggester {
		c.readRandomState()
		strategy := configure(c)
		return &Search{space: c.space, maximize: c.maximize(), randomState: c.randomState, strategy: strategy, ignoresEarlier: c.ignoresEarlier}
	}
}

// Algorithms returns the names of the algorithms that are built in, sorted.
func Algorithms() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(algorithms)), func(name string) bool { return algorithms[name].external })
}

// Parse checks the search space and the algorithm of the spec at path, and returns every error and warning.
// If full, Usher is to run the search, and the Suggester is returned unless there is an error.
// Otherwise the spec is validated as one that Katib will run, and the Suggester is nil.
func Parse(spec *v1beta1.ExperimentSpec, path *field.Path, full bool) (Suggester, field.ErrorList, []string) {
	c := &config{spec: spec, path: path, full: full}
	suggester := c.read()
	if !full || len(c.Errors) > 0 {
		suggester = nil
	}
	return suggester, c.Errors, c.Warnings
}

// ParseForService is Parse for a spec whose algorithm is a suggestion service, which checks its own settings. It returns the space.
func ParseForService(spec *v1beta1.ExperimentSpec, path *field.Path) (space.Space, field.ErrorList, []string) {
	c := &config{spec: spec, path: path, full: true, service: true}
	c.read()
	c.denyWarmStart()
	return c.space, c.Errors, c.Warnings
}

// config is a spec being read by its algorithm.
type config struct {
	fielderrors.List

	spec *v1beta1.ExperimentSpec
	path *field.Path
	full bool
	// service is set if a suggestion service is to run the algorithm.
	service bool
	space   space.Space // nil if the parameters are invalid

	known          []string // the settings that the algorithm has asked for
	randomState    string
	ignoresEarlier bool
}

func (c *config) namePath() *field.Path { return c.path.Child("algorithm", "algorithmName") }

func (c *config) feasiblePath(parameter int) *field.Path {
	return c.path.Child("parameters").Index(parameter).Child("feasibleSpace")
}

func (c *config) maximize() bool {
	return c.spec.Objective != nil && c.spec.Objective.Type == v1beta1.ObjectiveTypeMaximize
}

func (c *config) read() Suggester {
	c.space, c.List = space.Parse(c.spec.Parameters, c.path.Child("parameters"), c.full)
	name := cmp.Or(c.spec.Algorithm, &v1beta1.AlgorithmSpec{}).AlgorithmName
	algo, known := algorithms[name]
	switch choices := strings.Join(Algorithms(), ", "); {
	case name == "":
		c.Deny(field.Required(c.namePath(), "choose one of "+choices))
	case !known && !c.full:
		c.Warn(c.namePath(), "%q is not one of Katib's own algorithms: it runs only if katib-config lists it", name)
	case (!known || algo.external) && c.full && !c.service:
		c.Deny(field.Invalid(c.namePath(), name, "is not built in: choose one of "+choices+", or have its image listed in Usher's chart value experiments.algorithms"))
	case len(c.spec.Algorithm.AlgorithmSettings) > maxSettings:
		c.Deny(field.TooMany(c.settingsPath(), len(c.spec.Algorithm.AlgorithmSettings), maxSettings))
	case c.service && !algo.external:
	default:
		if nas := c.path.Child("nasConfig"); algo.architecture && c.spec.NasConfig == nil && len(c.spec.Parameters) > 0 {
			c.Deny(field.Required(nas, name+" searches an architecture: give nasConfig in place of parameters"))
		} else if !algo.architecture && c.spec.NasConfig != nil && len(c.spec.Parameters) == 0 {
			c.Deny(field.Forbidden(nas, name+" cannot search an architecture: choose darts or enas, or use parameters"))
		}
		suggester := algo.configure(c)
		c.checkSettingNames(algo.lenient)
		return suggester
	}
	return nil
}

func (c *config) denyWarmStart() {
	if c.full && len(c.spec.WarmStartFrom) > 0 {
		c.Deny(field.Forbidden(c.path.Child("warmStartFrom"), "this algorithm cannot use earlier results: remove it, or choose a built-in one such as tpe"))
	}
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
