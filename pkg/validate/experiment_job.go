package validate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/shape"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var trialTemplatePath = field.NewPath("spec", "trialTemplate")

// job checks one trial's job, which is at path, for what its creation or its controller would fail on.
func (v *katibValidator) job(job *unstructured.Unstructured, template *katib.TrialTemplate, path *field.Path) {
	kind := job.GroupVersionKind().GroupKind()
	unknown, mistyped := trialspec.Conform(job, path)
	v.Deny(mistyped...)
	for _, err := range unknown {
		// Katib denies these in a Job alone. The pod templates inside other kinds may be newer than our types.
		if kind == trialspec.JobKind || v.Full && kind == trialspec.SparkKind && !strings.Contains(err.Field, ".template.") {
			v.Deny(err)
		} else {
			v.Warnings = append(v.Warnings, err.Field+": "+err.Detail)
		}
	}
	switch kind {
	case trialspec.JobKind:
		if typed, ok := decodeTrialPart[batchv1.Job](job.Object); ok {
			v.metadata(typed.Labels, typed.Annotations, path.Child("metadata"))
			v.batchJob(&typed.Spec, template, path.Child("spec"))
		}
	case trialspec.SparkKind:
		v.sparkTrial(job, template, path)
	default:
		v.metadata(job.GetLabels(), job.GetAnnotations(), path.Child("metadata"))
		v.otherJob(job, template, path)
	}
}

// decodeTrialPart reports no error, because Conform has already reported whatever does not decode.
func decodeTrialPart[T any](object map[string]any) (*T, bool) {
	if len(shape.CheckQuantitiesIn(object, reflect.TypeFor[T](), nil)) > 0 {
		return nil, false
	}
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(object, typed) == nil
}

func (v *katibValidator) batchJob(job *batchv1.JobSpec, template *katib.TrialTemplate, path *field.Path) {
	pod, podPath := &job.Template, path.Child("template")
	v.trialPod(pod, podPath)
	v.primaryContainerExists(template, pod.Spec.Containers, true)
	switch policy, at := pod.Spec.RestartPolicy, podPath.Child("spec", "restartPolicy"); {
	case policy == "":
		v.Deny(field.Required(at, "a Job needs Never or OnFailure"))
	case policy != corev1.RestartPolicyNever && policy != corev1.RestartPolicyOnFailure:
		v.Deny(field.Invalid(at, policy, "a Job needs Never or OnFailure"))
	case policy != corev1.RestartPolicyNever && job.PodFailurePolicy != nil:
		v.Deny(field.Invalid(at, policy, "must be Never in a Job that has a podFailurePolicy"))
	}
	v.jobCounts(job, path)
	if job.Selector != nil && (job.ManualSelector == nil || !*job.ManualSelector) {
		v.Deny(field.Forbidden(path.Child("selector"), "is generated for each Job: remove it"))
	}
	if ttl := job.TTLSecondsAfterFinished; ttl != nil && *ttl >= 0 && *ttl < 60 {
		v.Warn(path.Child("ttlSecondsAfterFinished"), "may delete a job before its result is read: remove it, as a trial deletes its own job")
	}
	v.primaryLabelsMatch(template.PrimaryPodLabels, pod.Labels)
	v.conditionFitsJob(template.SuccessCondition, "successCondition", batchv1.JobComplete)
	v.conditionFitsJob(template.FailureCondition, "failureCondition", batchv1.JobFailed)
}

func (v *katibValidator) jobCounts(job *batchv1.JobSpec, path *field.Path) {
	atLeast(&v.validator, job.Parallelism, 0, path.Child("parallelism"))
	atLeast(&v.validator, job.Completions, 0, path.Child("completions"))
	atLeast(&v.validator, job.BackoffLimit, 0, path.Child("backoffLimit"))
	atLeast(&v.validator, job.TTLSecondsAfterFinished, 0, path.Child("ttlSecondsAfterFinished"))
	atLeast(&v.validator, job.ActiveDeadlineSeconds, 0, path.Child("activeDeadlineSeconds"))
	if job.Parallelism != nil && *job.Parallelism == 0 {
		v.Warn(path.Child("parallelism"), "is 0, so no pod starts until something raises it")
	}
	modes := []batchv1.CompletionMode{batchv1.NonIndexedCompletion, batchv1.IndexedCompletion}
	switch mode := job.CompletionMode; {
	case mode == nil:
	case !slices.Contains(modes, *mode):
		v.Deny(field.NotSupported(path.Child("completionMode"), *mode, modes))
	case *mode == batchv1.IndexedCompletion && job.Completions == nil && job.Parallelism != nil:
		v.Deny(field.Required(path.Child("completions"), "an Indexed Job needs it"))
	}
}

// otherJob checks the pod templates of a kind whose type we do not know.
func (v *katibValidator) otherJob(job *unstructured.Unstructured, template *katib.TrialTemplate, path *field.Path) {
	// The training operator makes pods from the templates without changing them. Other controllers may add to them.
	if job.GroupVersionKind().Group != katib.GroupVersion.Group {
		return
	}
	var containers []corev1.Container
	for _, found := range trialspec.PodTemplates(job, path) {
		if pod, ok := decodeTrialPart[corev1.PodTemplateSpec](found.Object); ok {
			v.trialPod(pod, found.Path)
			containers = append(containers, pod.Spec.Containers...)
		}
	}
	v.primaryContainerExists(template, containers, false)
}

// primaryContainerExists denies only in a Job. The controller of another kind may add containers.
func (v *katibValidator) primaryContainerExists(template *katib.TrialTemplate, containers []corev1.Container, isJob bool) {
	var names []string
	for _, container := range containers {
		names = append(names, container.Name)
	}
	name, path, known := template.PrimaryContainerName, trialTemplatePath.Child("primaryContainerName"), ""
	if template.TrialSpec != nil {
		known = ": " + strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	}
	switch {
	case name == "" || len(names) == 0 || slices.Contains(names, name):
	case isJob:
		v.Deny(field.Invalid(path, name, "must name one of the template's containers"+known))
	default:
		v.Warn(path, "no metrics will be read from %q unless something adds that container, so name one of the template's%s", name, known)
	}
}

// primaryLabelsMatch only warns, as the Experiment's own labels and other webhooks add to a pod's.
func (v *katibValidator) primaryLabelsMatch(wanted, have map[string]string) {
	for key, value := range wanted {
		if added := strings.HasPrefix(key, "batch.kubernetes.io/") || strings.HasPrefix(key, "katib.kubeflow.org/"); !added && have[key] != value {
			v.Warn(trialTemplatePath.Child("primaryPodLabels"), "do not match the labels of the Job's pod template, so no metrics may be read: remove them")
			return
		}
	}
}

// conditionFitsJob tries a condition on a Job that has ended in the given way.
// It only warns: a condition may ask for more than this Job shows.
func (v *katibValidator) conditionFitsJob(condition, name string, ending batchv1.JobConditionType) {
	if condition == "" || trialspec.CheckConditionSyntax(condition) != nil || trialspec.CheckConditionCost(condition) != nil {
		return
	}
	counter := map[batchv1.JobConditionType]string{batchv1.JobComplete: "succeeded", batchv1.JobFailed: "failed"}[ending]
	ended := fmt.Appendf(nil, `{"status":{%q:1,"conditions":[{"type":%q,"status":"True"}]}}`, counter, ending)
	if _, holds := trialspec.ConditionHolds(ended, condition); !holds {
		v.Warn(trialTemplatePath.Child(name), "finds no object in a Job that is %s, so a trial may never end: the usual one is %s",
			ending, katib.HasCondition(string(ending)))
	}
}
