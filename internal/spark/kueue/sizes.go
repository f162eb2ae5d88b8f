// Package kueue fits a Spark application to the way in which Kueue reads and patches it. It is pure.
package kueue

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// filledAnnotation records what Fill wrote. Without it, those fields would hide a later edit of what they came from.
const filledAnnotation = "usher.dev/filled-for-kueue"

type filled struct {
	Driver    filledRole `json:"driver,omitzero"`
	Executor  filledRole `json:"executor,omitzero"`
	Instances *int32     `json:"instances,omitempty"`
}

type filledRole struct {
	CoreRequest *string          `json:"coreRequest,omitempty"`
	Memory      *string          `json:"memory,omitempty"`
	GPU         *v1beta2.GPUSpec `json:"gpu,omitempty"`
}

// Unfill clears the fields that Fill wrote, unless they have been changed since.
func Unfill(app *v1beta2.SparkApplication) {
	var record filled
	if text, found := app.Annotations[filledAnnotation]; !found || len(decode.JSON([]byte(text), &record, nil)) > 0 {
		return
	}
	delete(app.Annotations, filledAnnotation)
	unset(&app.Spec.Executor.Instances, record.Instances)
	for role, was := range map[*v1beta2.SparkPodSpec]filledRole{&app.Spec.Driver.SparkPodSpec: record.Driver, &app.Spec.Executor.SparkPodSpec: record.Executor} {
		unset(&role.CoreRequest, was.CoreRequest)
		unset(&role.Memory, was.Memory)
		unset(&role.GPU, was.GPU)
	}
}

// Fill writes the sizes of a queued application's pods, given its defaults, into the only fields that Kueue reads.
func Fill(app *v1beta2.SparkApplication, defaults *v1beta2.SparkApplicationSpec) error {
	if !sparksubmit.Queued(app) {
		return nil
	}
	merged := sparksubmit.Merge(app, defaults, nil)
	// A size that is invalid would get a fallback, which would hide the mistake from validation.
	if len(sparksubmit.Check(merged, field.NewPath("spec")).Errors) > 0 {
		return nil
	}
	spec, pods := &app.Spec, sparksubmit.Preview(merged, sparksubmit.Input{})
	record := filled{
		Driver:   fillRole(&spec.Driver.SparkPodSpec, pods.Driver, pods.HeapMiB[v1beta2.RoleDriver]),
		Executor: fillRole(&spec.Executor.SparkPodSpec, pods.Executor, pods.HeapMiB[v1beta2.RoleExecutor]),
	}
	if pods.InitialExecutors > 0 {
		record.Instances = setIfEmpty(&spec.Executor.Instances, pods.InitialExecutors)
	}
	// Kueue would choose a flavor without this selector, and lose it in an eviction.
	if len(spec.NodeSelector) > 0 {
		spec.Driver.NodeSelector = labels.Merge(spec.Driver.NodeSelector, spec.NodeSelector)
		spec.Executor.NodeSelector, spec.NodeSelector = labels.Merge(spec.Executor.NodeSelector, spec.NodeSelector), nil
	}
	if record == (filled{}) {
		return nil
	}
	text, err := json.Marshal(record)
	metav1.SetMetaDataAnnotation(&app.ObjectMeta, filledAnnotation, string(text))
	return err
}

func fillRole(role *v1beta2.SparkPodSpec, pod *corev1.Pod, heapMiB int64) (record filledRole) {
	sizes, heap := pod.Spec.Containers[0].Resources, strconv.FormatInt(heapMiB, 10)+"m"
	record.CoreRequest = setIfEmpty(&role.CoreRequest, sizes.Requests.Cpu().String())
	record.Memory = setIfEmpty(&role.Memory, heap)
	// Kueue takes a bare number for bytes, and fails on a unit in upper case.
	if memory := *role.Memory; memory != strings.ToLower(memory) || strings.Trim(memory, "0123456789") == "" {
		role.Memory = &heap
	}
	for _, name := range slices.Sorted(maps.Keys(sizes.Limits)) {
		if count := sizes.Limits[name]; strings.Contains(string(name), "/") && count.Value() > 0 {
			record.GPU = setIfEmpty(&role.GPU, v1beta2.GPUSpec{Name: string(name), Quantity: count.Value()})
			break
		}
	}
	return record
}

// setIfEmpty returns what it has set, or nil.
func setIfEmpty[T comparable](target **T, value T) *T {
	var empty T
	if ptr.Deref(*target, empty) != empty {
		return nil
	}
	*target = &value
	return &value
}

func unset[T comparable](target **T, value *T) {
	if ptr.Equal(*target, value) {
		*target = nil
	}
}
