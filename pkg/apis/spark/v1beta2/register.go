// Package v1beta2 holds SparkApplication and ScheduledSparkApplication, wire-compatible with the
// Spark operator's API group.
//
// The schema made from these types checks shapes only. Required fields, ranges and enumerations are
// left to admission, which reports every mistake at once and says how to fix it.
//
// +groupName=sparkoperator.k8s.io
// +kubebuilder:object:generate=true
// +kubebuilder:validation:Optional
package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds of this API group.
const (
	SparkApplicationKind          = "SparkApplication"
	ScheduledSparkApplicationKind = "ScheduledSparkApplication"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "sparkoperator.k8s.io", Version: "v1beta2"}

// Resource qualifies a resource name with this API's group.
func Resource(resource string) schema.GroupResource {
	return GroupVersion.WithResource(resource).GroupResource()
}

// AddToScheme registers this API's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&SparkApplication{}, &SparkApplicationList{},
		&ScheduledSparkApplication{}, &ScheduledSparkApplicationList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
