package spark

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// poll is one version of an application that a client might read, beside the truth.
type poll struct {
	status v1beta2.SparkApplicationStatus
	state  v1beta2.ApplicationStateType
	// started is whether the driver had started by then, and outcome is how the application ends.
	started bool
	outcome v1beta2.ApplicationStateType
}

// A reader says how its client would be misled by a status. It is never given an object that has none.
type reader func(poll) error

func airflowOperator(p poll) error {
	switch {
	case p.status.DriverInfo.PodName == "":
		return errors.New("finds no pod for the log")
	case p.state == v1beta2.FailedState && p.status.AppState.ErrorMessage == "":
		return errors.New("raises an error with no message")
	case p.state != v1beta2.SubmittedState && p.state != v1beta2.FailedState && !p.started:
		return errors.New("asks for the log of a driver that has not started")
	}
	return nil
}

// takesAsFinal is a client that stops at COMPLETED or at one of the failures.
func takesAsFinal(failures ...v1beta2.ApplicationStateType) reader {
	return func(p poll) error {
		if p.state == v1beta2.CompletedState && p.outcome != v1beta2.CompletedState || slices.Contains(failures, p.state) && p.outcome != v1beta2.FailedState {
			return fmt.Errorf("stops, though the application goes on to %s", p.outcome)
		}
		return nil
	}
}

var (
	airflowSensor = takesAsFinal(v1beta2.FailedState, v1beta2.UnknownState)
	kueue         = takesAsFinal(v1beta2.FailedState, v1beta2.FailedSubmissionState)
)

func flyte(p poll) error {
	if p.started && p.status.SparkApplicationID == "" || p.state == p.outcome && p.status.TerminationTime.IsZero() {
		return errors.New("cannot link to the logs")
	}
	return takesAsFinal(v1beta2.FailedState, v1beta2.FailedSubmissionState)(p)
}

func argoCD(p poll) error {
	if p.state == v1beta2.NewState {
		return errors.New("finds no applicationState")
	}
	return takesAsFinal(v1beta2.FailedState, v1beta2.FailedSubmissionState)(p)
}

var everyClient = map[string]reader{"Airflow's operator": airflowOperator, "Airflow's sensor": airflowSensor, "Flyte": flyte, "Argo CD": argoCD, "Kueue": kueue}

// expectNoneMisled shows the readers every version of a finished application. started is the version of the driver that started, if one did.
func (a *application) expectNoneMisled(started string, readers map[string]reader) {
	a.t.Helper()
	// The first version is as it was created.
	for _, version := range a.upTo(a.t, a.ResourceVersion)[1:] {
		order, err := resourceversion.CompareResourceVersion(started, version.ResourceVersion)
		seen := poll{status: version.Status, state: version.Status.AppState.State, started: err == nil && order < 0, outcome: a.Status.AppState.State}
		for name, read := range readers {
			if err := read(seen); err != nil {
				a.t.Errorf("in state %q, %s %v", seen.state, name, err)
			}
		}
	}
}

// send creates an application from the raw spec that a client sends.
func send(t *testing.T, namespace, name, spec string) *application {
	t.Helper()
	object := &unstructured.Unstructured{}
	testenv.Must(t, yaml.Unmarshal(fmt.Appendf(nil,
		"{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, metadata: {namespace: %s, name: %s}, spec: %s}", namespace, name, spec), object))
	recorded := record(t, namespace, name)
	create(t, object)
	return &application{SparkApplication: get[v1beta2.SparkApplication](t, namespace, name), history: recorded, t: t}
}

// runToEnd has the driver start slowly, run one executor and exit. It returns the version in which the driver started.
func (a *application) runToEnd(driver *corev1.Pod, code int32, outcome v1beta2.ApplicationStateType) (started string) {
	a.t.Helper()
	failPull(a.t, driver)
	a.await(v1beta2.SubmittedState, "ImagePullBackOff")
	start(a.t, driver)
	started = driver.ResourceVersion
	executor := addExecutor(a.t, driver, 1)
	start(a.t, executor)
	// Argo CD and Kueue take the application for healthy once they count its instances here.
	a.awaitExecutor(executor, v1beta2.ExecutorRunningState)
	a.await(v1beta2.RunningState)
	exit(a.t, driver, code)
	a.await(outcome)
	return started
}

