package mutate

import (
	"cmp"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/spark/sparksubmit"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// SparkExecutor returns the patch that gives an executor pod what its template could not.
// application looks one up by name, in the pod's namespace. It is called only for a driver that Usher did not submit.
func SparkExecutor(object []byte, application func(name string) (*spark.SparkApplication, error)) ([]jsonpatch.Operation, error) {
	var failure error
	patch, err := patchFor(object, func(pod *corev1.Pod) {
		if pod.Labels[spark.LabelLaunchedByOperator] == "true" && pod.Labels[spark.LabelSparkRole] == spark.RoleExecutor {
			failure = sparksubmit.Complete(pod, func() (*spark.SparkApplication, error) { return application(pod.Labels[spark.LabelAppName]) })
		}
	})
	return patch, cmp.Or(err, failure)
}
