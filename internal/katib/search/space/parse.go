package space

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Limits of a space that Usher searches.
const (
	MaxParameters = 100
	MaxListLength = 10000
	MaxValueBytes = 4096

	maxInt    = 1e15  // a float64 holds every whole number up to here, and every difference of two
	maxDouble = 1e300 // leaves room for a range's width
	maxSteps  = 1e12  // from zero to a double's bound; a finer step is lost in rounding
)

var (
	parameterTypes = []v1beta1.ParameterType{
		v1beta1.ParameterTypeInt, v1beta1.ParameterTypeDouble, v1beta1.ParameterTypeDiscrete, v1beta1.ParameterTypeCategorical,
	}
	distributions = []v1beta1.Distribution{
		v1beta1.DistributionUniform, v1beta1.DistributionLogUniform, v1beta1.DistributionNormal, v1beta1.DistributionLogNormal,
	}
)

// Parse reads the parameters at path and returns their space, every error and every warning.
// The limits apply only if full is set, which says that Usher itself will search the space.
// The space is nil if there is an error or a limit is exceeded.
func Parse(specs []v1beta1.ParameterSpec, path *field.Path, full bool) (Space, fielderrors.List) {
	if full && len(specs) > MaxParameters {
		return nil, fielderrors.List{Errors: field.ErrorList{field.TooMany(path, len(specs), MaxParameters)}}
	}
	var p parser
	space := make(Space, len(specs))
	names := make(map[string]bool, len(specs))
	for i, spec := range specs {
		switch name := path.Index(i).Child("name"); {
		case spec.Name == "":
			p.Deny(field.Required(name, "name the parameter, so that a trialParameter can refer to it"))
		case names[spec.Name]:
			duplicate := field.Duplicate(name, spec.Name)
			duplicate.Detail = "give each parameter a name of its own"
			p.Deny(duplicate)
		}
		names[spec.Name] = true
		space[i] = p.parameter(spec, path.Index(i))
	}
	if p.errorCount() > 0 {
		space = nil
	}
	if full {
		p.Deny(p.overLimits...)
	}
	return space, p.List
}

// ParseNumber reads a finite number in decimal notation.
func ParseNumber(text string) (float64, bool) {
	number, ok := decode.Float(strings.TrimSpace(text))
	return number, ok && !strings.ContainsAny(text, "xX")
}

type parser struct {
	fielderrors.List

	// overLimits are errors only if Usher runs the search.
	overLimits field.ErrorList
}

func (p *parser) limit(err *field.Error) { p.overLimits = append(p.overLimits, err) }
func (p *parser) errorCount() int        { return len(p.Errors) + len(p.overLimits) }

func (p *parser) parameter(spec v1beta1.ParameterSpec, path *field.Path) Param {
	feasible := path.Child("feasibleSpace")
	if d := spec.FeasibleSpace.Distribution; d != "" && !slices.Contains(distributions, d) {
		p.Deny(field.NotSupported(feasible.Child("distribution"), d, distributions))
	}
	switch spec.ParameterType {
	case v1beta1.ParameterTypeInt, v1beta1.ParameterTypeDouble:
		return p.numbers(spec, feasible)
	case v1beta1.ParameterTypeDiscrete, v1beta1.ParameterTypeCategorical:
		return p.list(spec, feasible)
	}
	p.Deny(field.NotSupported(path.Child("parameterType"), spec.ParameterType, parameterTypes))
	return Param{}
}

func (p *parser) numbers(spec v1beta1.ParameterSpec, path *field.Path) Param {
	fs, whole := spec.FeasibleSpace, spec.ParameterType == v1beta1.ParameterTypeInt
	if len(fs.List) > 0 {
		p.Deny(field.Forbidden(path.Child("list"), fmt.Sprintf("type %s takes min and max: remove list, or use the type discrete", spec.ParameterType)))
	}
	before := p.errorCount()
	low, high := p.bound(fs.Min, whole, path.Child("min")), p.bound(fs.Max, whole, path.Child("max"))
	bounded := p.errorCount() == before
	step := p.step(fs.Step, whole, path.Child("step"))
	if !bounded {
		return Param{}
	}
	if low > high {
		p.Deny(field.Invalid(path.Child("min"), fs.Min, fmt.Sprintf("must not exceed max (%s): swap them", fs.Max)))
	} else if whole {
		low, high = p.roundInward(low, high, path)
	}
	log := fs.Distribution == v1beta1.DistributionLogUniform || fs.Distribution == v1beta1.DistributionLogNormal
	if log && low <= 0 {
		p.Deny(field.Invalid(path.Child("min"), fs.Min, fmt.Sprintf("must be above 0 for the distribution %s: raise it, or use uniform", fs.Distribution)))
	}
	if !whole && step > 0 && low < high && max(-low, high)/step > maxSteps {
		p.limit(field.Invalid(path.Child("step"), fs.Step, fmt.Sprintf("must be at least %g of the larger bound: raise it or remove it", 1/maxSteps)))
	}
	if p.errorCount() > before {
		return Param{}
	}
	param := newRange(spec.Name, low, high, step, log, fs.Distribution == v1beta1.DistributionNormal || fs.Distribution == v1beta1.DistributionLogNormal)
	if low < high && param.size == 1 {
		p.Warn(path.Child("step"), "%s is wider than the range, so every trial gets %s: lower it", fs.Step, formatNumber(low))
	}
	return param
}

