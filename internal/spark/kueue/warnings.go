package kueue

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/kube/quantity"
	"github.com/usher/usher/internal/spark/quota"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Warnings says where Kueue reserves less than the pods of an application, whose spec is at path, request.
func Warnings(app *v1beta2.SparkApplication, defaults *v1beta2.SparkApplicationSpec, path *field.Path) []string {
	if !sparksubmit.Queued(app) {
		return nil
	}
	// A schedule's runs are filled only when they are created.
	if app = app.DeepCopy(); Fill(app, defaults) != nil {
		return nil
	}
	var found fielderrors.List
	merged := sparksubmit.Merge(app, defaults, nil)
	pods := sparksubmit.Preview(merged, sparksubmit.Input{})
	for name, short := range map[string]string{
		v1beta2.RoleDriver:   unreserved(&app.Spec.Driver.SparkPodSpec, pods.Driver, pods.HeapMiB[v1beta2.RoleDriver]),
		v1beta2.RoleExecutor: unreserved(&app.Spec.Executor.SparkPodSpec, pods.Executor, pods.HeapMiB[v1beta2.RoleExecutor]),
	} {
		if short != "" {
			found.Warn(path.Child(name), "Kueue reserves only %s, as it counts no overhead, template or customResources: leave room for the rest in the ClusterQueue", short)
		}
	}
	slices.Sort(found.Warnings)
	if pods.Dynamic {
		found.Warn(path.Child("executor", "instances"), "Kueue reserves %d executors, and dynamic allocation can start more: turn it off",
			ptr.Deref(app.Spec.Executor.Instances, 0))
	}
	if ptr.Deref(merged.Spec.SparkConfigMap, "") != "" {
		found.Warn(path.Child("sparkConfigMap"), "Kueue cannot read it, so coreRequest, memory and instances replace any sizes in its spark-defaults.conf: check those fields")
	}
	return found.Warnings
}

// unreserved lists the resources of which a pod requests more than Kueue reserves for its role.
func unreserved(role *v1beta2.SparkPodSpec, pod *corev1.Pod, heapMiB int64) string {
	// Validation has read it.
	cpu, _ := quantity.Parse(ptr.Deref(role.CoreRequest, "0"))
	spark := corev1.ResourceList{corev1.ResourceCPU: cpu, corev1.ResourceMemory: *resource.NewQuantity(heapMiB<<20, resource.BinarySI)}
	if role.GPU != nil {
		spark[corev1.ResourceName(role.GPU.Name)] = *resource.NewQuantity(role.GPU.Quantity, resource.DecimalSI)
	}
	reserved := quota.Requests(&corev1.Pod{Spec: corev1.PodSpec{
		InitContainers: role.InitContainers,
		Containers:     append([]corev1.Container{{Resources: corev1.ResourceRequirements{Requests: spark}}}, role.Sidecars...),
	}})
	var short []string
	for name, requested := range quota.Requests(pod) {
		if held := reserved[name]; held.Cmp(requested) < 0 {
			short = append(short, fmt.Sprintf("%s of the %s of %s that a pod requests", &held, &requested, name))
		}
	}
	slices.Sort(short)
	return strings.Join(short, " and ")
}
