package validate

import (
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/fielderrors"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func (v *katibValidator) template(exp *katib.Experiment, path *field.Path) {
	spec := exp.Spec.TrialTemplate
	if spec == nil {
		v.Deny(field.Required(path, "describe the job that each trial runs"))
		return
	}
	v.primary(spec.PrimaryContainerName, spec.PrimaryPodLabels, path)
	v.conditions(spec.SuccessCondition, spec.FailureCondition, path)
	v.Deny(trialspec.CheckDeclarations(exp)...)
	switch {
	case spec.TrialSpec != nil:
		if spec.ConfigMap != nil {
			v.Deny(field.Forbidden(path.Child("configMap"), "cannot be combined with trialSpec: remove one of the two"))
		}
		v.manifest(exp, "")
	case spec.ConfigMap == nil:
		v.Deny(field.Required(path.Child("trialSpec"), "give the job's manifest, or point to one with configMap"))
	default:
		v.Deny(trialspec.CheckSource(spec.ConfigMap)...)
		if v.ConfigMapTemplate != nil {
			v.manifest(exp, *v.ConfigMapTemplate)
			v.Errors = trialspec.Redact(spec, v.Errors)
		}
	}
}

func (v *katibValidator) primary(container string, podLabels map[string]string, path *field.Path) {
	switch at := path.Child("primaryContainerName"); {
	case container == "":
		v.Deny(field.Required(at, "name the container that prints the metrics"))
	case len(validation.IsDNS1123Label(container)) > 0:
		v.Deny(field.Invalid(at, container, "must be the name of a container: at most 63 of a-z, 0-9 and -"))
	}
	v.labels(podLabels, path.Child("primaryPodLabels"))
}

func (v *katibValidator) conditions(success, failure string, path *field.Path) {
	check := func(condition string, at *field.Path, jobCondition string) {
		example := "for a Job it is " + katib.HasCondition(jobCondition)
		if strings.TrimSpace(condition) == "" {
			v.Deny(field.Required(at, "there is a default only for a known kind given in trialSpec; "+example))
		} else if err := trialspec.CheckConditionSyntax(condition); err != nil {
			v.Deny(field.Invalid(at, condition, err.Error()+"; "+example))
		} else if err := trialspec.CheckConditionCost(condition); err != nil && v.Full {
			v.Deny(field.Invalid(at, condition, err.Error()))
		}
	}
	check(success, path.Child("successCondition"), "Complete")
	check(failure, path.Child("failureCondition"), "Failed")
	if success != "" && success == failure {
		v.Deny(field.Invalid(path.Child("failureCondition"), failure, "is the same as successCondition, so no trial could succeed: change one"))
	}
}

// manifest checks the template itself, and then the jobs that it gives.
func (v *katibValidator) manifest(exp *katib.Experiment, text string) {
	template, errs := trialspec.Parse(exp, text)
	v.Deny(errs...)
	if template == nil {
		return
	}
	kind := template.GroupVersionKind()
	v.trialKind(kind, template.Path)
	if command := template.ShellCommand; command != nil && v.Full {
		v.Warn(command, "its words need a shell, so they are joined and run by sh -c, as Katib does: "+
			`give each argument a word of its own, or annotate the job with %s: "false" to run them as written`, trialspec.AnnotationShell)
	}
	for _, path := range template.Lookalikes {
		v.Warn(path, "contains text that looks like a placeholder and will not be filled: declare it in trialParameters, and write ${trialParameters.NAME}")
	}
	// Katib substitutes text. In JSON the result is still a string, and Katib's own check of a Job fills in a word.
	if typed := template.TypedField(); typed != nil && !v.Full && (exp.Spec.TrialTemplate.TrialSpec != nil || kind.GroupKind() == trialspec.JobKind) {
		v.Deny(field.Forbidden(typed, "is not a string, so Katib cannot fill it: write a constant, or let Usher run the experiment with --experiments=full"))
	}
	if v.Full && v.isNew {
		v.splitValues(exp.Spec.Parameters, template)
	}
	valuesFit := v.listedValues(exp.Spec.Parameters, template)
	v.jobs(exp, template, valuesFit && len(errs) == 0)
}

// trialVersions are the only versions that there are of the kinds whose types we know.
var trialVersions = map[schema.GroupKind]string{trialspec.JobKind: "v1", trialspec.SparkKind: "v1beta2"}

func (v *katibValidator) trialKind(kind schema.GroupVersionKind, path *field.Path) {
	allowed := trialspec.Kinds(v.TrialKinds)
	switch version, known := trialVersions[kind.GroupKind()]; {
	case known && kind.Version != version:
		v.Deny(field.Invalid(path.Child("apiVersion"), kind.GroupVersion().String(), "must be "+kind.Group+"/"+version))
	case kind.Kind == trialspec.JobKind.Kind && kind.Group == "":
		v.Deny(field.Invalid(path.Child("apiVersion"), kind.Version, "must be batch/v1"))
	case v.Full && !allowed.Allows(kind.GroupKind()):
		v.Deny(field.Invalid(path.Child("kind"), kind.GroupKind().String(),
			"is not a kind that trials may run: use one of "+allowed.String()+", or have it added to Usher's --trial-kinds"))
	}
}

// splitValues warns about the first value of each list that does not become exactly one argument.
func (v *katibValidator) splitValues(parameters []katib.ParameterSpec, template *trialspec.Template) {
	splits := template.SplitsValue()
	for i, parameter := range parameters {
		values := parameter.FeasibleSpace.List
		if j := slices.IndexFunc(values, func(value string) bool { return splits(parameter.Name, value) }); j >= 0 {
			v.Warn(field.NewPath("spec", "parameters").Index(i).Child("feasibleSpace", "list").Index(j),
				`%.60q is split into arguments at its blanks, and an empty value gives none, as in Katib: to keep each value whole, annotate the job with %s: "false"`,
				values[j], trialspec.AnnotationShell)
		}
	}
}

// listedValues tries every value of every list in the places that it fills, and reports whether all fit.
func (v *katibValidator) listedValues(parameters []katib.ParameterSpec, template *trialspec.Template) bool {
	checks, found := template.ValueChecks(), 0
	for i, parameter := range parameters {
		check := checks[parameter.Name]
		if check == nil {
			continue
		}
		for j, value := range parameter.FeasibleSpace.List {
			err := check(value)
			if err == nil {
				continue
			}
			at := field.NewPath("spec", "parameters").Index(i).Child("feasibleSpace", "list").Index(j)
			// Under Katib some templates rely on the shell to split a value into words.
			if !v.Full && errors.Is(err, trialspec.ErrShellValue) {
				v.Warn(at, "%q: %v", value, err)
			} else {
				v.Deny(field.Invalid(at, value, err.Error()))
			}
			if found++; found >= fielderrors.Max {
				break
			}
		}
	}
	return found == 0
}
