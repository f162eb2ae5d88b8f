// Package workloads finds the workloads among a cluster's objects or a set of manifests, and the pods that each
// runs. What a workload owns is part of it, so no pod is counted twice.
package workloads

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/usher/usher/internal/placement/archfilter"
)

// Workload is an object that runs pods and is not part of another.
type Workload struct {
	Namespace, Kind, Name string
	// Source is the file that it is in, if any.
	Source string
	Pods   []PodSet
	// Problem says why its pods could not be determined. Pods is then empty.
	Problem string
}

// PodSet is a number of identical pods. The number is 0 for pods that may run in place of the others.
type PodSet struct {
	// Pod has what placement reads, the names of its containers and ServiceAccount, and its CPU requests.
	Pod   *corev1.Pod
	Count int64
}

// MilliCPU is the CPU that the pods request together, as the scheduler counts it.
func MilliCPU(sets []PodSet) (sum float64) {
	for _, set := range sets {
		requests := resourcehelper.PodRequests(set.Pod, resourcehelper.PodResourcesOptions{})
		sum += float64(requests.Cpu().MilliValue()) * float64(set.Count)
	}
	return sum
}

// Containers returns a pod's containers and init containers.
func Containers(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
}

// maxCPU keeps the sums of quantities fast, because their cost grows with the exponent.
const maxCPU = 1e6

// newPodSet keeps only a few fields of the pod, because all of a cluster's pods pass through it.
func newPodSet(pod *corev1.Pod, count int64) (PodSet, error) {
	if len(pod.Spec.Containers) == 0 {
		return PodSet{}, errors.New("its pod has no containers")
	}
	if count < 0 || count > math.MaxInt32 {
		return PodSet{}, fmt.Errorf("it asks for %d pods", count)
	}
	var err error
	cpuOf := func(resources corev1.ResourceRequirements) corev1.ResourceList {
		cpu, found := requestedCPU(resources)
		if cores := cpu.AsApproximateFloat64(); !(cores >= 0 && cores <= maxCPU) {
			err = fmt.Errorf("it requests %g CPUs: use 0 to %g", cores, maxCPU)
		}
		if !found {
			return nil
		}
		return corev1.ResourceList{corev1.ResourceCPU: cpu}
	}
	restore := func(kept, from []corev1.Container) {
		for i := range kept {
			kept[i].Name, kept[i].RestartPolicy, kept[i].Resources.Requests = from[i].Name, from[i].RestartPolicy, cpuOf(from[i].Resources)
		}
	}

	kept := archfilter.Trim(pod)
	restore(kept.Spec.Containers, pod.Spec.Containers)
	restore(kept.Spec.InitContainers, pod.Spec.InitContainers)
	kept.Spec.ServiceAccountName = cmp.Or(pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount, "default")
	kept.Spec.Overhead = cpuOf(corev1.ResourceRequirements{Requests: pod.Spec.Overhead})
	if pod.Spec.Resources != nil {
		whole := *pod.Spec.Resources
		// The pod-level limit is used as its request only if no container has a request.
		if slices.ContainsFunc(Containers(kept), func(c corev1.Container) bool { return c.Resources.Requests != nil }) {
			whole.Limits = nil
		}
		kept.Spec.Resources = &corev1.ResourceRequirements{Requests: cpuOf(whole)}
	}
	return PodSet{kept, count}, err
}

// requestedCPU defaults the request to the limit, which the API server does for a pod but not for a template.
func requestedCPU(resources corev1.ResourceRequirements) (resource.Quantity, bool) {
	if cpu, found := resources.Requests[corev1.ResourceCPU]; found {
		return cpu, true
	}
	cpu, found := resources.Limits[corev1.ResourceCPU]
	return cpu, found
}
