//go:build live

package live

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/spark/sparksubmit"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// The program comes from a ConfigMap, and its one task reports what the executor sees.
const sparkProbe = `
import os
from pyspark import SparkContext
sc = SparkContext()
seen = sc.parallelize([1], 1).map(lambda _: [os.environ["GREETING"], os.environ["WORKER"], open("/job/note").read()]).first()
print("seen:", *seen, sc.getConf().get("spark.test.default"))
`

// Only a real driver shows what Spark makes of the executors' template.
func TestSparkExecutorsGetTheirFields(t *testing.T) {
	namespace := newNamespace(t, "submission")
	installUsher(t, values{"spark.drivers.namespaces": []string{namespace}})
	files := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "job"}, Data: map[string]string{
		"probe.py": sparkProbe, "note": "mounted", "spark-defaults.conf": "spark.test.default merged\nspark.executor.pyspark.memory 900m\n",
	}}
	noError(t, kube.Create(t.Context(), files))

	app := &spark.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "probe"}, Spec: sparkPi(t)}
	app.Spec.MainApplicationFile, app.Spec.SparkConfigMap = new("local:///etc/spark/conf/probe.py"), &files.Name
	executor := &app.Spec.Executor
	executor.DeleteOnTermination, executor.MemoryLimit, executor.TerminationGracePeriodSeconds = new(false), new("2g"), new(int64(7))
	executor.ConfigMaps = []spark.NamePath{{Name: files.Name, Path: "/job"}}
	executor.Env = []corev1.EnvVar{{Name: "GREETING", Value: "hello"}, {Name: "WORKER", Value: "worker-$(SPARK_EXECUTOR_ID)"}}
	noError(t, kube.Create(t.Context(), app))
	awaitSparkEnd(t, app, spark.CompletedState)

	if log := sparkLog(t, namespace, app.Status.DriverInfo.PodName); !strings.Contains(log, "seen: hello worker-1 mounted merged") {
		t.Errorf("the executor did not see its variables, its mount or the default:\n%s", log)
	}
	foretold, err := sparksubmit.Build(app, sparksubmit.Input{SparkConfigMap: files})
	noError(t, err)
	var pods corev1.PodList
	noError(t, kube.List(t.Context(), &pods, client.InNamespace(namespace), client.MatchingLabels{spark.LabelSparkRole: spark.RoleExecutor}))
	if len(pods.Items) != 1 {
		t.Fatalf("got %d executors, want 1", len(pods.Items))
	}
	pod := pods.Items[0].Spec
	if got, want := pod.Containers[0].Resources, foretold.Executor.Spec.Containers[0].Resources; !got.Requests.Memory().Equal(*want.Requests.Memory()) ||
		!got.Requests.Cpu().Equal(*want.Requests.Cpu()) || got.Limits.Memory().String() != "2Gi" {
		t.Errorf("the executor's size is %v, but gangs are sized for %v", got, want)
	}
	if seconds := *pod.TerminationGracePeriodSeconds; seconds != 7 {
		t.Errorf("the grace period is %d s, want 7", seconds)
	}
}
