//go:build live && peers

package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// query prints the sums of the numbers below 100 by their remainder, and two of the server's properties.
const query = `
import sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
rows = spark.sql("select id % 3 as rest, sum(id) as total from range(100) group by rest order by rest").collect()
print([tuple(row) for row in rows], spark.conf.get("spark.team.note"), "|", spark.conf.get("spark.team.shared"))
`

func TestPeerConnectClient(t *testing.T) {
	namespace := newNamespace(t, "connect")
	installUsher(t, values{
		"spark.drivers.namespaces": []string{namespace},
		"spark.defaults":           map[string]any{"driver": map[string]any{"coreRequest": "100m"}, "executor": map[string]any{"coreRequest": "100m"}},
	})
	noError(t, kube.Create(t.Context(), &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "conf"},
		Data:       map[string]string{"spark-defaults.conf": "spark.team.shared from a file\nspark.team.note overridden"},
	}))
	example, err := os.ReadFile(filepath.Join(moduleRoot, "examples", "spark-connect.yaml"))
	noError(t, err)
	connect := &v1alpha1.SparkConnect{}
	noError(t, yaml.UnmarshalStrict(example, connect))
	connect.Namespace, connect.Spec.Image = namespace, new(sparkImage(t))
	connect.Spec.SparkConf = map[string]string{"spark.team.note": "a b; $(false) 'c'", "spark.sql.shuffle.partitions": "2"}
	edit := func(patch string) {
		noError(t, kube.Patch(t.Context(), connect, client.RawPatch(types.MergePatchType, []byte(patch))))
	}
	noError(t, kube.Create(t.Context(), connect))
	edit(`{"spec": {"server": {"template": {"spec": {"volumes": [{"name": "conf", "configMap": {"name": "conf"}}],
		"containers": [{"name": "spark-kubernetes-driver", "volumeMounts": [{"name": "conf", "mountPath": "/opt/spark/conf"}]}]}}}}}`)

	first := wantRows(t, connect, nil, "a b; $(false) 'c'")
	if archfilter.RecordOf(first).Outcome != archfilter.Placed {
		t.Error("the server was not placed by architecture")
	}

	edit(`{"spec": {"sparkConf": {"spark.plugins": "com.example.Missing"}}}`)
	eventuallyWithin(t, sparkTimeout, "kubectl shows why the server fails", func(ctx context.Context) error {
		row, err := runCommand(ctx, "kubectl", "get", "sparkconn", "--namespace", namespace, "--output=wide")
		if err == nil && !strings.Contains(row, "java.lang.ClassNotFoundException: com.example.Missing") {
			return errors.New(row)
		}
		return err
	})

	edit(`{"spec": {"sparkConf": {"spark.plugins": null, "spark.team.note": "edited", "spark.connect.grpc.binding.port": "15003"}}}`)
	second := wantRows(t, connect, first, "edited")
	noError(t, kube.Delete(t.Context(), second))
	wantRows(t, connect, second, "edited")
}

// wantRows waits for a server other than the last, queries it through its Service, and returns its pod.
func wantRows(t *testing.T, connect *v1alpha1.SparkConnect, last *corev1.Pod, note string) *corev1.Pod {
	t.Helper()
	server, service := &corev1.Pod{}, &corev1.Service{}
	eventuallyWithin(t, sparkTimeout, "a new server is ready", func(ctx context.Context) error {
		connect.Status = v1alpha1.SparkConnectStatus{}
		noError(t, kube.Get(ctx, client.ObjectKeyFromObject(connect), connect))
		status := connect.Status
		err := kube.Get(ctx, client.ObjectKey{Namespace: connect.Namespace, Name: "notebooks-server"}, server)
		if err != nil || last != nil && server.UID == last.UID || status.State != v1alpha1.SparkConnectStateReady || status.Executors["running"] != 1 {
			return errors.Join(err, fmt.Errorf("the status is %+v", status))
		}
		return kube.Get(ctx, client.ObjectKey{Namespace: connect.Namespace, Name: status.Server.ServiceName}, service)
	})
	port := service.Spec.Ports[slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Name == "spark-connect-server" })].Port

	ctx, cancel := context.WithTimeout(t.Context(), sparkTimeout)
	defer cancel()
	got, err := runCommand(ctx, "env", "PYTHONPATH="+filepath.Dir(requireEnv(t, "CLUSTER_SPARK")),
		requireEnv(t, "USHER_CONNECT_CLIENT"), "-c", query, fmt.Sprintf("sc://%s:%d", service.Spec.ClusterIP, port))
	noError(t, err)
	if want := "[(0, 1683), (1, 1617), (2, 1650)] " + note + " | from a file\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	var executors corev1.PodList
	noError(t, kube.List(ctx, &executors, client.InNamespace(connect.Namespace), client.MatchingLabels{
		spark.LabelSparkRole: spark.RoleExecutor, spark.LabelSparkAppSelector: server.Labels[spark.LabelSparkAppSelector],
	}))
	if len(executors.Items) != 1 || !strings.Contains(sparkLog(t, connect.Namespace, executors.Items[0].Name), "Finished task") {
		t.Errorf("the server has %d executors, want one that ran tasks", len(executors.Items))
	}
	return server
}
