package slicemirror

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ManagedBy is the managed-by label of Usher's slices.
const ManagedBy = "mirroring.usher.dev"

// sliceMetadata returns the metadata that all slices of an Endpoints object share. Usher's state labels are left out, so
// that setting them rewrites no slice.
func sliceMetadata(endpoints *corev1.Endpoints) metav1.ObjectMeta {
	labels := Unmarked(endpoints.Labels)
	labels[discoveryv1.LabelServiceName] = endpoints.Name
	labels[discoveryv1.LabelManagedBy] = ManagedBy

	annotations := maps.Clone(endpoints.Annotations)
	delete(annotations, corev1.EndpointsLastChangeTriggerTime)
	delete(annotations, corev1.LastAppliedConfigAnnotation)

	return metav1.ObjectMeta{
		GenerateName:    endpoints.Name + "-",
		Namespace:       endpoints.Namespace,
		Labels:          labels,
		Annotations:     annotations,
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(endpoints, corev1.SchemeGroupVersion.WithKind("Endpoints"))},
	}
}

func hasMetadata(slice *discoveryv1.EndpointSlice, want *metav1.ObjectMeta) bool {
	return maps.Equal(slice.Labels, want.Labels) && maps.Equal(slice.Annotations, want.Annotations) &&
		equality.Semantic.DeepEqual(slice.OwnerReferences, want.OwnerReferences)
}
