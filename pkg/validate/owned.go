package validate

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/collector"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Trial returns all the errors and warnings of a trial. Its job is left to the job's own admission.
func Trial(trial *katib.Trial, opts ExperimentOptions) (field.ErrorList, []string) {
	v := &katibValidator{ExperimentOptions: opts}
	spec, path := &trial.Spec, field.NewPath("spec")
	v.objective(spec.Objective, path.Child("objective"))
	v.primary(spec.PrimaryContainerName, spec.PrimaryPodLabels, path)
	v.conditions(spec.SuccessCondition, spec.FailureCondition, path)
	v.Add(collector.Validate(&spec.MetricsCollector, path.Child("metricsCollector"), v.Full))

	job, at := spec.RunSpec, path.Child("runSpec")
	if job == nil || job.GetAPIVersion() == "" || job.GetKind() == "" {
		v.Deny(field.Required(at, "give the job's manifest, with an apiVersion and a kind"))
		return v.Errors, v.Warnings
	}
	v.trialKind(job.GroupVersionKind(), at)
	if namespace := job.GetNamespace(); namespace != "" && trial.Namespace != "" && namespace != trial.Namespace {
		v.Deny(field.Invalid(at.Child("metadata", "namespace"), namespace, "must be the Trial's own namespace"))
	}
	return v.Errors, v.Warnings
}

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
