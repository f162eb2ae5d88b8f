// Package quota works out what a Spark submission takes of ResourceQuotas, and whether they have room for it. It is pure.
package quota

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/spark/sparksubmit"
)

// Demand is what some pods of one kind take, with the objects that come with them.
type Demand struct {
	Count int32 `json:"count"`
	// Each is what one takes, under the names that a quota has for it.
	Each corev1.ResourceList `json:"each"`
	// PriorityClass and Terminating decide which scopes the pods are in.
	PriorityClass string `json:"priorityClass,omitempty"`
	Terminating   bool   `json:"terminating,omitempty"`

	// unlimited are the limits that one of the containers lacks.
	unlimited []corev1.ResourceName
}

// Gang is a driver and its first executors.
type Gang struct{ Driver, Executors Demand }

// GangOf sizes a submission in a namespace with these LimitRanges. It has at least one executor, without which it could do no work.
func GangOf(submission *sparksubmit.Submission, ranges []corev1.LimitRange) Gang {
	driver := demandOf(submission.Driver, submission.Claims, ranges)
	// The driver makes one more, for its executors.
	count(driver.Each, corev1.ResourceConfigMaps, len(submission.ConfigMaps)+1)
	count(driver.Each, corev1.ResourceServices, 1)
	executors := demandOf(submission.Executor, submission.ExecutorClaims, ranges)
	executors.Count = max(1, submission.InitialExecutors)
	return Gang{driver, executors}
}

func demandOf(pod *corev1.Pod, claims []*corev1.PersistentVolumeClaim, ranges []corev1.LimitRange) Demand {
	pod = admitted(pod, ranges)
	d := Demand{Count: 1, Each: corev1.ResourceList{}, PriorityClass: pod.Spec.PriorityClassName, Terminating: pod.Spec.ActiveDeadlineSeconds != nil}
	count(d.Each, corev1.ResourcePods, 1)
	for name, quantity := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		d.Each["requests."+name] = quantity
		// Kubernetes ignores a quota on an extended resource unless its name has the prefix.
		if !strings.Contains(string(name), "/") {
			d.Each[name] = quantity
		}
	}
	limits := resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{})
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		if quantity, limited := limits[name]; limited {
			d.Each["limits."+name] = quantity
		}
		lacks := func(c corev1.Container) bool { return c.Resources.Limits.Name(name, resource.DecimalSI).IsZero() }
		if name != corev1.ResourceEphemeralStorage && slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), lacks) {
			d.unlimited = append(d.unlimited, "limits."+name)
		}
	}
	for _, claim := range claims {
		class := corev1.ResourceName(ptr.Deref(claim.Spec.StorageClassName, "") + ".storageclass.storage.k8s.io/")
		size := *claim.Spec.Resources.Requests.Storage()
		taken := corev1.ResourceList{corev1.ResourceRequestsStorage: size, class + corev1.ResourceRequestsStorage: size}
		count(taken, corev1.ResourcePersistentVolumeClaims, 1)
		taken[class+corev1.ResourcePersistentVolumeClaims] = taken[corev1.ResourcePersistentVolumeClaims]
		d.Each = Add(d.Each, taken, 1)
	}
	return d
}

func count(list corev1.ResourceList, kind corev1.ResourceName, objects int) {
	list[kind] = *resource.NewQuantity(int64(objects), resource.DecimalSI)
	list["count/"+kind] = list[kind]
}

// Requests is what the scheduler will count for the pod.
func Requests(pod *corev1.Pod) corev1.ResourceList {
	return resourcehelper.PodRequests(admitted(pod, nil), resourcehelper.PodResourcesOptions{})
}

// admitted returns the pod as the API server will store it. A missing request is the container's limit, or else a LimitRange's default.
func admitted(pod *corev1.Pod, ranges []corev1.LimitRange) *corev1.Pod {
	pod = pod.DeepCopy()
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			own := &containers[i].Resources
			own.Requests = withDefaults(own.Requests, own.Limits)
			for _, limitRange := range ranges {
				for _, item := range limitRange.Spec.Limits {
					if item.Type == corev1.LimitTypeContainer {
						own.Requests, own.Limits = withDefaults(own.Requests, item.DefaultRequest), withDefaults(own.Limits, item.Default)
					}
				}
			}
		}
	}
	return pod
}

func withDefaults(own, defaults corev1.ResourceList) corev1.ResourceList {
	list := corev1.ResourceList{}
	maps.Copy(list, defaults)
	maps.Copy(list, own)
	return list
}

// Add returns total plus so many times each. It changes neither.
func Add(total, each corev1.ResourceList, times int32) corev1.ResourceList {
	sum := withDefaults(total, nil)
	if times == 0 {
		return sum
	}
	for name, quantity := range each {
		quantity = quantity.DeepCopy()
		// Mul is exact: on overflow it moves to arbitrary precision.
		quantity.Mul(int64(times))
		quantity.Add(sum[name])
		sum[name] = quantity
	}
	return sum
}

var besidePods = regexp.MustCompile(`(configmaps|services|persistentvolumeclaims|requests\.storage)$`)

// BesidePods reports whether a resource is taken by the objects that come with a pod, and not by the pod.
func BesidePods(name corev1.ResourceName) bool { return besidePods.MatchString(string(name)) }
