package sparksubmit

import (
	"cmp"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	// progressLabel is "complete" on an executor that needs nothing of the pod webhook, which then does not select it.
	// An executor without the label belongs to a driver that the Spark operator submitted.
	progressLabel = "usher.dev/spark-pod"
	complete      = "complete"
	incomplete    = "incomplete"

	overridesAnnotation = "usher.dev/spark-overrides"
)

// overrides is what the pod webhook restores after Spark has built an executor. It is stored on the
// pod, so the webhook reads nothing, and an edit of the application cannot reach an older run.
type overrides struct {
	Container     string             `json:"container"`
	MemoryRequest *resource.Quantity `json:"memoryRequest,omitempty"`
	MemoryLimit   *resource.Quantity `json:"memoryLimit,omitempty"`
	Lifecycle     *corev1.Lifecycle  `json:"lifecycle,omitempty"`
	Env           []corev1.EnvVar    `json:"env,omitempty"`
}

func (p *pod) annotateOverrides(o overrides) {
	if reflect.DeepEqual(o, overrides{}) {
		put(&p.Labels, progressLabel, complete)
		return
	}
	o.Container = p.spark().Name
	put(&p.Labels, progressLabel, incomplete)
	put(&p.Annotations, overridesAnnotation, p.b.encode(o, p.role.path))
}

// Complete gives an executor what its template could not. A second call changes nothing.
// It asks for the application only if the Spark operator submitted the driver, and so left every
// field without a Spark property to a webhook of its own.
func Complete(executor *corev1.Pod, application func() (*v1beta2.SparkApplication, error)) error {
	if len(executor.Spec.Containers) == 0 {
		return nil
	}
	switch executor.Labels[progressLabel] {
	case complete:
	case incomplete:
		if err := restoreOverrides(executor); err != nil {
			return err
		}
	default:
		// An executor of the Spark operator's Connect server names no application.
		if executor.Labels[v1beta2.LabelAppName] == "" {
			return nil
		}
		app, err := application()
		if err != nil {
			return err
		}
		b := newBuilder(app, field.NewPath("spec"), Input{})
		p := b.wrapPod(b.executorRole(), executor)
		p.customize()
		p.provideVolumes()
	}
	put(&executor.Labels, progressLabel, complete)
	return nil
}

func restoreOverrides(executor *corev1.Pod) error {
	var o overrides
	path := field.NewPath("metadata", "annotations").Key(overridesAnnotation)
	if err := fielderrors.Join(decode.JSON([]byte(executor.Annotations[overridesAnnotation]), &o, path)); err != nil {
		return err
	}
	for i := range executor.Spec.Containers {
		spark := &executor.Spec.Containers[i]
		if spark.Name != o.Container {
			continue
		}
		if o.MemoryRequest != nil {
			put(&spark.Resources.Requests, corev1.ResourceMemory, *o.MemoryRequest)
		}
		if o.MemoryLimit != nil {
			put(&spark.Resources.Limits, corev1.ResourceMemory, *o.MemoryLimit)
		}
		spark.Lifecycle = cmp.Or(o.Lifecycle, spark.Lifecycle)
		spark.Env = append(spark.Env, o.Env...)
		// Names are not yet known to be unique, and each repeat would get its own copy.
		break
	}
	return nil
}
