package setup

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// CacheOptions keep all objects of Katib's three kinds, but only the pods and jobs that are labelled as a trial's.
func CacheOptions(namespaces map[string]cache.Config) cache.Options {
	return cache.Options{
		DefaultNamespaces:    namespaces,
		DefaultLabelSelector: controllers.Selector(v1beta1.LabelTrialName),
		DefaultTransform:     cache.TransformStripManagedFields(),
		ByObject: map[client.Object]cache.ByObject{
			&v1beta1.Experiment{}: {Label: labels.Everything()},
			&v1beta1.Suggestion{}: {Label: labels.Everything()},
			// A Trial that lost its label must still count against the budget.
			&v1beta1.Trial{}: {Label: labels.Everything(), Transform: controllers.Trim(trimTrial)},
			&corev1.Pod{}:    {Transform: controllers.Trim(trimPod)},
		},
	}
}

// trimTrial drops the job of a trial that has ended, except its kind. Such trials are most of the cache.
func trimTrial(trial *v1beta1.Trial) *v1beta1.Trial {
	trial.ManagedFields = nil
	if job := trial.Spec.RunSpec; job != nil && trial.IsCompleted() {
		trial.Spec.RunSpec = &v1beta1.Manifest{}
		trial.Spec.RunSpec.SetGroupVersionKind(job.GroupVersionKind())
	}
	return trial
}

func trimPod(pod *corev1.Pod) *corev1.Pod {
	pod.ManagedFields, pod.Annotations, pod.Spec = nil, nil, corev1.PodSpec{}
	return pod
}
