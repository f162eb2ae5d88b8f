// Package v1alpha1 holds SparkConnect, wire-compatible with the Spark operator's API group.
//
// It has no field that the operator's lacks, so Usher works with either CRD.
//
// +groupName=sparkoperator.k8s.io
// +kubebuilder:object:generate=true
// +kubebuilder:validation:Optional
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// SparkConnectKind is the one kind of this API version.
const SparkConnectKind = "SparkConnect"

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "sparkoperator.k8s.io", Version: "v1alpha1"}

// Labels that tie objects to their SparkConnect, under the Spark operator's names.
const (
	// LabelConnectName holds the name of the SparkConnect.
	LabelConnectName = "sparkoperator.k8s.io/connect-name"
	// LabelCreatedByOperator is "true" on a server's Service and ConfigMap.
	LabelCreatedByOperator = "sparkoperator.k8s.io/created-by-spark-operator"
)

// RoleServer is the server's value of the label spark-role.
const RoleServer = "connect-server"

// AddToScheme registers this API's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &SparkConnect{}, &SparkConnectList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
