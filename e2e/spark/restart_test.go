package spark

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// writesToDriver are two ConfigMaps, two Services and the pod.
const writesToDriver = 5

// Each application's history fails its test if there are ever two drivers.
func TestRestartAfterEachWrite(t *testing.T) {
	t.Parallel()
	for name, run := range map[string]func(*testing.T, string){
		"retry": func(t *testing.T, namespace string) {
			app := submit(t, namespace, "pi", retried(1, 0), func(spec *v1beta2.SparkApplicationSpec) { spec.DriverPodDisruptionBudget = new(true) })
			first := app.awaitDriver()
			exit(t, first, 1)
			second := app.awaitDriver(first)
			exit(t, second, 0)
			app.await(v1beta2.CompletedState)
			app.expectStates("SUBMITTED FAILING PENDING_RERUN SUBMITTED SUCCEEDING COMPLETED")
			expect(t, "drivers", app.driversUpTo(t, second), 2)
			expect(t, "attempts", app.Status.ExecutionAttempts, 2)
			expect(t, "objects", fmt.Sprint(app.owned()), fmt.Sprint(map[string]int{app.Status.SubmissionID: writesToDriver}))
			expect(t, "UI", app.Status.DriverInfo.WebUIServiceName, "pi-ui-svc")
		},
		"edit and kill": func(t *testing.T, namespace string) {
			app := submit(t, namespace, "pi", onNode)
			first := app.awaitDriver()
			app.patch(`{"spec": {"driver": {"podName": "renamed"}}}`)
			app.await(v1beta2.PendingRerunState, "to stop")
			letStop(t, first)
			second := app.awaitDriver(first)
			expect(t, "drivers", app.driversUpTo(t, second), 2)
			app.expectNoOrphan()
			app.patch(`{"metadata": {"labels": {"spark-application-state": "KILLED"}}}`)
			letStop(t, second)
			app.await(v1beta2.KilledState)
			expect(t, "submissions with objects", len(app.owned()), 0)
		},
		"suspend": func(t *testing.T, namespace string) {
			app := submit(t, namespace, "pi")
			first := app.awaitDriver()
			app.patch(`{"spec": {"suspend": true}}`)
			app.await(v1beta2.SuspendedState)
			expect(t, "submissions with objects", len(app.owned()), 0)
			app.patch(`{"spec": {"suspend": false}}`)
			expect(t, "drivers", app.driversUpTo(t, app.awaitDriver(first)), 2)
			app.expectNoOrphan()
		},
		"Connect server": func(t *testing.T, namespace string) {
			s := serve(t, namespace, func(spec *v1alpha1.SparkConnectSpec) {
				spec.Server.Template = raw(`{"spec": {"nodeName": "node"}}`)
				for key, value := range map[string]string{"mount.path": "/data", "options.claimName": "OnDemand", "options.storageClass": "fast", "options.sizeLimit": "1Gi"} {
					spec.SparkConf["spark.kubernetes.driver.volumes.persistentVolumeClaim.data."+key] = value
				}
			})
			first := s.awaitPod()
			s.patch(`{"spec": {"server": {"cores": 2, "service": {"metadata": {"name": "renamed"}}}}}`)
			letStop(t, first)
			second := s.awaitPod(first)
			exit(t, second, 1)
			s.await(v1alpha1.SparkConnectStateNotReady, "ExitCode: 1")
			testenv.Must(t, cluster.Client.Delete(t.Context(), second, client.GracePeriodSeconds(0)))
			third := s.awaitPod(first, second)
			becomeReady(t, third)
			s.await(v1alpha1.SparkConnectStateReady)
			expect(t, "objects", s.owned(third), "ConfigMap/notebooks-conf PersistentVolumeClaim Pod/notebooks-server Service/renamed")
		},
		"quota that the application fills": func(t *testing.T, namespace string) {
			limitPods(t, namespace, 2)
			app := submit(t, namespace, "pi")
			expect(t, "drivers", app.driversUpTo(t, app.awaitDriver()), 1)
			app.expectStates("SUBMITTED")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			namespace := newNamespace(t)
			crashAfterEachWrite(t, namespace)
			run(t, namespace)
		})
	}
}

// A webhook can answer so, and then no event follows.
func TestConflictWithoutAChangeIsRetried(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	app := submit(t, namespace, "pi")
	var statusWrites atomic.Int32
	inBackground(t, func() {
		reconcile(t.Context(), t, namespace, func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
			if strings.HasSuffix(request.URL.Path, "/status") && statusWrites.Add(1) <= 3 {
				return &http.Response{StatusCode: http.StatusConflict, Body: http.NoBody}, nil
			}
			return next.RoundTrip(request)
		})
	})
	app.await(v1beta2.SubmittedState)
}

