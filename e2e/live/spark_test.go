//go:build live

package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/placement/archfilter"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// sparkTimeout allows for several JVMs that start on a small node.
const sparkTimeout = 2 * timeout

func TestSpark(t *testing.T) {
	namespace := newNamespace(t, "spark")
	installUsher(t, values{"spark.drivers.namespaces": []string{namespace}})

	t.Run("Pi is computed by a real executor", func(t *testing.T) {
		t.Parallel()
		app := &spark.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "pi"}, Spec: sparkPi(t, "2")}
		app.Spec.Executor.DeleteOnTermination = new(false)
		noError(t, kube.Create(t.Context(), app))
		awaitSparkEnd(t, app, spark.CompletedState)
		if log := sparkLog(t, namespace, app.Status.DriverInfo.PodName); !strings.Contains(log, "Pi is roughly 3.1") {
			t.Errorf("the driver's log has no result:\n%s", log)
		}
		executors := slices.Collect(maps.Keys(app.Status.ExecutorState))
		if len(executors) != 1 || app.Status.ExecutorState[executors[0]] != spark.ExecutorCompletedState {
			t.Fatalf("got the executors %v, want one that completed", app.Status.ExecutorState)
		}
		if log := sparkLog(t, namespace, executors[0]); !strings.Contains(log, "Finished task") {
			t.Errorf("the executor ran no task:\n%s", log)
		}
		for _, name := range []string{app.Status.DriverInfo.PodName, executors[0]} {
			var pod corev1.Pod
			noError(t, kube.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &pod))
			if archfilter.RecordOf(&pod).Outcome != archfilter.Placed {
				t.Errorf("%s was not placed by architecture", name)
			}
		}
	})

	t.Run("a failing program is retried and ends FAILED", func(t *testing.T) {
		t.Parallel()
		app := &spark.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "failing"}, Spec: sparkPi(t)}
		app.Spec.MainApplicationFile = new("local:///no/such/program.py")
		app.Spec.RestartPolicy = spark.RestartPolicy{Type: spark.OnFailure, OnFailureRetries: new(int32(1)), OnFailureRetryInterval: new(int64(1))}
		noError(t, kube.Create(t.Context(), app))
		awaitSparkEnd(t, app, spark.FailedState)
		if s := app.Status; s.ExecutionAttempts != 2 || !strings.Contains(s.AppState.ErrorMessage, "ExitCode: 2") {
			t.Errorf("got %+v, want Python's exit code after two attempts", s)
		}
	})

	t.Run("a schedule fires", func(t *testing.T) {
		t.Parallel()
		schedule := &spark.ScheduledSparkApplication{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "often"},
			Spec:       spark.ScheduledSparkApplicationSpec{Schedule: "@every 5s", ConcurrencyPolicy: spark.ConcurrencyForbid, Template: sparkPi(t)},
		}
		// This file is empty, so a run needs no executor.
		schedule.Spec.Template.MainApplicationFile = new("local:///opt/spark/examples/src/main/python/__init__.py")
		noError(t, kube.Create(t.Context(), schedule))
		t.Cleanup(func() { noError(t, kube.Delete(context.Background(), schedule)) })
		eventuallyWithin(t, sparkTimeout, "a run has completed", func(ctx context.Context) error {
			if err := kube.Get(ctx, client.ObjectKeyFromObject(schedule), schedule); err != nil || len(schedule.Status.PastSuccessfulRunNames) == 0 {
				return errors.Join(err, fmt.Errorf("the status is %+v", schedule.Status))
			}
			return nil
		})
	})

	t.Run("a missing image is named", func(t *testing.T) {
		t.Parallel()
		app := &spark.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "no-image"}, Spec: sparkPi(t)}
		app.Spec.Image = new(registryHost + "/spark:absent")
		noError(t, kube.Create(t.Context(), app))
		t.Cleanup(func() { noError(t, kube.Delete(context.Background(), app)) })
		awaitSpark(t, app, timeout, func(s spark.ApplicationState) bool {
			return s.State == spark.SubmittedState && strings.Contains(s.ErrorMessage, "spark:absent")
		})
	})
}

func sparkPi(t *testing.T, arguments ...string) spark.SparkApplicationSpec {
	small := spark.SparkPodSpec{CoreRequest: new("100m"), Memory: new("512m"), ServiceAccount: new("spark")}
	return spark.SparkApplicationSpec{
		Type: spark.PythonApplicationType, SparkVersion: "4.1.2", Image: new(sparkImage(t)),
		MainApplicationFile: new("local:///opt/spark/examples/src/main/python/pi.py"), Arguments: arguments,
		Driver: spark.DriverSpec{SparkPodSpec: small}, Executor: spark.ExecutorSpec{SparkPodSpec: small},
	}
}

func awaitSpark(t *testing.T, app *spark.SparkApplication, limit time.Duration, reached func(spark.ApplicationState) bool) {
	t.Helper()
	eventuallyWithin(t, limit, app.Name+" reaches its state", func(ctx context.Context) error {
		if err := kube.Get(ctx, client.ObjectKeyFromObject(app), app); err != nil || !reached(app.Status.AppState) {
			return errors.Join(err, fmt.Errorf("the status is %+v", app.Status))
		}
		return nil
	})
}

func awaitSparkEnd(t *testing.T, app *spark.SparkApplication, want spark.ApplicationStateType) {
	t.Helper()
	awaitSpark(t, app, sparkTimeout, func(s spark.ApplicationState) bool {
		return s.State == spark.CompletedState || s.State == spark.FailedState
	})
	if app.Status.AppState.State != want {
		t.Fatalf("got %+v, want %s", app.Status.AppState, want)
	}
}

func sparkLog(t *testing.T, namespace, pod string) string {
	t.Helper()
	log, err := clientset.CoreV1().Pods(namespace).GetLogs(pod, &corev1.PodLogOptions{}).DoRaw(t.Context())
	noError(t, err)
	return string(log)
}
