package sparksubmit

import (
	"k8s.io/utils/ptr"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// RunsHere reports whether an application is to be submitted in this cluster, and is not managed by another controller.
func RunsHere(spec *v1beta2.SparkApplicationSpec) bool {
	return ptr.Deref(spec.ManagedBy, v1beta2.ManagedByOperator) == v1beta2.ManagedByOperator
}

// Finished reports whether an application is in a state that only an edit ends.
func Finished(status v1beta2.SparkApplicationStatus) bool {
	state := status.AppState.State
	return state == v1beta2.CompletedState || state == v1beta2.FailedState || state == v1beta2.KilledState
}
