package doctor_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	registration "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/cli/doctor"
	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testenv"
)

type mutators = *registration.MutatingWebhookConfiguration

func TestFaults(t *testing.T) {
	in := install(t, "placement=on", "spark=full", "experiments=full", "mirroring=opt-in")
	expect(t, nil)

	for _, fault := range []struct {
		name  string
		stage func(*testing.T)
	}{
		{"none", in.healthy},
		{"no validating configuration", in.noValidatingConfiguration},
		{"a webhook without rules", in.webhookWithoutRules},
		{"wrong failure policies", in.wrongFailurePolicies},
		{"placement in kube-system", in.placementEverywhere},
		{"another CA", in.anotherCA},
		{"no CA", in.noCA},
		{"another server on the port", in.anotherServer},
		{"a route that is not served", in.unservedRoute},
		{"placement silently skipped", in.placementSkipped},
		{"no Service", in.noService},
		{"a long-gated pod", in.gatedPod},
		{"an upstream operator's controller", in.upstreamController},
		{"a leftover webhook", in.leftoverWebhook},
		{"a user with few permissions", in.fewPermissions},
		{"an older CRD", in.olderCRD},
		{"no CRD", in.noCRD},
	} {
		t.Run(fault.name, fault.stage)
	}
	t.Run("all fixed", func(t *testing.T) { expect(t, nil) })
	t.Run("every replica killed", in.killed)
}

func (in *installation) healthy(t *testing.T) {
	stdout, stderr, exit := usher(t)
	for _, check := range []string{"kubernetes", "server", "crds", "webhooks", "certificate", "admission", "leader", "gates", "peers"} {
		if !strings.Contains(stdout, "ok  "+check+" ") {
			t.Errorf("no line for %s in\n%s", check, stdout)
		}
	}
	if exit != 0 || stderr != "" {
		t.Errorf("exit %d: %s", exit, stderr)
	}
	var pods corev1.PodList
	must(t, cluster.Client.List(t.Context(), &pods))
	if len(pods.Items) > 0 {
		t.Errorf("a probe was stored: %s", pods.Items[0].Name)
	}
}

func (in *installation) noValidatingConfiguration(t *testing.T) {
	remove(t, in.validating)
	expect(t, nil, failure("webhooks", "validatingwebhookconfiguration usher is missing", "helm upgrade"))
}

func (in *installation) webhookWithoutRules(t *testing.T) {
	edit(t, in.mutating, func(c mutators) { named(c.Webhooks, "spark-pods").Rules = nil })
	expect(t, nil, failure("webhooks", "no webhook calls /mutate/spark-pods", "helm upgrade"))
}

func (in *installation) wrongFailurePolicies(t *testing.T) {
	edit(t, in.mutating, func(c mutators) {
		named(c.Webhooks, "placement").FailurePolicy = new(registration.Fail)
		named(c.Webhooks, "experiments").FailurePolicy = new(registration.Ignore)
	})
	expect(t, nil, failure("webhooks", "/mutate/pods has failurePolicy Fail", ""), failure("webhooks", "/mutate/experiments has failurePolicy Ignore", ""))
}

func (in *installation) placementEverywhere(t *testing.T) {
	edit(t, in.mutating, func(c mutators) { named(c.Webhooks, "placement").NamespaceSelector = nil })
	expect(t, nil, failure("webhooks", "does not skip kube-system, "+in.OwnNamespace, ""))
}

func (in *installation) anotherCA(t *testing.T) {
	other := testenv.NewAuthority()
	edit(t, in.mutating, func(c mutators) { named(c.Webhooks, "experiments").ClientConfig.CABundle = other.PEM })
	expect(t, nil, failure("certificate", "caBundle of experiments.usher.dev", "certs.caBundle"), failure("admission", "x509", "certs.caBundle"))
}

func (in *installation) noCA(t *testing.T) {
	edit(t, in.mutating, func(c mutators) {
		c.Annotations = map[string]string{"cert-manager.io/inject-ca-from": in.OwnNamespace + "/usher"}
		named(c.Webhooks, "experiments").ClientConfig.CABundle = nil
	})
	expect(t, nil, failure("certificate", "holds no certificate", "cainjector"))
}

// The test server's certificate is not for localhost, as a kubelet's is not for the Service.
func (in *installation) anotherServer(t *testing.T) {
	kubelet := httptest.NewTLSServer(http.NotFoundHandler())
	defer kubelet.Close()
	edit(t, in.mutating, func(c mutators) {
		c.Webhooks[0].ClientConfig.URL = new(strings.Replace(kubelet.URL, "127.0.0.1", "localhost", 1) + strings.TrimPrefix(*c.Webhooks[0].ClientConfig.URL, in.URL()))
	})
	expect(t, nil, failure("certificate", "not for localhost", "port: 9443"), failure("admission", "certificate is valid for", "port: 9443"))
}

func (in *installation) unservedRoute(t *testing.T) {
	edit(t, in.mutating, func(c mutators) {
		named(c.Webhooks, "experiments").ClientConfig.URL = new(in.URL() + "/mutate/nothing")
	})
	expect(t, nil, failure("admission", "/mutate/nothing", "another mode"))
}

