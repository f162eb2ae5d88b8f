package validate

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/fielderrors"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// maxExperimentName is Katib's limit. It leaves room for the suffixes of trials, their pods and their Services.
const maxExperimentName = 40

// ExperimentOptions say who will run an experiment, and give the information about it that is not in the object.
type ExperimentOptions struct {
	// Full is set if Usher will run it. Otherwise it is validated as one that Katib will run.
	Full bool
	// TrialKinds are the kinds that Usher may run as trials. They apply only if Full is set.
	TrialKinds []schema.GroupKind
	// DBManager is set if Usher serves Katib's DB manager, and Algorithms maps the algorithms that it runs as suggestion services
	// to their images. They apply only if Full is set.
	DBManager  bool
	Algorithms map[string]string
	// ConfigMapTemplate is the text that spec.trialTemplate.configMap points to. If it is nil, that text is not checked.
	// No message quotes it.
	ConfigMapTemplate *string
	// SparkDefaults fill the gaps in a trial that is a SparkApplication. They may be nil.
	SparkDefaults *spark.SparkApplicationSpec
}

// Experiment returns all the errors and warnings of an experiment that has its defaults. old is nil on create.
func Experiment(exp, old *katib.Experiment, opts ExperimentOptions) (field.ErrorList, []string) {
	v := &katibValidator{ExperimentOptions: opts, isNew: old == nil}
	spec := field.NewPath("spec")
	if old == nil {
		v.ownName(exp.ObjectMeta, maxExperimentName, "trials and their pods are named after it")
	} else {
		v.update(exp, old, spec)
	}
	v.counts(&exp.Spec, spec)
	v.controls(exp, spec)
	v.objective(exp.Spec.Objective, spec.Child("objective"))
	v.search(&exp.Spec, spec)
	v.earlyStopping(exp.Spec.EarlyStopping, spec.Child("earlyStopping"))
	v.resumePolicy(exp.Spec.ResumePolicy, spec.Child("resumePolicy"))
	v.template(exp, spec.Child("trialTemplate"))
	v.collector(exp.Spec.MetricsCollectorSpec, spec.Child("metricsCollectorSpec"))
	v.metricsAreFindable(&exp.Spec, spec.Child("objective"))
	return v.Errors, v.Warnings
}

// katibValidator validates an Experiment, a Trial or a Suggestion.
type katibValidator struct {
	ExperimentOptions
	validator
	isNew bool
	// suggester is the experiment's algorithm, if that is valid and built in.
	suggester search.Suggester
}

func (v *katibValidator) counts(spec *katib.ExperimentSpec, path *field.Path) {
	budget := spec.MaxTrialCount
	if budget != nil && *budget < 1 {
		v.Deny(field.Invalid(path.Child("maxTrialCount"), *budget, "must be 1 or more, or left out for no budget"))
		budget = nil
	}
	within := func(name string, count *int32, minimum int32) {
		switch {
		case count == nil:
		case *count < minimum:
			v.Deny(field.Invalid(path.Child(name), *count, fmt.Sprintf("must be %d or more", minimum)))
		case budget != nil && *count > *budget:
			v.Deny(field.Invalid(path.Child(name), *count, fmt.Sprintf("must not exceed maxTrialCount (%d): lower it, or raise that", *budget)))
		}
	}
	within("parallelTrialCount", spec.ParallelTrialCount, 1)
	mayGrow := v.Full && (spec.ResumePolicy == katib.LongRunning || spec.ResumePolicy == katib.FromVolume)
	if limit := spec.MaxFailedTrialCount; mayGrow && limit != nil && budget != nil && *limit > *budget {
		v.Warn(path.Child("maxFailedTrialCount"), "exceeds maxTrialCount (%d), so it has no effect until that is raised", *budget)
	} else {
		within("maxFailedTrialCount", limit, 0)
	}
	capped := func(name string, count *int32, maximum int32) {
		if v.Full && count != nil && *count > maximum {
			v.Deny(field.Invalid(path.Child(name), *count, fmt.Sprintf("must be at most %d, the most that Usher runs for one experiment", maximum)))
		}
	}
	capped("maxTrialCount", budget, trialspec.MaxTrials)
	capped("parallelTrialCount", spec.ParallelTrialCount, trialspec.MaxParallelTrials)
}

// maxWarmStartSources bounds the experiments whose trials one reconcile reads.
const maxWarmStartSources = 16

