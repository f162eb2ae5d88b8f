// Package v1beta1 holds Experiment, Suggestion and Trial of kubeflow.org/v1beta1, wire-compatible with Katib's.
//
// The schemas give shapes and types only. Which fields are needed, and which values they take, is left to
// admission, whose messages say how to fix a mistake.
//
// +groupName=kubeflow.org
// +kubebuilder:object:generate=true
// +kubebuilder:validation:Optional
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "kubeflow.org", Version: "v1beta1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Experiment{}, &ExperimentList{},
		&Suggestion{}, &SuggestionList{},
		&Trial{}, &TrialList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
