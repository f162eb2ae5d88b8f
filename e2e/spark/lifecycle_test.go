package spark

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// inParallel runs the cases against one Usher, each with an application named for it.
func inParallel(t *testing.T, usher *testenv.Usher, cases map[string]func(t *testing.T, namespace, name string)) {
	for name, run := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, usher.Namespace, name)
		})
	}
}

func TestARunIsFollowedToItsEnd(t *testing.T) {
	t.Parallel()
	usher := newUsher(t)
	app := submit(t, usher.Namespace, "pi")
	driver := app.awaitDriver()
	expect(t, "application ID", app.Status.SparkApplicationID, driver.Labels[v1beta2.LabelSparkAppSelector])
	for _, volume := range driver.Spec.Volumes {
		if volume.ConfigMap != nil {
			mounted := get[corev1.ConfigMap](t, app.Namespace, volume.ConfigMap.Name)
			if order, _ := resourceversion.CompareResourceVersion(mounted.ResourceVersion, driver.ResourceVersion); order >= 0 {
				t.Errorf("%s was created after the pod that mounts it", mounted.Name)
			}
		}
	}
	ui := get[corev1.Service](t, app.Namespace, "pi-ui-svc")
	expect(t, "UI address", app.Status.DriverInfo.WebUIAddress, ui.Spec.ClusterIP+":4040")

	start(t, driver)
	crashed, dismissed := addExecutor(t, driver, 1), addExecutor(t, driver, 2)
	app.awaitExecutor(crashed, v1beta2.ExecutorPendingState)
	start(t, dismissed)
	exit(t, crashed, 52)
	app.awaitExecutor(dismissed, v1beta2.ExecutorRunningState)
	awaitMetrics(t, usher, map[string]float64{"spark_application_running_count": 1, "spark_executor_running_count": 1})

	testenv.Must(t, cluster.Client.Delete(t.Context(), dismissed))
	app.awaitExecutor(dismissed, v1beta2.ExecutorUnknownState)
	exit(t, driver, 0)
	app.await(v1beta2.CompletedState)
	app.expectStates("SUBMITTED RUNNING SUCCEEDING COMPLETED")
	expect(t, "executors", fmt.Sprint(app.Status.ExecutorState), "map[pi-exec-1:FAILED pi-exec-2:COMPLETED]")
	expect(t, "pod state", app.Status.DriverInfo.PodState, "Succeeded")
	cluster.AwaitEvents(t, app, "SparkApplicationAdded", "SparkApplicationSubmitted", "SparkDriverPending", "SparkDriverRunning", "SparkDriverCompleted",
		"SparkExecutorPending", "SparkExecutorRunning", "SparkExecutorFailed", "SparkExecutorUnknown", "SparkExecutorCompleted", "SparkApplicationCompleted")

	submit(t, usher.Namespace, "refused", withoutAccount).await(v1beta2.FailedState)
	want := map[string]float64{"spark_application_count": 2, "spark_application_running_count": 0, "spark_executor_running_count": 0}
	for _, name := range []string{
		"application_submit_count", "application_failed_submission_count", "application_success_count", "application_failure_count",
		"application_success_execution_time_seconds", "application_failure_execution_time_seconds",
		"application_submit_latency_seconds", "application_submit_latency_seconds_histogram",
		"application_start_latency_seconds", "application_start_latency_seconds_histogram", "executor_success_count", "executor_failure_count",
	} {
		want["spark_"+name] = 1
	}
	awaitMetrics(t, usher, want)
}

func awaitMetrics(t *testing.T, usher *testenv.Usher, want map[string]float64) {
	t.Helper()
	testenv.Eventually(t, func() error {
		metrics, err := usher.Replica().Metrics(t.Context())
		testenv.Must(t, err)
		for name, value := range want {
			if got := metrics.Sum(name); got != value || metrics[name] == nil {
				return fmt.Errorf("%s: got %v, want %v", name, got, value)
			}
		}
		return nil
	})
}

