package workloads

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// addInjected adds to the templates what admission injected into the running pods. A service mesh proxy blocks
// a workload just as its own image does.
func addInjected(templates, running []PodSet) {
	names, images := sets.New[string](), sets.New[string]()
	isNew := func(container corev1.Container) bool {
		known := names.Has(container.Name) || images.Has(container.Image)
		names.Insert(container.Name)
		return !known
	}
	for _, set := range templates {
		for _, container := range Containers(set.Pod) {
			names.Insert(container.Name)
			images.Insert(container.Image)
		}
	}
	var added corev1.PodSpec
	for _, set := range running {
		for _, container := range set.Pod.Spec.Containers {
			if isNew(container) {
				added.Containers = append(added.Containers, container)
			}
		}
		for _, container := range set.Pod.Spec.InitContainers {
			if isNew(container) {
				added.InitContainers = append(added.InitContainers, container)
			}
		}
		if len(set.Pod.Spec.ImagePullSecrets) > len(added.ImagePullSecrets) {
			added.ImagePullSecrets = set.Pod.Spec.ImagePullSecrets
		}
	}
	for _, set := range templates {
		spec := &set.Pod.Spec
		spec.Containers = append(spec.Containers, added.Containers...)
		spec.InitContainers = append(spec.InitContainers, added.InitContainers...)
		for _, secret := range added.ImagePullSecrets {
			if !slices.Contains(spec.ImagePullSecrets, secret) {
				spec.ImagePullSecrets = append(spec.ImagePullSecrets, secret)
			}
		}
	}
}
