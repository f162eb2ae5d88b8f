package v1alpha1

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// SetSparkConnectDefaults fills in what the user left out. A nil object is left alone.
// Sizes get their defaults when the server starts, since a stored one would hide a property.
func SetSparkConnectDefaults(connect *SparkConnect) {
	if connect == nil {
		return
	}
	spec := &connect.Spec
	if service := spec.Server.Service; service != nil {
		service.Spec.Type = cmp.Or(service.Spec.Type, corev1.ServiceTypeClusterIP)
	}
	// A policy on the field must see the image.
	if image := spec.SparkConf["spark.kubernetes.container.image"]; image != "" && ptr.Deref(spec.Image, "") == "" {
		spec.Image = &image
	}
	_, chosen := spec.SparkConf["spark.dynamicAllocation.shuffleTracking.enabled"]
	if dynamic := spec.DynamicAllocation; dynamic != nil && dynamic.Enabled && dynamic.ShuffleTrackingEnabled == nil && !chosen {
		dynamic.ShuffleTrackingEnabled = new(true)
	}
}
