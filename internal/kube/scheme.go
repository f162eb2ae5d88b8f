// Package kube holds the folders of Kubernetes plumbing that all subjects share: decoding and its limits, field
// errors and controller machinery. Code belongs here if it knows nothing of placement, Spark, Katib or mirroring
// but their types. The package itself has the scheme, and small functions on owners, pods and lists.
package kube

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	builtin "k8s.io/client-go/kubernetes/scheme"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Scheme returns a scheme of Kubernetes' own kinds, Gateway API's and ours.
func Scheme() *runtime.Scheme {
	scheme := CustomScheme()
	utilruntime.Must(builtin.AddToScheme(scheme))
	utilruntime.Must(gatewayv1.Install(scheme))
	return scheme
}

// CustomScheme returns a scheme of our kinds alone.
func CustomScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(spark.AddToScheme(scheme))
	utilruntime.Must(v1alpha1.AddToScheme(scheme))
	utilruntime.Must(katib.AddToScheme(scheme))
	return scheme
}

// MetadataOf returns an empty object into which a client reads only the metadata of a kind.
func MetadataOf(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind}}
}