func withoutAccount(spec *v1beta2.SparkApplicationSpec) { spec.Driver.ServiceAccount = new("absent") }

func TestEndings(t *testing.T) {
	t.Parallel()
	inParallel(t, newUsher(t), map[string]func(*testing.T, string, string){
		"retried-until-failed": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, retried(1, 0))
			first := app.awaitDriver()
			exit(t, first, 3)
			second := app.awaitDriver(first)
			start(t, second)
			app.await(v1beta2.RunningState)
			exit(t, second, 4)
			app.await(v1beta2.FailedState, "driver container failed with ExitCode: 4")
			app.expectStates("SUBMITTED FAILING PENDING_RERUN SUBMITTED RUNNING FAILING FAILED")
			expect(t, "attempts", app.Status.ExecutionAttempts, 2)
			app.expectNoOrphan()
			cluster.AwaitEvents(t, app, "SparkDriverFailed", "SparkApplicationPendingRerun", "SparkApplicationFailed")
		},
		"always-reruns-a-success": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, func(spec *v1beta2.SparkApplicationSpec) { spec.RestartPolicy.Type = v1beta2.Always })
			first := app.awaitDriver()
			exit(t, first, 0)
			app.awaitDriver(first)
			app.expectStates("SUBMITTED SUCCEEDING PENDING_RERUN SUBMITTED")
		},
		"sidecar-outlives-spark": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, func(spec *v1beta2.SparkApplicationSpec) {
				spec.Driver.Sidecars = []corev1.Container{{Name: "proxy", Image: "registry.example/proxy:1"}}
			})
			report(t, app.awaitDriver(), corev1.PodRunning, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}})
			app.await(v1beta2.CompletedState)
		},
		"driver-lost": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name)
			driver := app.awaitDriver()
			report(t, driver, corev1.PodUnknown, corev1.ContainerState{})
			app.await(v1beta2.UnknownState)
			testenv.Must(t, cluster.Client.Delete(t.Context(), driver))
			app.await(v1beta2.FailedState, "driver pod not found")
			cluster.AwaitEvents(t, app, "SparkDriverUnknown", "SparkDriverNotFound")
		},
		"time-to-live": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name)
			exit(t, app.awaitDriver(), 0)
			app.await(v1beta2.CompletedState)
			app.patch(`{"spec": {"timeToLiveSeconds": 1}}`)
			awaitGone(t, app.SparkApplication)
		},
		"killed": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, func(spec *v1beta2.SparkApplicationSpec) { spec.RestartPolicy.Type = v1beta2.Always })
			start(t, app.awaitDriver())
			app.await(v1beta2.RunningState)
			app.patch(`{"metadata": {"labels": {"spark-application-state": "KILLED"}}}`)
			app.await(v1beta2.KilledState)
			expect(t, "submissions with objects", len(app.owned()), 0)
			expect(t, "no termination time", app.Status.TerminationTime.IsZero(), false)
		},
	})
}

