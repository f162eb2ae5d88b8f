package spark

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/spark/defaults"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const ready, notReady = v1alpha1.SparkConnectStateReady, v1alpha1.SparkConnectStateNotReady

func TestConnect(t *testing.T) {
	t.Parallel()
	scenarios := map[string]func(*testing.T, string){
		"an edit replaces the server": func(t *testing.T, namespace string) {
			s := serve(t, namespace, func(spec *v1alpha1.SparkConnectSpec) { spec.Server.Template = raw(`{"spec": {"nodeName": "node"}}`) })
			first := s.awaitPod()
			s.await(notReady, "starting")
			becomeReady(t, first)
			start(t, addExecutor(t, first, 1))
			s.until("an executor", func(status v1alpha1.SparkConnectStatus) bool { return status.Executors["running"] == 1 })
			s.await(ready)
			expect(t, "server", s.Status.Server, v1alpha1.SparkConnectServerStatus{PodName: "notebooks-server", PodIP: "10.0.0.7", ServiceName: "notebooks-server"})
			service := get[corev1.Service](t, namespace, "notebooks-server")

			s.patch(`{"spec": {"server": {"service": {"metadata": {"annotations": {"team": "bi"}}}}}}`)
			s.await(ready)
			expect(t, "annotation", get[corev1.Service](t, namespace, service.Name).Annotations["team"], "bi")
			expect(t, "the pod is kept for an edit of the Service", get[corev1.Pod](t, namespace, first.Name).DeletionTimestamp.IsZero(), true)

			s.patch(`{"spec": {"sparkVersion": "4.1.3", "sparkConf": {"spark.connect.grpc.binding.port": "15003"}}}`)
			s.await(notReady, "to stop")
			letStop(t, first)
			second := s.awaitPod(first)
			edited := get[corev1.Service](t, namespace, service.Name)
			expect(t, "address", edited.Spec.ClusterIP, service.Spec.ClusterIP)
			expect(t, "ports", portsOf(edited), "driver-rpc:7078>7078 blockmanager:7079>7079 web-ui:4040>4040 spark-connect-server:15003>15003")
			expect(t, "selected", labels.SelectorFromSet(edited.Spec.Selector).Matches(labels.Set(second.Labels)), true)
			expect(t, "objects", s.owned(second), "ConfigMap/notebooks-conf Pod/notebooks-server Service/notebooks-server")
			cluster.AwaitEvents(t, s.SparkConnect, "SparkConnectServerCreated", "SparkConnectServerReady", "SparkConnectServerReplaced")
		},
		"what fails or is deleted comes back": func(t *testing.T, namespace string) {
			s := serve(t, namespace)
			first := s.awaitPod()
			exit(t, first, 101)
			s.await(notReady, "ExitCode: 101")
			second := s.awaitPod(first)
			s.await(notReady, "starting again", "ExitCode: 101")
			expect(t, "a new application ID", second.Labels[v1beta2.LabelSparkAppSelector] != first.Labels[v1beta2.LabelSparkAppSelector], true)
			testenv.Must(t, cluster.Client.Delete(t.Context(), second))
			s.await(notReady, "was deleted")
			becomeReady(t, s.awaitPod(first, second))
			s.await(ready)
			service := get[corev1.Service](t, namespace, "notebooks-server")
			testenv.Must(t, cluster.Client.Delete(t.Context(), service))
			testenv.Eventually(t, func() error { return cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(service), service) })
			cluster.AwaitEvents(t, s.SparkConnect, "SparkConnectServerFailed", "SparkConnectServerDeleted")
		},
		"a refused pod says why": func(t *testing.T, namespace string) {
			s := serve(t, namespace, func(spec *v1alpha1.SparkConnectSpec) {
				spec.Server.Template = raw(`{"spec": {"serviceAccount": "later"}}`)
			})
			s.await(notReady, `serviceaccount "later" not found`)
			cluster.AwaitEvents(t, s.SparkConnect, "SparkConnectServerNotReady")
			create(t, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "later"}})
			failPull(t, s.awaitPod())
			s.await(notReady, "ImagePullBackOff")
		},
		"another's Service is left alone": func(t *testing.T, namespace string) {
			theirs := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shop"}, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
			theirs.Labels = map[string]string{v1alpha1.LabelConnectName: "notebooks"}
			create(t, theirs)
			s := serve(t, namespace, func(spec *v1alpha1.SparkConnectSpec) {
				spec.Server.Service = &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}
			})
			s.await(notReady, "the Service shop exists and is not this server's")
			s.patch(`{"spec": {"server": {"service": null}}}`)
			s.awaitPod()
			expect(t, "version", get[corev1.Service](t, namespace, "shop").ResourceVersion, theirs.ResourceVersion)
		},
		"it waits for room": func(t *testing.T, namespace string) {
			limitPods(t, namespace, 4)
			app := submit(t, namespace, "pi", func(spec *v1beta2.SparkApplicationSpec) { spec.Executor.Instances = new(int32(2)) })
			driver := app.awaitDriver()
			s := serve(t, namespace)
			s.await(notReady, "waiting for room", "pods=3")
			exit(t, driver, 0)
			s.awaitPod()
		},
		"defaults apply": func(t *testing.T, namespace string) {
			shared := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: defaults.ConfigMapName}, Data: map[string]string{
				defaults.Key: `{image: team/spark, driver: {serviceAccount: spark, memory: 2g, cores: 3}, executor: {memoryLimit: 5g}}`,
			}}
			create(t, shared)
			s := serve(t, namespace, func(spec *v1alpha1.SparkConnectSpec) { spec.Image, spec.SparkConf["spark.driver.cores"] = nil, "2" })
			pod := s.awaitPod()
			spark := pod.Spec.Containers[0]
			expect(t, "pod", fmt.Sprint(spark.Image, " ", pod.Spec.ServiceAccountName, " ", spark.Resources.Requests.Cpu(), " ", spark.Resources.Requests.Memory()), "team/spark spark 2 2432Mi")

			executor := &corev1.Pod{}
			testenv.Must(t, json.Unmarshal([]byte(get[corev1.ConfigMap](t, namespace, "notebooks-conf").Data["executor-pod-template.yaml"]), executor))
			executor.Namespace, executor.Name, executor.Spec.Containers[0].Image = namespace, "notebooks-exec-1", spark.Image
			executor.Labels = labels.Merge(executor.Labels, labels.Set{
				v1alpha1.LabelConnectName: s.property("spark.kubernetes.executor.label." + v1alpha1.LabelConnectName), v1beta2.LabelLaunchedByOperator: "true", v1beta2.LabelSparkRole: "executor",
			})
			create(t, executor)
			expect(t, "executor's limit", executor.Spec.Containers[0].Resources.Limits.Memory().String(), "5Gi")
		},
	}
	namespaces := map[string]string{}
	for name := range scenarios {
		namespaces[name] = newNamespace(t)
	}
	replica := cluster.UsherIn(t, slices.Collect(maps.Values(namespaces)), "--spark=full", "--spark-driver-logs=false").Replica()
	var running sync.WaitGroup
	for name, run := range scenarios {
		running.Go(func() { t.Run(name, func(t *testing.T) { run(t, namespaces[name]) }) })
	}
	running.Wait()
	replica.AwaitMetric(t, 1, "usher_spark_connect_servers", "state=Ready")
	replica.AwaitMetric(t, 5, "usher_spark_connect_servers", "state=NotReady")
	for _, cause := range []string{"failed", "deleted", "edited"} {
		replica.AwaitMetric(t, 1, "usher_spark_connect_restarts_total", "cause="+cause)
	}
}

