package validate

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Suggestion returns all the errors and warnings of a suggestion.
// The algorithm's settings depend on the search space, so they are checked with the Experiment.
func Suggestion(suggestion *katib.Suggestion, opts ExperimentOptions) (field.ErrorList, []string) {
	v := &katibValidator{ExperimentOptions: opts}
	spec, path := &suggestion.Spec, field.NewPath("spec")
	if spec.Algorithm == nil || spec.Algorithm.AlgorithmName == "" {
		v.Deny(field.Required(path.Child("algorithm", "algorithmName"), "name the Experiment's algorithm"))
	}
	atLeast(&v.validator, &spec.Requests, 0, path.Child("requests"))
	v.earlyStopping(spec.EarlyStopping, path.Child("earlyStopping"))
	v.resumePolicy(spec.ResumePolicy, path.Child("resumePolicy"))
	return v.Errors, v.Warnings
}
