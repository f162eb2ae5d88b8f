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
	"github.com/usher/usher/internal/kube/quantity"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var trialTemplatePath = field.NewPath("spec", "trialTemplate")

// job checks one trial's job, which is at path, for what its creation or its controller would fail on.
func (c *katibCheck) job(job *unstructured.Unstructured, template *katib.TrialTemplate, path *field.Path) {
	kind := job.GroupVersionKind().GroupKind()
	unknown, mistyped := trialspec.Conform(job, path)
	c.deny(mistyped...)
	for _, err := range unknown {
		// Katib denies these in a Job alone. The pod templates inside other kinds may be newer than our types.
		if kind == trialspec.JobKind || c.Full && kind == trialspec.SparkKind && !strings.Contains(err.Field, ".template.") {
			c.deny(err)
		} else {
			c.warnings = append(c.warnings, err.Field+": "+err.Detail)
		}
	}
	switch kind {
	case trialspec.JobKind:
		if typed, ok := decodeTrialPart[batchv1.Job](job.Object); ok {
			c.metadata(typed.Labels, typed.Annotations, path.Child("metadata"))
			c.batchJob(&typed.Spec, template, path.Child("spec"))
		}
	case trialspec.SparkKind:
		c.sparkTrial(job, template, path)
	default:
		c.metadata(job.GetLabels(), job.GetAnnotations(), path.Child("metadata"))
		c.otherJob(job, template, path)
	}
}

// decodeTrialPart fails in silence, as Conform has already reported whatever does not decode.
func decodeTrialPart[T any](object map[string]any) (*T, bool) {
	if len(quantity.Check(object, reflect.TypeFor[T](), nil)) > 0 {
		return nil, false
	}
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(object, typed) == nil
}

func (c *katibCheck) batchJob(job *batchv1.JobSpec, template *katib.TrialTemplate, path *field.Path) {
	pod, podPath := &job.Template, path.Child("template")
	c.trialPod(pod, podPath)
	c.primaryContainerExists(template, pod.Spec.Containers, true)
	switch policy, at := pod.Spec.RestartPolicy, podPath.Child("spec", "restartPolicy"); {
	case policy == "":
		c.deny(field.Required(at, "a Job needs Never or OnFailure"))
	case policy != corev1.RestartPolicyNever && policy != corev1.RestartPolicyOnFailure:
		c.deny(field.Invalid(at, policy, "a Job needs Never or OnFailure"))
	case policy != corev1.RestartPolicyNever && job.PodFailurePolicy != nil:
		c.deny(field.Invalid(at, policy, "must be Never in a Job that has a podFailurePolicy"))
	}
	c.jobCounts(job, path)
	if job.Selector != nil && (job.ManualSelector == nil || !*job.ManualSelector) {
		c.deny(field.Forbidden(path.Child("selector"), "is generated for each Job: remove it"))
	}
	if ttl := job.TTLSecondsAfterFinished; ttl != nil && *ttl >= 0 && *ttl < 60 {
		c.warn(path.Child("ttlSecondsAfterFinished"), "may delete a job before its result is read: remove it, as a trial deletes its own job")
	}
	c.primaryLabelsMatch(template.PrimaryPodLabels, pod.Labels)
	c.conditionFitsJob(template.SuccessCondition, "successCondition", batchv1.JobComplete)
	c.conditionFitsJob(template.FailureCondition, "failureCondition", batchv1.JobFailed)
}

func (c *katibCheck) jobCounts(job *batchv1.JobSpec, path *field.Path) {
	atLeast(&c.findings, job.Parallelism, 0, path.Child("parallelism"))
	atLeast(&c.findings, job.Completions, 0, path.Child("completions"))
	atLeast(&c.findings, job.BackoffLimit, 0, path.Child("backoffLimit"))
	atLeast(&c.findings, job.TTLSecondsAfterFinished, 0, path.Child("ttlSecondsAfterFinished"))
	atLeast(&c.findings, job.ActiveDeadlineSeconds, 0, path.Child("activeDeadlineSeconds"))
	if job.Parallelism != nil && *job.Parallelism == 0 {
		c.warn(path.Child("parallelism"), "is 0, so no pod starts until something raises it")
	}
	modes := []batchv1.CompletionMode{batchv1.NonIndexedCompletion, batchv1.IndexedCompletion}
	switch mode := job.CompletionMode; {
	case mode == nil:
	case !slices.Contains(modes, *mode):
		c.deny(field.NotSupported(path.Child("completionMode"), *mode, modes))
	case *mode == batchv1.IndexedCompletion && job.Completions == nil && job.Parallelism != nil:
		c.deny(field.Required(path.Child("completions"), "an Indexed Job needs it"))
	}
}

// otherJob checks the pod templates of a kind whose type we do not know.
func (c *katibCheck) otherJob(job *unstructured.Unstructured, template *katib.TrialTemplate, path *field.Path) {
	// The training operator makes pods from the templates as they stand. Other controllers may add to them.
	if job.GroupVersionKind().Group != katib.GroupVersion.Group {
		return
	}
	var containers []corev1.Container
	for _, found := range trialspec.PodTemplates(job, path) {
		if pod, ok := decodeTrialPart[corev1.PodTemplateSpec](found.Object); ok {
			c.trialPod(pod, found.Path)
			containers = append(containers, pod.Spec.Containers...)
		}
	}
	c.primaryContainerExists(template, containers, false)
}

// primaryContainerExists denies only in a Job. The controller of another kind may add containers.
func (c *katibCheck) primaryContainerExists(template *katib.TrialTemplate, containers []corev1.Container, isJob bool) {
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
		c.deny(field.Invalid(path, name, "must name one of the template's containers"+known))
	default:
		c.warn(path, "no metrics will be read from %q unless something adds that container, so name one of the template's%s", name, known)
	}
}

// primaryLabelsMatch only warns, as the Experiment's own labels and other webhooks add to a pod's.
func (c *katibCheck) primaryLabelsMatch(wanted, have map[string]string) {
	for key, value := range wanted {
		if added := strings.HasPrefix(key, "batch.kubernetes.io/") || strings.HasPrefix(key, "katib.kubeflow.org/"); !added && have[key] != value {
			c.warn(trialTemplatePath.Child("primaryPodLabels"), "do not match the labels of the Job's pod template, so no metrics may be read: remove them")
			return
		}
	}
}

// conditionFitsJob tries a condition on a Job that has ended in the given way.
// It only warns: a condition may ask for more than this Job shows.
func (c *katibCheck) conditionFitsJob(condition, name string, ending batchv1.JobConditionType) {
	if condition == "" || trialspec.CheckConditionSyntax(condition) != nil || trialspec.CheckConditionCost(condition) != nil {
		return
	}
	counter := map[batchv1.JobConditionType]string{batchv1.JobComplete: "succeeded", batchv1.JobFailed: "failed"}[ending]
	ended := fmt.Appendf(nil, `{"status":{%q:1,"conditions":[{"type":%q,"status":"True"}]}}`, counter, ending)
	if _, holds := trialspec.ConditionHolds(ended, condition); !holds {
		c.warn(trialTemplatePath.Child(name), "finds no object in a Job that is %s, so a trial may never end: the usual one is %s",
			ending, katib.HasCondition(string(ending)))
	}
}
