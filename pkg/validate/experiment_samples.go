package validate

import (
	"cmp"
	"math"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/fielderrors"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const (
	// maxSampleJobs bounds the jobs that are built to check one template.
	maxSampleJobs = 16
	// sampledBytes is about how large those jobs may be together. A large template gets fewer.
	sampledBytes = 1 << 20
	// parameterBytes is the cost of computing one parameter's value, counted in bytes of template.
	parameterBytes = 256
)

// jobs builds the jobs of a few points of the space, and reports the first finding about each field.
// If the values are invalid, the fields that they fill are skipped, because findings there would only repeat earlier errors.
func (v *katibValidator) jobs(exp *katib.Experiment, template *trialspec.Template, valuesAreValid bool) {
	points, complete := samplePoints(exp, sampleCount(exp, template))
	if only := search.OnlyPoint(v.suggester); only != nil {
		points, complete = [][]katib.ParameterAssignment{only}, true
	}
	denied, warned := sets.New[string](), sets.New[string]()
	if !valuesAreValid || !complete {
		denied, warned = template.FilledFields(), template.FilledFields()
	}
	// Spark names Services after the trial, so the length counts. A bad name has been denied already.
	name := cmp.Or(exp.Name, exp.GenerateName+"xxxxx")
	if len(name) > maxExperimentName || len(validation.IsDNS1035Label(name)) > 0 {
		name = "experiment"
	}
	for _, point := range points {
		job, errs := template.Fill(name+"-xxxxxxxx", point)
		sample := &katibValidator{ExperimentOptions: v.ExperimentOptions}
		sample.Deny(errs...)
		if job != nil {
			sample.job(job, exp.Spec.TrialTemplate, template.Path)
			sample.additions(&exp.Spec, job, template, search.CheckpointDir(v.suggester))
		}
		for _, err := range sample.Errors {
			if !denied.Has(err.Field) && len(v.Errors) < fielderrors.Max {
				denied.Insert(err.Field)
				v.Deny(err)
			}
		}
		for _, warning := range sample.Warnings {
			if about, _, _ := strings.Cut(warning, ": "); !warned.Has(about) {
				warned.Insert(about)
				v.Warnings = append(v.Warnings, warning)
			}
		}
		if len(v.Errors) >= fielderrors.Max {
			return
		}
	}
}

// sampleCount is at least 2, for the ends of the ranges.
func sampleCount(exp *katib.Experiment, template *trialspec.Template) int {
	each := template.Size + parameterBytes*max(len(exp.Spec.Parameters), len(exp.Spec.TrialTemplate.TrialParameters))
	return min(max(sampledBytes/each, 2), maxSampleJobs)
}

// samplePoints returns up to limit points that hold the ends of each range and the first values of each list.
// complete is false if some placeholder has no valid parameter and gets a dummy value.
func samplePoints(exp *katib.Experiment, limit int) (points [][]katib.ParameterAssignment, complete bool) {
	var parameters space.Space
	known, count := sets.New[string](), 3
	for _, spec := range exp.Spec.Parameters {
		if parsed, _ := space.Parse([]katib.ParameterSpec{spec}, nil, false); parsed != nil {
			parameters = append(parameters, parsed...)
			known.Insert(spec.Name)
			count = max(count, len(spec.FeasibleSpace.List))
		}
	}
	var dummies []katib.ParameterAssignment
	for _, declared := range exp.Spec.TrialTemplate.TrialParameters {
		if !known.Has(declared.Reference) && !trialspec.IsJobReference(declared.Reference) {
			dummies = append(dummies, katib.ParameterAssignment{Name: declared.Reference, Value: "1"})
		}
	}
	for i := range min(count, limit) {
		point := make(space.Point, len(parameters))
		for j := range parameters {
			point[j] = sampleCoordinate(&parameters[j], i)
		}
		points = append(points, append(parameters.Assignments(point), dummies...))
	}
	return points, len(dummies) == 0
}

// sampleCoordinate gives the first value, then the last, then those that follow the first.
func sampleCoordinate(p *space.Param, i int) float64 {
	switch {
	case i < 2:
		return p.At(float64(i))
	case p.Continuous():
		return p.At(1 / math.Pi) // A round number could be mistaken for an integer.
	}
	return min(float64(i-1), p.Size()-1)
}
