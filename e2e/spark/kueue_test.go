package spark

import (
	"slices"
	"testing"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// These are the patches of Kueue 0.17. `make test-peers` runs the real one.
const (
	admission = `{"spec": {"suspend": false,
		"driver": {"nodeSelector": {"flavor": "spot"}, "labels": {"kueue.x-k8s.io/podset": "driver"}, "template": {"spec": {"containers": [{"name": "spark-kubernetes-driver"}]}}},
		"executor": {"nodeSelector": {"flavor": "spot"}, "template": {"spec": {"containers": [{"name": "spark-kubernetes-executor"}]}}}}}`
	eviction = `{"spec": {"suspend": true, "driver": {"nodeSelector": null, "labels": null}, "executor": {"nodeSelector": null}}}`
)

func enqueue(t *testing.T, namespace, name string, changes ...change) *application {
	t.Helper()
	app := &v1beta2.SparkApplication{Spec: pi()}
	app.Namespace, app.Name, app.Labels, app.Spec.Suspend = namespace, name, map[string]string{v1beta2.LabelQueueName: "team"}, new(true)
	a := submitAs(t, app, changes...)
	a.await(v1beta2.SuspendedState, "Kueue to admit it from the queue team")
	a.expectCondition(v1beta2.ConditionWaiting, "Queued")
	a.patch(admission)
	return a
}

func TestUnderKueue(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	cluster.UsherIn(t, []string{namespace}, "--spark=full", "--spark-driver-logs=false")
	for name, run := range map[string]func(*testing.T, string){
		"evicted": func(t *testing.T, name string) {
			app := enqueue(t, namespace, name, onNode, retried(1, 0))
			first := app.awaitDriver()
			exit(t, first, 1)
			second := app.awaitDriver(first)
			start(t, second)
			executor := addExecutor(t, second, 1)
			start(t, executor)
			app.awaitExecutor(executor, v1beta2.ExecutorRunningState)

			app.patch(eviction)
			awaitDeletion(t, second)
			// A program may well exit with 0 when it is told to stop.
			exit(t, second, 0)
			awaitDeletion(t, executor)
			letStop(t, second)
			letStop(t, executor)
			app.await(v1beta2.SuspendedState)

			// The eviction has neither used the one retry nor given it back.
			app.patch(admission)
			exit(t, app.awaitDriver(first, second), 1)
			app.await(v1beta2.FailedState)
			expect(t, "attempts", app.Status.ExecutionAttempts, 3)
		},
		"ended": func(t *testing.T, name string) {
			app := enqueue(t, namespace, name)
			exit(t, app.awaitDriver(), 0)
			app.await(v1beta2.CompletedState)
			app.patch(eviction)
			app.patch(`{"metadata": {"annotations": {"usher.dev/rerun": "1"}}, "spec": {"suspend": false, "arguments": ["3"]}}`)
			app.until("the edit", func(s v1beta2.SparkApplicationStatus) bool { return s.ObservedGeneration == app.Generation })
			app.expectStates("SUSPENDING SUSPENDED RESUMING SUBMITTED SUCCEEDING COMPLETED")
			cluster.AwaitEvents(t, app.SparkApplication, "SparkApplicationWarning")
		},
		"refused": func(t *testing.T, name string) {
			app := enqueue(t, namespace, name, retried(0, 2), func(spec *v1beta2.SparkApplicationSpec) { spec.Driver.ServiceAccount = new("absent") })
			app.await(v1beta2.FailedState, "absent")
			app.expectStates("SUSPENDING SUSPENDED RESUMING PENDING_RERUN FAILED")
			expect(t, "submissions", app.Status.SubmissionAttempts, 3)
		},
		"killed": func(t *testing.T, name string) {
			app := enqueue(t, namespace, name)
			start(t, app.awaitDriver())
			app.await(v1beta2.RunningState)
			app.patch(`{"metadata": {"labels": {"spark-application-state": "KILLED"}}}`)
			app.await(v1beta2.FailedState, "killed")
			app.expectCondition(v1beta2.ConditionFailed, "Killed")
			expect(t, "submissions with objects", len(app.owned()), 0)
		},
		"edited": func(t *testing.T, name string) {
			app := enqueue(t, namespace, name)
			first := app.awaitDriver()
			app.patch(`{"spec": {"arguments": ["3"]}}`)
			expect(t, "last argument", slices.Contains(app.awaitDriver(first).Spec.Containers[0].Args, "3"), true)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, name)
		})
	}
}