func TestEdits(t *testing.T) {
	t.Parallel()
	inParallel(t, newUsher(t), map[string]func(*testing.T, string, string){
		"waits-for-the-old-driver": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, onNode)
			first := app.awaitDriver()
			app.patch(`{"spec": {"driver": {"podName": "renamed"}}}`)
			app.await(v1beta2.PendingRerunState, "waiting for the pod "+first.Name)
			letStop(t, first)
			expect(t, "driver", app.awaitDriver(first).Name, "renamed")
			app.expectStates("SUBMITTED INVALIDATING PENDING_RERUN SUBMITTED")
			expect(t, "attempts", app.Status.ExecutionAttempts, 1)
			app.expectNoOrphan()
		},
		"suspended-and-resumed": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, onNode)
			first := app.awaitDriver()
			app.patch(`{"spec": {"suspend": true}}`)
			app.await(v1beta2.SuspendingState, "to stop")
			letStop(t, first)
			app.await(v1beta2.SuspendedState)
			expect(t, "submissions with objects", len(app.owned()), 0)
			app.patch(`{"spec": {"suspend": false}}`)
			app.awaitDriver(first)
			app.expectStates("SUBMITTED SUSPENDING SUSPENDED RESUMING SUBMITTED")
			cluster.AwaitEvents(t, app, "SparkApplicationSuspending", "SparkApplicationSuspended", "SparkApplicationResuming")
		},
		"controls-are-no-edit": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name)
			exit(t, app.awaitDriver(), 0)
			app.await(v1beta2.CompletedState)
			app.patch(`{"metadata": {"labels": {"team": "a"}}, "spec": {"suspend": true, "timeToLiveSeconds": 3600}}`)
			app.until("the edit seen", func(s v1beta2.SparkApplicationStatus) bool { return s.ObservedGeneration == 2 })
			app.expectStates("SUBMITTED SUCCEEDING COMPLETED")
		},
		"managed-elsewhere": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, func(spec *v1beta2.SparkApplicationSpec) { spec.ManagedBy = new("kueue.x-k8s.io/multikueue") })
			// By the time a later application has run, this one has had its turn.
			later := submit(t, namespace, name+"-later")
			exit(t, later.awaitDriver(), 0)
			later.await(v1beta2.CompletedState)
			expect(t, "version", get[v1beta2.SparkApplication](t, namespace, name).ResourceVersion, app.ResourceVersion)
			expect(t, "submissions with objects", len(app.owned()), 0)
		},
	})
}

func TestTheStatusSaysWhyADriverCannotStart(t *testing.T) {
	t.Parallel()
	inParallel(t, newUsher(t, "--spark-start-timeout=3s"), map[string]func(*testing.T, string, string){
		"image": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name)
			driver := app.awaitDriver()
			failPull(t, driver)
			app.await(v1beta2.FailedState, "did not start within 3s", "ImagePullBackOff", "registry.example/spark")
			app.expectStates("SUBMITTED FAILED")
			awaitGone(t, driver)
		},
		"scheduling": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name)
			driver := app.awaitDriver()
			driver.Status.Conditions = []corev1.PodCondition{{
				Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: "Unschedulable", Message: "0/3 nodes are available: 3 Insufficient cpu.",
			}}
			testenv.Must(t, cluster.Client.Status().Update(t.Context(), driver))
			app.await(v1beta2.SubmittedState, "Insufficient cpu")
			start(t, driver)
			app.await(v1beta2.RunningState)
			expect(t, "message", app.Status.AppState.ErrorMessage, "")
		},
		"service-account": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, retried(0, 100), func(spec *v1beta2.SparkApplicationSpec) { spec.Driver.ServiceAccount = new("late") })
			app.await(v1beta2.FailedSubmissionState, `"late" not found`, "spark.drivers.namespaces")
			create(t, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "late"}})
			app.awaitDriver()
			expect(t, "attempts", app.Status.ExecutionAttempts, 1)
			app.expectNoOrphan()
			cluster.AwaitEvents(t, app, "SparkApplicationSubmissionFailed")
		},
		"config-map": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, func(spec *v1beta2.SparkApplicationSpec) { spec.SparkConfigMap = new("absent") })
			app.await(v1beta2.FailedState, "gave up after 3s of waiting for the ConfigMap absent")
			app.expectStates("SUBMITTED FAILED")
		},
		"name-taken": func(t *testing.T, namespace, name string) {
			theirs := &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name + "-driver", Labels: map[string]string{
					v1beta2.LabelAppName: name, v1beta2.LabelSparkRole: v1beta2.RoleDriver, v1beta2.LabelLaunchedByOperator: "true",
				}},
				Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "registry.example/other:1"}}},
			}
			create(t, theirs)
			app := submit(t, namespace, name)
			app.await(v1beta2.FailedState, "is not this application's")
			expect(t, "their pod", get[corev1.Pod](t, namespace, theirs.Name).ResourceVersion, theirs.ResourceVersion)
			expect(t, "submissions with objects", len(app.owned()), 0)
		},
	})
}
