package trial

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// queueOf says what a suspended job waits for. It returns "" for one that may run.
func queueOf(job *unstructured.Unstructured) string {
	plain, _, _ := unstructured.NestedBool(job.Object, "spec", "suspend")
	// The jobs of Kubeflow's training operator have the field here.
	kubeflow, _, _ := unstructured.NestedBool(job.Object, "spec", "runPolicy", "suspend")
	switch queue := job.GetLabels()[v1beta2.LabelQueueName]; {
	case !plain && !kubeflow:
		return ""
	case queue == "":
		return "The job is suspended, and starts when it is resumed"
	default:
		return "The job waits for Kueue to admit it from the queue " + queue
	}
}

// suspension returns the merge patch that suspends a job, or nil if its kind may have no such field or Kueue would resume it.
// The annotation makes it happen once, so that a user may resume the job.
func suspension(job *unstructured.Unstructured) []byte {
	kind, spec := job.GroupVersionKind().GroupKind(), `{"suspend":true}`
	if !trialspec.DefaultKinds().Allows(kind) || job.GetLabels()[v1beta2.LabelQueueName] != "" {
		return nil
	}
	if kind.Group == v1beta1.GroupVersion.Group {
		spec = `{"runPolicy":{"suspend":true}}`
	}
	return fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:"true"}},"spec":%s}`, job.GetUID(), v1beta1.AnnotationStop, spec)
}

// noteQueue keeps the condition Queued up to date, and reports whether it is true.
func (p *plan) noteQueue() bool {
	conditions := &p.trial.Status.Conditions
	if p.queue != "" {
		conditions.Set(v1beta1.TrialQueued, corev1.ConditionTrue, "JobSuspended", p.queue, p.now)
	} else if conditions.IsTrue(v1beta1.TrialQueued) {
		conditions.Set(v1beta1.TrialQueued, corev1.ConditionFalse, "JobResumed", "The job has left the queue", p.now)
	}
	return p.queue != ""
}

// admittedAt is when the job last left a queue, or else start. Time in a queue counts towards no limit.
func admittedAt(trial *v1beta1.Trial, start time.Time) time.Time {
	if queued := trial.Status.Conditions.Get(v1beta1.TrialQueued); queued != nil {
		return queued.LastTransitionTime.Time
	}
	return start
}
