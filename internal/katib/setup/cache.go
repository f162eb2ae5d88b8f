package setup

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// CacheOptions keep all objects of Katib's three kinds, but only the pods and jobs that are labelled as a trial's.
// Of each they keep only what the controllers read.
func CacheOptions(namespaces map[string]cache.Config) cache.Options {
	return cache.Options{
		DefaultNamespaces:    namespaces,
		DefaultLabelSelector: controllers.Selector(v1beta1.LabelTrialName),
		DefaultTransform:     controllers.Trim(trimJob),
		ByObject: map[client.Object]cache.ByObject{
			&v1beta1.Experiment{}: {Label: labels.Everything(), Transform: controllers.Trim(trimExperiment)},
			&v1beta1.Suggestion{}: {Label: labels.Everything(), Transform: controllers.Trim(trimSuggestion)},
			// A Trial that lost its label must still count against the budget.
			&v1beta1.Trial{}: {Label: labels.Everything(), Transform: controllers.Trim(newTrialTrimmer())},
			&corev1.Pod{}:    {Transform: controllers.Trim(trimPod)},
		},
	}
}

// trimExperiment keeps the conditions of one that has ended with all its trials. The reconciler reads such an experiment again.
func trimExperiment(exp *v1beta1.Experiment) *v1beta1.Experiment {
	if !exp.IsCompleted() || exp.Status.TrialsPending+exp.Status.TrialsRunning > 0 {
		return exp
	}
	return &v1beta1.Experiment{ObjectMeta: stored.TrimmedMeta(exp), Status: v1beta1.ExperimentStatus{Conditions: exp.Status.Conditions}}
}

func trimSuggestion(suggestion *v1beta1.Suggestion) *v1beta1.Suggestion {
	return &v1beta1.Suggestion{ObjectMeta: stored.TrimmedMeta(suggestion)}
}

func trimPod(pod *corev1.Pod) *corev1.Pod {
	pod.Annotations, pod.Spec = nil, corev1.PodSpec{RestartPolicy: pod.Spec.RestartPolicy}
	return pod
}

// trimJob keeps the status, and the few other fields that are read. Only a job's trial knows whether it has ended, so every job is trimmed.
func trimJob(job *unstructured.Unstructured) *unstructured.Unstructured {
	meta, kept := stored.TrimmedMeta(job), &unstructured.Unstructured{Object: map[string]any{}}
	for _, path := range jobFields {
		if value, found, _ := unstructured.NestedFieldNoCopy(job.Object, path...); found {
			// This fails only below a value that is not an object, and no field in the list is below another.
			_ = unstructured.SetNestedField(kept.Object, value, path...)
		}
	}
	kept.SetAnnotations(labels.Merge(kept.GetAnnotations(), meta.Annotations))
	return kept
}

var jobFields = [][]string{
	{"apiVersion"}, {"kind"}, {"status"}, {"spec", "suspend"}, {"spec", "runPolicy", "suspend"},
	{"metadata", "name"}, {"metadata", "namespace"}, {"metadata", "uid"}, {"metadata", "resourceVersion"},
	{"metadata", "creationTimestamp"}, {"metadata", "deletionTimestamp"}, {"metadata", "ownerReferences"},
	{"metadata", "labels", v1beta1.LabelTrialName}, {"metadata", "labels", v1beta2.LabelQueueName}, {"metadata", "annotations", v1beta1.AnnotationStop},
}