func TestClients(t *testing.T) {
	t.Parallel()
	usher := newUsher(t, "--spark-ingress-url-format={{$appName}}.spark.example.com")
	inParallel(t, usher, map[string]func(*testing.T, string, string){
		"airflow": func(t *testing.T, namespace, _ string) {
			name := strings.Repeat("a", 63)
			app := send(t, namespace, name, `{type: Python, mode: cluster, sparkVersion: 3.5.3, image: "registry.example/spark:3.5.3",
				mainApplicationFile: "local:///job.py", labels: {dag_id: etl}, nodeSelector: {}, restartPolicy: {type: Never},
				driver: {serviceAccount: spark, labels: {dag_id: etl, try_number: "1"}, affinity: {}, nodeSelector: {}, tolerations: []},
				executor: {instances: 1, affinity: {}, nodeSelector: {}}}`)
			driver := app.awaitDriver()
			expect(t, "pod", driver.Name, name+"-driver")
			expect(t, "container", driver.Spec.Containers[0].Name, "spark-kubernetes-driver")
			var found corev1.PodList
			testenv.Must(t, cluster.Client.List(t.Context(), &found, client.InNamespace(namespace),
				client.MatchingLabels{"spark-role": "driver", "dag_id": "etl", "try_number": "1"}))
			expect(t, "pods to reattach to", len(found.Items), 1)
			app.expectNoneMisled(app.runToEnd(driver, 1, v1beta2.FailedState), everyClient)
		},
		"flyte": func(t *testing.T, namespace, name string) {
			app := send(t, namespace, name, `{type: Python, sparkVersion: "", image: "registry.example/flyte:1", serviceAccount: spark,
				mainApplicationFile: "local:///usr/local/bin/entrypoint.py", arguments: [pyflyte-execute],
				sparkConf: {spark.kubernetes.driver.limit.cores: "1", spark.kubernetes.executor.limit.cores: "1"},
				restartPolicy: {type: OnFailure, onSubmissionFailureRetries: 14},
				driver: {securityContext: {runAsUser: 1000, fsGroup: 1000}}, executor: {securityContext: {runAsUser: 1000, fsGroup: 1000}}}`)
			driver := app.awaitDriver()
			expect(t, "account", driver.Spec.ServiceAccountName, "spark")
			expect(t, "UI", app.Status.DriverInfo.WebUIIngressAddress, "http://flyte.spark.example.com")
			// Flyte retries a run itself.
			app.expectNoneMisled(app.runToEnd(driver, 1, v1beta2.FailedState), everyClient)
			expect(t, "attempts", app.Status.ExecutionAttempts, 1)
		},
		"argo-cd": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, func(spec *v1beta2.SparkApplicationSpec) {
				spec.Driver.Env = []corev1.EnvVar{{Name: "MODE", Value: "batch"}}
			})
			app.expectNoneMisled(app.runToEnd(app.awaitDriver(), 0, v1beta2.CompletedState), everyClient)
			expect(t, "writes of the spec", app.Generation, 1)
			expect(t, "length of the user's list", len(app.Spec.Driver.Env), 1)
		},
		"kueue": func(t *testing.T, namespace, name string) {
			app := submit(t, namespace, name, func(spec *v1beta2.SparkApplicationSpec) { spec.Suspend = new(true) })
			expect(t, "mode", app.Spec.Mode, v1beta2.ClusterMode)
			expect(t, "instances", *app.Spec.Executor.Instances, 1)
			app.await(v1beta2.SuspendedState)
			app.patch(`{"spec": {"suspend": false,
				"driver": {"nodeSelector": {"flavor": "spot"}, "labels": {"kueue.x-k8s.io/podset": "driver"}, "tolerations": [{"key": "spot", "operator": "Exists"}],
					"template": {"spec": {"containers": [{"name": "spark-kubernetes-driver"}]}}},
				"executor": {"nodeSelector": {"flavor": "spot"}, "template": {"spec": {"containers": [{"name": "spark-kubernetes-executor"}]}}}}}`)
			driver := app.awaitDriver()
			expect(t, "flavor", driver.Spec.NodeSelector["flavor"], "spot")
			app.expectNoneMisled(app.runToEnd(driver, 0, v1beta2.CompletedState), map[string]reader{"Kueue": kueue, "Argo CD": argoCD})
			app.expectStates("SUSPENDING SUSPENDED RESUMING SUBMITTED RUNNING SUCCEEDING COMPLETED")
			expect(t, "drivers", app.driversUpTo(t, driver), 1)
		},
	})
}

func TestClientsLearnOfAQuota(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	limitPods(t, namespace, 0)
	reconcileSteadily(t, namespace)
	app := submit(t, namespace, "pi")
	app.await(v1beta2.FailedState, "exceeded quota: team")
	app.expectNoneMisled("", everyClient)
	expect(t, "submissions with objects", len(app.owned()), 0)
}

func TestClientsNeverSeeATemporaryError(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	var mu sync.Mutex
	failures := map[string][]int{
		"configmaps": {http.StatusTooManyRequests},
		"pods":       {http.StatusInternalServerError, http.StatusConflict, http.StatusGatewayTimeout},
	}
	inBackground(t, func() {
		reconcile(t.Context(), t, namespace, func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
			mu.Lock()
			defer mu.Unlock()
			resource := request.URL.Path[strings.LastIndexByte(request.URL.Path, '/')+1:]
			if len(failures[resource]) == 0 {
				return next.RoundTrip(request)
			}
			code := failures[resource][0]
			failures[resource] = failures[resource][1:]
			return &http.Response{StatusCode: code, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("")), Request: request}, nil
		})
	})
	app := submit(t, namespace, "pi")
	app.expectNoneMisled(app.runToEnd(app.awaitDriver(), 0, v1beta2.CompletedState), everyClient)
	app.expectStates("SUBMITTED RUNNING SUCCEEDING COMPLETED")
	expect(t, "submission attempts", app.Status.SubmissionAttempts, 1)
	expect(t, "the wait was explained", slices.ContainsFunc(app.upTo(t, app.ResourceVersion), func(version *v1beta2.SparkApplication) bool {
		return strings.HasPrefix(version.Status.AppState.ErrorMessage, "retrying: creating the ConfigMap")
	}), true)
}

func TestALateConfigMapIsWaitedFor(t *testing.T) {
	t.Parallel()
	app := submit(t, newNamespace(t), "pi", func(spec *v1beta2.SparkApplicationSpec) { spec.SparkConfigMap = new("conf") })
	reconcileSteadily(t, app.Namespace)
	app.await(v1beta2.SubmittedState, "waiting for the ConfigMap conf")
	create(t, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: app.Namespace, Name: "conf"},
		Data:       map[string]string{"spark-defaults.conf": "spark.driver.cores 3\n"},
	})
	driver := app.awaitDriver()
	expect(t, "cores", driver.Spec.Containers[0].Resources.Requests.Cpu().Value(), 3)
	app.expectNoneMisled(app.runToEnd(driver, 0, v1beta2.CompletedState), everyClient)
}
