package setup

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// CacheOptions hold our three kinds and, of pods and of jobs of whatever kind, only those that are labelled as a trial's.
func CacheOptions(namespaces map[string]cache.Config) cache.Options {
	ofATrial, err := labels.NewRequirement(v1beta1.LabelTrialName, selection.Exists, nil)
	utilruntime.Must(err)
	return cache.Options{
		DefaultNamespaces:    namespaces,
		DefaultLabelSelector: labels.NewSelector().Add(*ofATrial),
		DefaultTransform:     cache.TransformStripManagedFields(),
		ByObject: map[client.Object]cache.ByObject{
			&v1beta1.Experiment{}: {Label: labels.Everything()},
			&v1beta1.Suggestion{}: {Label: labels.Everything()},
			// A Trial that lost its label must still count against the budget.
			&v1beta1.Trial{}: {Label: labels.Everything(), Transform: slimTrial},
			&corev1.Pod{}:    {Transform: slimPod},
		},
	}
}

// slimTrial drops the job of a trial that has ended, but for its kind. Such trials are most of the cache.
func slimTrial(object any) (any, error) {
	if trial, ok := object.(*v1beta1.Trial); ok {
		trial.ManagedFields = nil
		if job := trial.Spec.RunSpec; job != nil && trial.IsCompleted() {
			trial.Spec.RunSpec = &v1beta1.Manifest{}
			trial.Spec.RunSpec.SetGroupVersionKind(job.GroupVersionKind())
		}
	}
	return object, nil
}

func slimPod(object any) (any, error) {
	if pod, ok := object.(*corev1.Pod); ok {
		pod.ManagedFields, pod.Annotations, pod.Spec = nil, nil, corev1.PodSpec{}
	}
	return object, nil
}