func TestEditWhileDown(t *testing.T) {
	t.Parallel()
	for writes := 1; writes <= writesToDriver+1; writes++ {
		t.Run(fmt.Sprintf("after %d writes", writes), func(t *testing.T) {
			t.Parallel()
			app := submit(t, newNamespace(t), "pi")
			crashAfter(t, app.Namespace, writes)
			app.patch(`{"spec": {"driver": {"podName": "renamed"}}}`)
			reconcileSteadily(t, app.Namespace)
			app.until("the renamed driver", func(s v1beta2.SparkApplicationStatus) bool { return s.DriverInfo.PodName == "renamed" })
			app.awaitDriver()
			expect(t, "objects", fmt.Sprint(app.owned()), fmt.Sprint(map[string]int{app.Status.SubmissionID: writesToDriver}))
		})
	}
}

func TestAnUpgradeRerunsNothing(t *testing.T) {
	t.Parallel()
	for name, leftByOldVersion := range map[string]v1beta2.SparkApplicationStatus{
		"older kind of hash":       {SpecHash: "v0:1234"},
		"spec encoded another way": {SpecHash: "v1:1234", ObservedGeneration: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := submit(t, newNamespace(t), "pi")
			crashAfter(t, app.Namespace, writesToDriver+1)
			driver := app.awaitDriver()
			app.Status.SpecHash, app.Status.ObservedGeneration = leftByOldVersion.SpecHash, leftByOldVersion.ObservedGeneration
			testenv.Must(t, cluster.Client.Status().Update(t.Context(), app.SparkApplication))
			exit(t, driver, 0)
			reconcileSteadily(t, app.Namespace)
			app.await(v1beta2.CompletedState)
			app.expectStates("SUBMITTED SUCCEEDING COMPLETED")
		})
	}
}

func TestTheOperatorsApplicationsAreAdopted(t *testing.T) {
	t.Parallel()
	for _, left := range []v1beta2.ApplicationStateType{v1beta2.NewState, v1beta2.SubmittedState, v1beta2.RunningState} {
		t.Run("in state "+string(left), func(t *testing.T) {
			t.Parallel()
			app := submit(t, newNamespace(t), "pi")
			driver := startAsOperator(t, app, left)
			executor := addExecutor(t, driver, 1)
			start(t, executor)

			reconcileSteadily(t, app.Namespace)
			app.awaitExecutor(executor, v1beta2.ExecutorRunningState)
			exit(t, driver, 0)
			app.await(v1beta2.CompletedState)
			expect(t, "application ID", app.Status.SparkApplicationID, "spark-0123")
			expect(t, "attempts", app.Status.ExecutionAttempts, 1)
			expect(t, "driver", get[corev1.Pod](t, app.Namespace, driver.Name).UID, driver.UID)

			// From here on an edit is noticed, and what the operator made is cleared away.
			app.patch(`{"spec": {"arguments": ["20"]}}`)
			app.awaitDriver(driver)
			app.expectNoOrphan()
		})
	}
}

// startAsOperator leaves what the Spark operator does, and returns the running driver. In NewState it has written no status.
func startAsOperator(t *testing.T, app *application, state v1beta2.ApplicationStateType) *corev1.Pod {
	t.Helper()
	id := uuid.NewString()
	named := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Namespace: app.Namespace, Name: name,
			Labels:          map[string]string{v1beta2.LabelAppName: app.Name, v1beta2.LabelSubmissionID: id},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(app.SparkApplication, v1beta2.GroupVersion.WithKind(v1beta2.SparkApplicationKind))},
		}
	}
	create(t, &corev1.Service{ObjectMeta: named("pi-ui-svc"), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 4040}}}})
	driver := &corev1.Pod{ObjectMeta: named("pi-driver"), Spec: corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: v1beta2.DriverContainerName, Image: *app.Spec.Image}},
	}}
	driver.Labels[v1beta2.LabelLaunchedByOperator], driver.Labels[v1beta2.LabelSparkRole] = "true", v1beta2.RoleDriver
	driver.Labels[v1beta2.LabelSparkAppSelector] = "spark-0123"
	create(t, driver)
	start(t, driver)
	if state != v1beta2.NewState {
		app.Status = v1beta2.SparkApplicationStatus{
			AppState: v1beta2.ApplicationState{State: state}, DriverInfo: v1beta2.DriverInfo{PodName: driver.Name},
			SubmissionID: id, SubmissionAttempts: 1, ExecutionAttempts: 1, LastSubmissionAttemptTime: metav1.NewTime(time.Now().Add(-time.Hour)),
		}
		testenv.Must(t, cluster.Client.Status().Update(t.Context(), app.SparkApplication))
	}
	return driver
}
