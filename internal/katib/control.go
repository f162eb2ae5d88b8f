package katib

import (
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// StopRequested reports whether an Experiment or a Trial has been told to stop.
func StopRequested(object metav1.Object) bool {
	return object.GetAnnotations()[v1beta1.AnnotationStop] == "true"
}

// Deadline returns the time that an activeDeadlineSeconds stands for. One too large for a Duration is decades away.
func Deadline(start time.Time, seconds int64) time.Time {
	return start.Add(time.Duration(min(max(seconds, 0), math.MaxInt32)) * time.Second)
}
