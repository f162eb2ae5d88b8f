// Package samples fills a bare control plane with work for the dashboard to show. Usher really runs it, on stand-in pods, and some
// of it fails. It also stores finished work in bulk, for the tests and benchmarks that need no controller.
package samples

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/internal/testing/testregistry"
)

// The namespaces of the samples.
const (
	Research = "research"
	Data     = "data"
	Shop     = "shop"
)

// Registry starts one with the samples' images. The flags make registry.example mean it, and keep lookups from any other.
func Registry() (_ *testregistry.Registry, flags []string) {
	registry, flags := testregistry.StartForExamples()
	registry.PushIndex("train:1", "linux/amd64")
	registry.PushIndex("shop/ledger:7", "linux/amd64", "linux/s390x")
	return registry, append(flags, "--allowed-registry="+registry.Host())
}

type builder struct {
	t       testnode.TB
	cluster *testenv.Cluster
}

func (b builder) must(err error) {
	if b.t.Helper(); err != nil {
		b.t.Fatalf("samples: %v", err)
	}
}

func (b builder) create(objects ...client.Object) {
	for _, object := range objects {
		b.must(b.cluster.Client.Create(b.t.Context(), object))
	}
}

// Prepare creates the namespaces and their nodes. It comes before Usher's start, so that Usher knows both architectures at once.
func Prepare(t testnode.TB, cluster *testenv.Cluster) {
	b := builder{t, cluster}
	for i := range 2 {
		b.create(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("arm-", i), Labels: map[string]string{corev1.LabelArchStable: "arm64", "pool": "efficient"}}})
	}
	for _, name := range []string{Research, Data, Shop} {
		b.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "spark"}})
		stand := testnode.Start(t, cluster.Config, name, train)
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: stand.Name()}}
		b.must(cluster.Client.Patch(t.Context(), node, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"kubernetes.io/arch":"amd64"}}}`))))
		startKubelet(b, name, node, stand)
	}
}

// Create starts the work.
func Create(t testnode.TB, cluster *testenv.Cluster) {
	b := builder{t, cluster}
	b.createExperiments()
	b.createSpark()
	b.deploy("storefront", "shop/web:1", 3, "2", nil)
	b.deploy("ledger", "shop/ledger:7", 2, "4", nil)
	b.deploy("telemetry", "vendor/agent:3", 2, "500m", map[string]string{"pool": "efficient"})
}

// deploy does the work of the Deployment and ReplicaSet controllers too.
func (b builder) deploy(name, image string, replicas int32, cpu string, selector map[string]string) {
	meta := metav1.ObjectMeta{Namespace: Shop, Name: name, Labels: map[string]string{"app": name}}
	template := corev1.PodTemplateSpec{ObjectMeta: meta, Spec: corev1.PodSpec{NodeSelector: selector, Containers: []corev1.Container{{
		Name: name, Image: "registry.example/" + image,
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}},
	}}}}
	deployment := &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: metav1.SetAsLabelSelector(meta.Labels), Template: template}}
	if selector == nil {
		deployment.Status = appsv1.DeploymentStatus{Replicas: replicas, ReadyReplicas: replicas}
	}
	Store(b.t, b.cluster, deployment)
	meta.Name, meta.OwnerReferences = name+"-6f7c9", []metav1.OwnerReference{*metav1.NewControllerRef(deployment, appsv1.SchemeGroupVersion.WithKind("Deployment"))}
	set := &appsv1.ReplicaSet{ObjectMeta: meta, Spec: appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: deployment.Spec.Selector, Template: template}}
	b.create(set)
	meta.Name, meta.GenerateName = "", set.Name+"-"
	meta.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))}
	for range replicas {
		b.create((&corev1.Pod{ObjectMeta: meta, Spec: template.Spec}).DeepCopy())
	}
}