// controls checks the fields that only Usher has.
func (v *katibValidator) controls(exp *katib.Experiment, path *field.Path) {
	spec, sources := &exp.Spec, path.Child("warmStartFrom")
	usherOnly := func(isSet bool, at *field.Path) {
		if isSet && !v.Full {
			v.Warn(at, "Katib's controller ignores this field: remove it, or let Usher run the experiment with --experiments=full")
		}
	}
	deadline := func(seconds *int64, parent *field.Path) {
		atLeast(&v.validator, seconds, 1, parent.Child("activeDeadlineSeconds"))
		usherOnly(seconds != nil, parent.Child("activeDeadlineSeconds"))
	}
	if deadline(spec.ActiveDeadlineSeconds, path); spec.TrialTemplate != nil {
		deadline(spec.TrialTemplate.ActiveDeadlineSeconds, trialTemplatePath)
	}
	usherOnly(spec.Suspend, path.Child("suspend"))
	usherOnly(len(spec.WarmStartFrom) > 0, sources)
	if len(spec.WarmStartFrom) > maxWarmStartSources {
		v.Deny(field.TooMany(sources, len(spec.WarmStartFrom), maxWarmStartSources))
		return
	}
	for i, name := range spec.WarmStartFrom {
		if len(validation.IsDNS1123Subdomain(name)) > 0 || name == exp.Name {
			v.Deny(field.Invalid(sources.Index(i), name, "must be the name of another Experiment in this namespace"))
		} else if slices.Contains(spec.WarmStartFrom[:i], name) {
			v.Deny(field.Invalid(sources.Index(i), name, "is listed more than once: remove the repeats"))
		}
	}
}

func (v *katibValidator) search(spec *katib.ExperimentSpec, path *field.Path) {
	switch {
	case spec.NasConfig == nil && len(spec.Parameters) == 0:
		v.Deny(field.Required(path.Child("parameters"), "list at least one parameter to search over"))
	case spec.NasConfig != nil && len(spec.Parameters) > 0:
		v.Deny(field.Forbidden(path.Child("nasConfig"), "cannot be combined with parameters: remove one of the two"))
	}
	var found fielderrors.List
	if v.Full && search.Images(v.Algorithms).For(spec) != "" {
		_, found.Errors, found.Warnings = search.ParseForService(spec, path)
	} else {
		v.suggester, found.Errors, found.Warnings = search.Parse(spec, path, v.Full)
	}
	v.Add(found)
}

func (v *katibValidator) earlyStopping(spec *katib.EarlyStoppingSpec, path *field.Path) {
	if !v.Full && spec != nil && spec.AlgorithmName != "" && spec.AlgorithmName != earlystop.MedianStopName {
		v.Warn(path.Child("algorithmName"), "%q is not one of Katib's own algorithms: it runs only if katib-config lists it", spec.AlgorithmName)
		return
	}
	_, errs := earlystop.Parse(spec, path)
	v.Deny(errs...)
}

func (v *katibValidator) resumePolicy(policy katib.ResumePolicyType, path *field.Path) {
	oneOf(&v.validator, policy, path, katib.NeverResume, katib.LongRunning, katib.FromVolume)
}

func (v *katibValidator) update(exp, old *katib.Experiment, path *field.Path) {
	before, after := &old.Spec, &exp.Spec
	immutable := func(name string, before, after any) {
		if !equality.Semantic.DeepEqual(before, after) {
			v.Deny(field.Forbidden(path.Child(name),
				"cannot change, as only the three counts, activeDeadlineSeconds, suspend and resumePolicy can: create another Experiment"))
		}
	}
	immutable("parameters", before.Parameters, after.Parameters)
	immutable("objective", before.Objective, after.Objective)
	immutable("algorithm", before.Algorithm, after.Algorithm)
	immutable("earlyStopping", before.EarlyStopping, after.EarlyStopping)
	immutable("trialTemplate", withoutDigest(before.TrialTemplate), withoutDigest(after.TrialTemplate))
	immutable("metricsCollectorSpec", before.MetricsCollectorSpec, after.MetricsCollectorSpec)
	immutable("nasConfig", before.NasConfig, after.NasConfig)
	if old.Status.WarmStart != nil || old.Status.Trials > 0 {
		immutable("warmStartFrom", before.WarmStartFrom, after.WarmStartFrom)
	}
	if !v.Full && before.ResumePolicy != after.ResumePolicy {
		v.Deny(field.Forbidden(path.Child("resumePolicy"), "cannot change while Katib's controller runs the experiment: create another Experiment"))
	}
	resumable := (&katib.Experiment{Spec: *after, Status: old.Status}).IsResumable()

	budgetChanged := !equality.Semantic.DeepEqual(before.MaxTrialCount, after.MaxTrialCount)
	countsChanged := budgetChanged || !equality.Semantic.DeepEqual(
		[]*int32{before.ParallelTrialCount, before.MaxFailedTrialCount}, []*int32{after.ParallelTrialCount, after.MaxFailedTrialCount})
	switch {
	case countsChanged && old.IsCompleted() && !resumable:
		v.Deny(field.Forbidden(path, "the experiment has ended, and only one that succeeded by using up maxTrialCount can continue, "+
			"under resumePolicy LongRunning or FromVolume: set that policy too, or create another Experiment"))
	case budgetChanged && after.MaxTrialCount != nil && *after.MaxTrialCount <= old.Status.Trials:
		v.Deny(field.Invalid(path.Child("maxTrialCount"), *after.MaxTrialCount,
			fmt.Sprintf("must exceed the %d trials that have been started", old.Status.Trials)))
	}
}

func withoutDigest(template *katib.TrialTemplate) *katib.TrialTemplate {
	template = template.DeepCopy()
	if template != nil && template.ConfigMap != nil {
		template.ConfigMap.Digest = ""
	}
	return template
}
