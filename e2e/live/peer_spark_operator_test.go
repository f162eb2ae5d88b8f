//go:build live && peers

package live

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// operatorName is that of the Spark operator's release and namespace, and operatorAccount is the one that its chart makes for drivers.
const operatorName, operatorAccount = "spark-operator", "spark-operator-spark"

// startConnectServer stands in for the script that the operator calls, which PySpark's copy of Spark lacks.
const startConnectServer = `#!/bin/sh
exec "$SPARK_HOME/bin/spark-submit" --class org.apache.spark.sql.connect.service.SparkConnectServer "$@"
`

// installSparkOperator installs the operator's own chart for one namespace, and returns the chart and a file of its values.
func installSparkOperator(t testing.TB, namespace string, flags ...string) (chart, valuesFile string) {
	t.Helper()
	pushImageOn(t, sparkImage(t), operatorName, "/spark-operator", map[string][]byte{"spark-operator": readProgram(t, "USHER_SPARK_OPERATOR")})
	chart, valuesFile = filepath.Join(requireEnv(t, "USHER_SPARK_OPERATOR_SOURCE"), "charts", "spark-operator-chart"), filepath.Join(t.TempDir(), "values.yaml")
	text := fmt.Appendf(nil, "image: {registry: %q, repository: %s, tag: latest}\nspark: {jobNamespaces: [%s]}\n", registryHost, operatorName, namespace)
	noError(t, os.WriteFile(valuesFile, text, 0o600))
	t.Cleanup(func() {
		_, err := runHelm(context.Background(), "uninstall", operatorName, "--namespace", operatorName, "--ignore-not-found", "--wait")
		noError(t, err)
	})
	dumpOnFailure(t, operatorName)
	helm(t, append([]string{"install", operatorName, chart, "--namespace", operatorName, "--create-namespace", "--values", valuesFile, "--wait"}, flags...)...)
	return chart, valuesFile
}

func TestPeerSparkOperator(t *testing.T) {
	withoutUsher(t)
	namespace := createNamespace(t, metav1.ObjectMeta{Name: "etl"})
	chart, valuesFile := installSparkOperator(t, namespace)
	placeholders := []string{"CHART", chart, "INSTALLED_VERSION", "2.5.0", "operator-values.yaml", valuesFile}
	over, back := stepsOf(t, "spark-migration.md", "Move to Usher", 5, placeholders...), stepsOf(t, "spark-migration.md", "Move back", 4, placeholders...)

	sleeper := func(name string) *spark.SparkApplication {
		return &spark.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: sleeperSpec(t, operatorAccount, 0)}
	}
	flawed := sleeper("flawed")
	flawed.Spec.Driver.Memory = new("lots")
	held, drivers := map[string]*spark.SparkApplication{}, map[string]*corev1.Pod{}
	hold := func(name string) {
		held[name] = startHeldApplication(t, namespace, name, operatorAccount)
		drivers[name] = awaitHeld(t, held[name])
	}
	var connect *v1alpha1.SparkConnect
	checkBeside(t, "spark", sleeper("valid"), flawed, "spec.driver.memory", func(mode string) {
		hold(mode)
		if connect == nil {
			connect = startOperatorsServer(t, namespace)
		}
	})
	schedule, ended := startMinutely(t, namespace, operatorAccount), sleeper("ended")
	noError(t, kube.Create(t.Context(), ended))
	awaitSparkEnd(t, ended, spark.CompletedState)
	awaitNextRun(t, schedule)
	server, work := podNamed(t, namespace, connect.Status.Server.PodName), snapshot(t, namespace, "sparkapp,scheduledsparkapp,sparkconn")
	services := snapshot(t, namespace, "service/notebooks-server", "service/audit-ui-svc")
	carriesOn := func(name string) {
		t.Helper()
		replaceExecutor(t, held[name])
		finishApplication(t, held[name], drivers[name])
		awaitNextRun(t, schedule)
		awaitObject(t, connect, "is ready", func() bool { return connect.Status.State == v1alpha1.SparkConnectStateReady })
		wantSamePods(t, server)
		wantKept(t, work, "spec", "metadata.generation")
		wantKept(t, services, "spec.clusterIP", "spec.ports")
		wantOneRunEachMinute(t, schedule)
	}

	for i, step := range over {
		if step(); i == 2 {
			recordObjects(t, "e2e/spark/testdata/operator.jsonl", namespace, "sparkapp,scheduledsparkapp,sparkconn,pods,services")
		}
	}
	awaitUsher(t)
	carriesOn("admission")
	hold("usher")

	for _, step := range back {
		step()
	}
	carriesOn("usher")
	// The operator began this one, Usher followed it, and the operator ends it.
	finishApplication(t, held["audit"], drivers["audit"])
	if awaitSparkEnd(t, ended, spark.CompletedState); ended.Status.ExecutionAttempts != 1 {
		t.Errorf("the application that had ended has %+v", ended.Status)
	}
}

func startOperatorsServer(t *testing.T, namespace string) *v1alpha1.SparkConnect {
	t.Helper()
	image := pushImageOn(t, sparkImage(t), "spark-connect", "/opt/spark-entrypoint", map[string][]byte{"opt/spark/sbin/start-connect-server.sh": []byte(startConnectServer)})
	connect := &v1alpha1.SparkConnect{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "notebooks"}, Spec: v1alpha1.SparkConnectSpec{
		SparkVersion: "4.1.2", Image: &image, SparkConf: map[string]string{"spark.kubernetes.executor.request.cores": "100m"},
	}}
	connect.Spec.Server.Template = &runtime.RawExtension{Raw: fmt.Appendf(nil, `{"spec": {"serviceAccountName": %q, "containers": [{"name": %q}]}}`, operatorAccount, spark.DriverContainerName)}
	connect.Spec.Executor.Instances, connect.Spec.Executor.Memory = new(int32(1)), new("512m")
	noError(t, kube.Create(t.Context(), connect))
	awaitObject(t, connect, "is ready", func() bool {
		return connect.Status.State == v1alpha1.SparkConnectStateReady && connect.Status.Executors["running"] == 1
	})
	return connect
}

// replaceExecutor deletes the application's executor, and waits until its status shows another one running.
func replaceExecutor(t *testing.T, app *spark.SparkApplication) {
	t.Helper()
	noError(t, kube.Get(t.Context(), client.ObjectKeyFromObject(app), app))
	earlier := app.Status.ExecutorState
	kubectl(t, "delete", "pods", "--namespace", app.Namespace, "--selector", spark.LabelAppName+"="+app.Name+","+spark.LabelSparkRole+"="+spark.RoleExecutor)
	awaitObject(t, app, "has a new executor", func() bool {
		for name, state := range app.Status.ExecutorState {
			if earlier[name] == "" && state == spark.ExecutorRunningState {
				return true
			}
		}
		return false
	})
}