func TestTheOperatorsServerIsAdopted(t *testing.T) {
	t.Parallel()
	s := serve(t, newNamespace(t))
	named := func(name string, more labels.Set) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Namespace: s.Namespace, Name: name, Labels: labels.Merge(more, labels.Set{v1alpha1.LabelConnectName: s.Name}),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(s.SparkConnect, v1alpha1.GroupVersion.WithKind(v1alpha1.SparkConnectKind))},
		}
	}
	pod := &corev1.Pod{
		ObjectMeta: named("notebooks-server", labels.Set{v1beta2.LabelLaunchedByOperator: "true", v1beta2.LabelSparkRole: "connect-server", v1beta2.LabelSparkVersion: "4.1.2"}),
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: v1beta2.DriverContainerName, Image: *s.Spec.Image}}},
	}
	service := &corev1.Service{ObjectMeta: named("notebooks-server", nil), Spec: corev1.ServiceSpec{Selector: pod.Labels, Ports: []corev1.ServicePort{{Port: 15002}}}}
	for _, object := range []client.Object{&corev1.ConfigMap{ObjectMeta: named("notebooks-conf", nil)}, pod, service} {
		create(t, object)
	}
	becomeReady(t, pod)

	crashAfterEachWrite(t, s.Namespace)
	s.await(ready)
	expect(t, "pod", get[corev1.Pod](t, s.Namespace, pod.Name).UID, pod.UID)
	expect(t, "ports", portsOf(get[corev1.Service](t, s.Namespace, service.Name)), ":15002>15002")

	// An edit that cannot be built leaves the server running.
	s.patch(`{"spec": {"server": {"memory": "2Gi"}}}`)
	s.await(ready, "the edit is not applied", "spec.server.memory")
	s.patch(`{"spec": {"sparkVersion": "4.1.3", "server": {"memory": "2g"}}}`)
	next := s.awaitPod(pod)
	expect(t, "heap", s.property("spark.driver.memory"), "2048m")
	expect(t, "selected", labels.SelectorFromSet(get[corev1.Service](t, s.Namespace, service.Name).Spec.Selector).Matches(labels.Set(next.Labels)), true)
}
