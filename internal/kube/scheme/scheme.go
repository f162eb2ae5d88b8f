// Package scheme lists the Go types of the kinds that Usher reads and writes.
package scheme

import (
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	builtin "k8s.io/client-go/kubernetes/scheme"

	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// New returns a scheme of Kubernetes' own kinds and ours.
func New() *runtime.Scheme {
	scheme := Custom()
	utilruntime.Must(builtin.AddToScheme(scheme))
	return scheme
}

// Custom returns a scheme of our kinds alone.
func Custom() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(spark.AddToScheme(scheme))
	utilruntime.Must(katib.AddToScheme(scheme))
	return scheme
}