func (p *parser) bound(text string, whole bool, path *field.Path) float64 {
	limit := maxDouble
	if whole {
		limit = maxInt
	}
	f, ok := ParseNumber(text)
	switch {
	case text == "":
		p.Deny(field.Required(path, "an int or a double needs both min and max"))
	case !ok:
		p.Deny(field.Invalid(path, text, `must be a finite number, such as "8", "0.01" or "1e-4"`))
	case math.Abs(f) > limit:
		p.limit(field.Invalid(path, text, fmt.Sprintf("must be between %g and %g", -limit, limit)))
	}
	return f
}

// step returns 0 for a double without one.
func (p *parser) step(text string, whole bool, path *field.Path) float64 {
	f, ok := ParseNumber(text)
	switch {
	case text == "" && whole:
		return 1
	case text == "":
		return 0
	case !ok || f <= 0:
		p.Deny(field.Invalid(path, text, "must be a number above 0, or left out"))
	case whole && f != math.Trunc(f):
		p.Deny(field.Invalid(path, text, "must be a whole number for an int: round it, or use the type double"))
	case f > maxDouble:
		p.limit(field.Invalid(path, text, fmt.Sprintf("must not exceed %g", maxDouble)))
	}
	return f
}

func (p *parser) roundInward(low, high float64, path *field.Path) (first, last float64) {
	first, last = math.Ceil(low), math.Floor(high)
	if first > last {
		p.Deny(field.Invalid(path, formatNumber(low)+" to "+formatNumber(high), "contains no whole number: widen it, or use the type double"))
		return first, last
	}
	const rounded = "%s is not a whole number, so %s is used: write that, or use the type double"
	if first != low {
		p.Warn(path.Child("min"), rounded, formatNumber(low), formatNumber(first))
	}
	if last != high {
		p.Warn(path.Child("max"), rounded, formatNumber(high), formatNumber(last))
	}
	return first, last
}

func (p *parser) list(spec v1beta1.ParameterSpec, path *field.Path) Param {
	fs := spec.FeasibleSpace
	for _, f := range []struct{ name, value string }{{"min", fs.Min}, {"max", fs.Max}, {"step", fs.Step}} {
		if f.value != "" {
			p.Deny(field.Invalid(path.Child(f.name), f.value, fmt.Sprintf("type %s takes only a list: remove %s, or use the type int or double", spec.ParameterType, f.name)))
		}
	}
	if d := fs.Distribution; d != v1beta1.DistributionUniform && slices.Contains(distributions, d) {
		p.Warn(path.Child("distribution"), "%s has no effect on a list: remove it", d)
	}
	path = path.Child("list")
	switch n := len(fs.List); {
	case n == 0:
		p.Deny(field.Required(path, "list at least one value"))
	case n > MaxListLength:
		p.limit(field.TooMany(path, n, MaxListLength))
		return Param{}
	}

	values := make([]string, 0, len(fs.List))
	numbers := make(map[string]float64, len(fs.List))
	ordered, repeated := spec.ParameterType == v1beta1.ParameterTypeDiscrete, false
	for i, v := range fs.List {
		if len(v) > MaxValueBytes {
			p.limit(field.TooLong(path.Index(i), v, MaxValueBytes))
			return Param{}
		}
		if _, again := numbers[v]; again {
			if !repeated {
				p.Warn(path.Index(i), "%q is listed more than once and counts once: remove the repeats", v)
			}
			repeated = true
			continue
		}
		f, ok := ParseNumber(v)
		values, numbers[v], ordered = append(values, v), f, ordered && ok
	}
	if ordered {
		slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
	}
	return List(spec.Name, values, ordered)
}

// WideRanges warns about each double at path that spans several powers of ten and has no distribution.
func WideRanges(specs []v1beta1.ParameterSpec, path *field.Path) []string {
	var found fielderrors.List
	for i, spec := range specs[:min(len(specs), MaxParameters)] {
		fs := spec.FeasibleSpace
		low, _ := ParseNumber(fs.Min)
		high, _ := ParseNumber(fs.Max)
		if spec.ParameterType == v1beta1.ParameterTypeDouble && fs.Distribution == "" && fs.Step == "" && low > 0 && high/low >= 100 {
			found.Warn(path.Index(i).Child("feasibleSpace", "distribution"), "is not set, so about nine trials in ten get a value above %g, although min is %g: "+
				"set logUniform to search each power of ten alike, as Katib's bayesianoptimization does, or else uniform", high/10, low)
		}
	}
	return found.Warnings
}
