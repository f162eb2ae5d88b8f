package sparksubmit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// RunsHere reports whether an application is to be submitted in this cluster, and is not managed by another controller.
func RunsHere(spec *v1beta2.SparkApplicationSpec) bool {
	return ptr.Deref(spec.ManagedBy, v1beta2.ManagedByOperator) == v1beta2.ManagedByOperator
}

// CheckNamespace refuses Usher's own namespace, where a pod could take its rights.
func CheckNamespace(namespace, own string) error {
	if namespace == own {
		return fmt.Errorf("namespace %s is Usher's own and runs no workload: use another", namespace)
	}
	return nil
}

// Killed reports whether an application has the label that stops it and keeps it from running.
func Killed(app *v1beta2.SparkApplication) bool {
	return app.Labels[v1beta2.LabelApplicationState] == string(v1beta2.KilledState)
}

// Queued reports whether Kueue decides when an application runs.
func Queued(app *v1beta2.SparkApplication) bool {
	return app.Labels[v1beta2.LabelQueueName] != "" && !IsServer(app)
}

// QuotaReleased says why a queued application that has finished does not run again.
const QuotaReleased = "Kueue never admits an application again once it has ended: delete it and create it again"

// Finished reports whether an application is in a state that only an edit ends.
func Finished(status v1beta2.SparkApplicationStatus) bool {
	state := status.AppState.State
	return state == v1beta2.CompletedState || state == v1beta2.FailedState || state == v1beta2.KilledState
}

// ScheduledRun returns a run of the schedule, which has neither a name nor an owner yet.
func ScheduledRun(schedule *v1beta2.ScheduledSparkApplication) *v1beta2.SparkApplication {
	run := &v1beta2.SparkApplication{Spec: *schedule.Spec.Template.DeepCopy()}
	run.Namespace, run.Labels = schedule.Namespace, labels.Merge(schedule.Labels, labels.Set{v1beta2.LabelScheduledAppName: schedule.Name})
	return run
}

// HasDriver reports whether a driver was created and has not been seen to end.
// A first submission that is held up is SUBMITTED too, but has no ID and no attempt.
func HasDriver(status v1beta2.SparkApplicationStatus) bool {
	state := status.AppState.State
	return state == v1beta2.RunningState || state == v1beta2.UnknownState ||
		state == v1beta2.SubmittedState && (status.SubmissionID != "" || status.ExecutionAttempts > 0)
}

// Container names the container of a pod that runs Spark.
func Container(pod *corev1.Pod) string {
	// A cache calls this, where a panic would end the process.
	if len(pod.Spec.Containers) == 0 {
		return ""
	}
	index := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		return c.Name == v1beta2.DriverContainerName || c.Name == v1beta2.ExecutorContainerName || c.Name == "executor"
	})
	return pod.Spec.Containers[max(0, index)].Name
}