// Placement fails open, so only the missing answer shows this.
func (in *installation) placementSkipped(t *testing.T) {
	edit(t, in.mutating, func(c mutators) {
		named(c.Webhooks, "placement").MatchConditions = []registration.MatchCondition{{Name: "never", Expression: "false"}}
	})
	expect(t, nil, failure("admission", "/mutate/pods: a dry run was admitted without Usher", ""))
}

func (in *installation) noService(t *testing.T) {
	edit(t, in.mutating, func(c mutators) {
		target := &c.Webhooks[0].ClientConfig
		target.URL, target.Service = nil, &registration.ServiceReference{Namespace: in.OwnNamespace, Name: "usher", Path: new(strings.TrimPrefix(*target.URL, in.URL()))}
	})
	expect(t, nil, failure("certificate", "Service "+in.OwnNamespace+"/usher, which does not exist", "helm upgrade"), failure("admission", "not found", "Service"))
}

// Outside placement's namespaces no leader removes the gate.
func (in *installation) gatedPod(t *testing.T) {
	namespace := cluster.Namespace(t)
	create(t, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "held"}, Spec: corev1.PodSpec{
		Containers:      []corev1.Container{{Name: "main", Image: "registry.invalid/held"}},
		SchedulingGates: []corev1.PodSchedulingGate{{Name: "example.com/queue"}, {Name: archfilter.Gate}},
	}})
	expect(t, nil)
	expect(t, []string{"--gate-limit=1ms"}, failure("gates", namespace+"/held", `"path":"/spec/schedulingGates/1"`))
}

func (in *installation) upstreamController(t *testing.T) {
	t.Run("elsewhere", func(t *testing.T) {
		create(t, sparkOperator("--namespaces=default"))
		expect(t, nil)
	})
	create(t, sparkOperator("--namespaces=default,"+in.Namespace))
	expect(t, nil, failure("peers", "both run the same objects in "+in.Namespace, "spark.mode=admission"))
}

// Its name puts it before ours, so it also keeps the dry run from reaching Usher.
func (in *installation) leftoverWebhook(t *testing.T) {
	create(t, katibWebhook())
	expect(t, nil,
		failure("peers", "is left over", "kubectl delete mutatingwebhookconfiguration katib.kubeflow.org"),
		failure("admission", "/mutate/experiments", "defaulter.experiment.katib.kubeflow.org"))
}

func (in *installation) fewPermissions(t *testing.T) {
	user, err := cluster.User("reader")
	must(t, err)
	contents, err := user.KubeConfig()
	must(t, err)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(kubeconfig, contents, 0o600))
	if _, stderr, exit := usher(t, "--kubeconfig", kubeconfig); exit != 2 || !strings.Contains(stderr, "forbidden") {
		t.Errorf("with no permissions: exit %d: %s", exit, stderr)
	}
	meta := metav1.ObjectMeta{Name: "reader"}
	create(t,
		&rbacv1.ClusterRole{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"get", "list"}}}},
		&rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "reader"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "reader"}}})
	reader, err := client.New(user.Config(), client.Options{Mapper: cluster.Client.RESTMapper()})
	must(t, err)
	testenv.Eventually(t, func() error { return reader.List(t.Context(), &corev1.NamespaceList{}) })
	expect(t, []string{"--kubeconfig", kubeconfig}, want{Check: "admission", Status: doctor.Unknown, Message: "forbidden", Fix: "a user who has that permission"})
}

func crd(t *testing.T, name string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	object.SetAPIVersion("apiextensions.k8s.io/v1")
	object.SetKind("CustomResourceDefinition")
	must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Name: name}, object))
	return object
}

func (in *installation) olderCRD(t *testing.T) {
	move := func(from, to string) {
		const fields = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/"
		patch := `[{"op": "move", "from": "` + fields + from + `", "path": "` + fields + to + `"}]`
		object := &metav1.PartialObjectMetadata{
			TypeMeta:   metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
			ObjectMeta: metav1.ObjectMeta{Name: "trials.kubeflow.org"},
		}
		must(t, cluster.Client.Patch(context.Background(), object, client.RawPatch(types.JSONPatchType, []byte(patch))))
	}
	move("collection", "former")
	defer move("former", "collection")
	expect(t, nil, warning("crds", "trials.kubeflow.org is an upstream or older version, and drops the fields status.collection", "crds.install=true"))
}

func (in *installation) noCRD(t *testing.T) {
	remove(t, crd(t, "suggestions.kubeflow.org"))
	expect(t, nil, failure("crds", "suggestions.kubeflow.org is missing", "crds.install=true"))
}

func (in *installation) killed(t *testing.T) {
	in.Replica().Kill()
	in.deployment.Status = appsv1.DeploymentStatus{Replicas: 1, UpdatedReplicas: 1}
	must(t, cluster.Client.Status().Update(t.Context(), in.deployment))
	lease := &coordinationv1.Lease{}
	must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(in.deployment), lease))
	edit(t, lease, func(l *coordinationv1.Lease) {
		l.Spec.RenewTime = new(metav1.NewMicroTime(time.Now().Add(-10 * time.Minute)))
	})
	expect(t, nil,
		failure("server", "0 of 1 replicas are ready", "describe"),
		failure("admission", "failed calling webhook", "ready replica"),
		failure("admission", "/mutate/pods, /validate/pod-templates: a dry run was admitted without Usher", ""),
		failure("leader", "last renewed the Lease 10m ago", "start a replica"))
}
