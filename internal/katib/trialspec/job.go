package trialspec

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/shape"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Limits on the jobs of one experiment. Its status lists every trial by name, and must fit in one object.
const (
	MaxTrials         = 10_000
	MaxParallelTrials = 500
)

var runSpecPath = field.NewPath("spec", "runSpec")

// Job returns the object to create for a Trial: its runSpec, in its namespace, with its labels on the job and the pods.
//
// The pods of a batch Job are finished here. Which pod of another kind is primary is known only once its controller
// has labelled it, so those get LabelTrialPod, and the webhook finishes them.
func Job(trial *v1beta1.Trial, collectorImage string) (*unstructured.Unstructured, error) {
	if trial.Spec.RunSpec == nil || trial.Spec.RunSpec.GetKind() == "" {
		return nil, errors.New("spec.runSpec holds no job")
	}
	// Twice a template's limits leave room for what Usher has added to it.
	if _, err := checkLimits(trial.Spec.RunSpec.Object, runSpecPath, 2*MaxTemplateBytes); err != nil {
		return nil, err
	}
	if errs := checkLabels(trial.Labels, 2*maxLabels); len(errs) > 0 {
		return nil, errs[0]
	}
	opts := PodOptions{CollectorImage: collectorImage}
	if collector.SidecarOf(&trial.Spec.MetricsCollector) != nil && collectorImage == "" {
		return nil, errNoCollectorImage
	}
	job := trial.Spec.RunSpec.Unstructured.DeepCopy()
	job.SetName(trial.Name)
	job.SetNamespace(trial.Namespace)
	own := trialLabels(trial)
	marked := labels.Merge(own, labels.Set{LabelTrialPod: "true"})
	addLabels(child(job.Object, "metadata"), own)

	switch kind := job.GroupVersionKind().GroupKind(); kind {
	case SparkKind:
		addLabels(child(child(job.Object, "spec"), "driver"), marked)
		addLabels(child(child(job.Object, "spec"), "executor"), own)
	case workflowKind:
		addLabels(child(child(job.Object, "spec"), "podMetadata"), marked)
	default:
		templates := PodTemplates(job, runSpecPath)
		if len(templates) == 0 {
			// Some controllers, such as Tekton's, pass a job's labels on to its pods.
			addLabels(child(job.Object, "metadata"), marked)
		}
		for _, template := range templates {
			metadata := child(template.Object, "metadata")
			if kind == JobKind {
				if done, err := finishTemplate(trial, template, opts); err != nil {
					return nil, fmt.Errorf("preparing the job's pod template: %w", err)
				} else if done {
					continue
				}
			}
			addLabels(metadata, marked)
		}
	}
	return job, nil
}

// finishTemplate applies PodPatch to a pod template, unless the patch depends on something that is known only from the pod.
func finishTemplate(trial *v1beta1.Trial, template PodTemplate, opts PodOptions) (done bool, err error) {
	data, err := json.Marshal(template.Object)
	if err != nil {
		return false, err
	}
	if errs := shape.CheckQuantities(data, reflect.TypeFor[corev1.PodTemplateSpec](), template.Path); len(errs) > 0 {
		return false, errs[0]
	}
	var pod corev1.PodTemplateSpec
	if err := json.Unmarshal(data, &pod); err != nil {
		return false, err
	}
	ops, err := PodPatch(trial, &pod, opts)
	if errors.Is(err, ErrNeedEntrypoint) || !IsPrimaryPod(trial, pod.Labels) {
		return false, nil
	}
	if err != nil || len(ops) == 0 {
		return false, err
	}
	patched, err := decode.Patched(data, ops)
	if err == nil {
		// A patch only adds and replaces.
		maps.Copy(template.Object, patched)
	}
	return err == nil, err
}

func addLabels(parent map[string]any, add map[string]string) {
	have := child(parent, "labels")
	for key, value := range add {
		have[key] = value
	}
}

// PodTemplate is a pod template inside a job. Object is part of the job, not a copy.
type PodTemplate struct {
	Path   *field.Path
	Object map[string]any
}

// PodTemplates finds the pod templates of a job of any kind, which is at path.
func PodTemplates(job *unstructured.Unstructured, path *field.Path) []PodTemplate {
	var found []PodTemplate
	var walk func(node any, path *field.Path)
	walk = func(node any, path *field.Path) {
		list, _ := node.([]any)
		for i, element := range list {
			walk(element, path.Index(i))
		}
		object, _ := node.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if template, ok := object[key].(map[string]any); ok && key == "template" && isPod(template) {
				found = append(found, PodTemplate{Path: path.Child(key), Object: template})
			} else {
				walk(object[key], path.Child(key))
			}
		}
	}
	walk(job.Object, path)
	return found
}
