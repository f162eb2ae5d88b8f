package sparksubmit_test

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
)

func buildServer(t *testing.T, spec string) (*sparksubmit.Submission, map[string]string) {
	t.Helper()
	connect := &v1alpha1.SparkConnect{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "bi"}}
	if err := yaml.UnmarshalStrict([]byte(`{sparkVersion: 4.1.2, image: spark, `+spec+`}`), &connect.Spec); err != nil {
		t.Fatal(err)
	}
	server, err := sparksubmit.Build(sparksubmit.ServerApplication(connect), sparksubmit.Input{SubmissionID: "id"})
	if err != nil {
		t.Fatal(err)
	}
	properties, err := sparksubmit.ParseProperties(server.ConfigMaps[0].Data["spark.properties"])
	if err != nil {
		t.Fatal(err)
	}
	return server, properties
}

func TestAServersProperties(t *testing.T) {
	for spec, want := range map[string]map[string]string{
		``: {
			"spark.executor.instances": "2", "spark.kubernetes.executor.podNamePrefix": "bi", "spark.kubernetes.driver.pod.name": "bi-server",
			"spark.kubernetes.executor.label.sparkoperator.k8s.io/connect-name": "bi", "spark.kubernetes.executor.label.sparkoperator.k8s.io/app-name": "",
		},
		`sparkConf: {spark.executor.instances: "5"}`:                             {"spark.executor.instances": "5"},
		`dynamicAllocation: {enabled: true}`:                                     {"spark.executor.instances": "", "spark.dynamicAllocation.shuffleTracking.enabled": "true"},
		`hadoopConf: {fs.a: "1", spark.hadoop.fs.b: "2"}`:                        {"spark.hadoop.fs.a": "1", "spark.hadoop.fs.b": "2"},
		`sparkConf: {spark.driver.host: elsewhere}`:                              {"spark.driver.host": ""},
		`executor: {template: {spec: {containers: [{name: x, image: theirs}]}}}`: {"spark.kubernetes.executor.container.image": "theirs"},
		`sparkConf: {spark.secret: "a b; $(reboot) 'c'\nspark.master=local"}`:    {"spark.secret": "a b; $(reboot) 'c'\nspark.master=local"},
	} {
		_, got := buildServer(t, spec)
		for key, value := range want {
			if got[key] != value {
				t.Errorf("{%s}: %s is %q, want %q", spec, key, got[key], value)
			}
		}
	}
}

func TestAServersPod(t *testing.T) {
	const container = `server: {cores: 2, memory: 2g, template: {spec: {containers: [{name: spark-kubernetes-driver, %s}], volumes: [{name: conf, emptyDir: {}}]}}}`
	for spec, want := range map[string]string{
		`server: {cores: 2, memory: 2g}`:                               "spark  cpu 2/0 memory 2432Mi/2432Mi probe 15002",
		fmt.Sprintf(container, `resources: {limits: {cpu: 500m}}`):     "spark  cpu 0/500m memory 2432Mi/2432Mi probe 15002",
		fmt.Sprintf(container, `resources: {requests: {memory: 1Gi}}`): "spark  cpu 2/0 memory 1Gi/0 probe 15002",
		fmt.Sprintf(container, `image: own, imagePullPolicy: Always`):  "own Always cpu 2/0 memory 2432Mi/2432Mi probe 15002",
		fmt.Sprintf(container, `command: [sleep], ports: [{name: spark-connect, containerPort: 15002}], volumeMounts: [{name: conf, mountPath: /opt/spark/conf}]`): "spark  cpu 2/0 memory 2432Mi/2432Mi probe 15002",
		`sparkConf: {spark.connect.grpc.binding.port: "9000"}`:       "spark  cpu 1/0 memory 1408Mi/1408Mi probe 9000",
		`sparkConf: {spark.connect.grpc.binding.address: 127.0.0.1}`: "spark  cpu 1/0 memory 1408Mi/1408Mi probe none",
	} {
		server, _ := buildServer(t, spec)
		spark, probe := server.Driver.Spec.Containers[0], "none"
		if spark.ReadinessProbe != nil {
			probe = spark.ReadinessProbe.TCPSocket.Port.String()
		}
		asks, limits := spark.Resources.Requests, spark.Resources.Limits
		got := fmt.Sprintf("%s %s cpu %s/%s memory %s/%s probe %s", spark.Image, spark.ImagePullPolicy, asks.Cpu(), limits.Cpu(), asks.Memory(), limits.Memory(), probe)
		if got != want || spark.Command != nil {
			t.Errorf("{%s}: got %q and the command %q, want %q", spec, got, spark.Command, want)
		}
	}
}
