package chart

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const serviceName = "usher." + home + ".svc"

func newPod(namespace, image string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "pod-"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: image}}},
	}
}

// servedCertificate makes a TLS handshake with the replica as the API server would at this moment.
func servedCertificate(ctx context.Context, replica *testenv.Replica) (*x509.Certificate, error) {
	var configuration registration.ValidatingWebhookConfiguration
	if err := cluster.Client.Get(ctx, client.ObjectKey{Name: "usher"}, &configuration); err != nil {
		return nil, err
	}
	roots, err := cert.NewPoolFromBytes(configuration.Webhooks[0].ClientConfig.CABundle)
	if err != nil {
		return nil, err
	}
	connection, err := tls.Dial("tcp", replica.Address, &tls.Config{RootCAs: roots, ServerName: serviceName})
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	return connection.ConnectionState().PeerCertificates[0], nil
}

// wantSeamlessChange fails unless change leads to a certificate from another CA, with none untrusted on the way.
func wantSeamlessChange(t *testing.T, replica *testenv.Replica, change func()) {
	t.Helper()
	old, err := servedCertificate(t.Context(), replica)
	testenv.Must(t, err)
	change()
	testenv.Eventually(t, func() error {
		served, err := servedCertificate(t.Context(), replica)
		testenv.Must(t, err)
		metrics, err := replica.Metrics(t.Context())
		testenv.Must(t, err)
		if slices.Equal(served.AuthorityKeyId, old.AuthorityKeyId) {
			return errors.New("the old CA's certificate is served")
		}
		if got := metrics.Sum("usher_certificate_expiry_timestamp_seconds", "certificate=serving"); got != float64(served.NotAfter.Unix()) {
			return fmt.Errorf("the exported expiry is %f, not %s", got, served.NotAfter)
		}
		return nil
	})
}

func TestInstallWithSelfManagedCertificates(t *testing.T) {
	registry := testregistry.Start(testregistry.Options{})
	defer registry.Close()
	image := registry.PushIndex("web:1", "linux/arm64")
	values := fmt.Sprintf("{certs: {provider: self}, placement: {insecureRegistries: [%q]}}", registry.Host())
	testenv.Must(t, helm4.upgrade(t, values))
	wantRoomInTheRelease(t)
	await := prepareHook(t, values, "usher-await")
	wantError(t, await("--timeout=2s"), "could not roll out Usher", "describe pods")

	replica := startServer(t)
	testenv.Must(t, await())
	pod := newPod("default", image)
	testenv.Must(t, cluster.Client.Create(t.Context(), pod))
	if pod.Spec.Affinity == nil && pod.Spec.SchedulingGates == nil {
		t.Error("the hook has passed, but a pod is neither placed nor gated")
	}
	awaitReconcilers(t, replica)

	t.Run("monitoring", func(t *testing.T) { wantMonitoredMetrics(t, replica) })
	t.Run("a new root is trusted before it signs", func(t *testing.T) {
		wantSeamlessChange(t, replica, func() { kubectl(t, "", "delete", "--namespace", home, "secret/usher-self-ca") })
	})
}

func TestNamespacedInstallWithTheUsersSecret(t *testing.T) {
	for _, namespace := range []string{"web", "vault", "etl", "ml", "legacy"} {
		createNamespace(t, namespace, nil)
	}
	dir := t.TempDir()
	firstRoot, useFirst := newKeyPair(t, dir)
	secondRoot, useSecond := newKeyPair(t, dir)
	values := confined + fmt.Sprintf("certs: {provider: secret, secretName: mine, caBundle: %q}", firstRoot+secondRoot)
	testenv.Must(t, helm3.upgrade(t, values))
	useFirst()
	replica := startServer(t, "--cert-dir="+dir)
	await := prepareHook(t, values, "usher-await")
	testenv.Must(t, await())
	awaitReconcilers(t, replica)
	wantSeamlessChange(t, replica, useSecond)

	replica.Kill()
	wantError(t, await("--timeout=2s"), "could not reach Usher", "connection refused", "usher doctor")
}

// newKeyPair returns a new CA, and a function that writes a certificate from it to dir.
func newKeyPair(t *testing.T, dir string) (root string, use func()) {
	t.Helper()
	chain, key, err := cert.GenerateSelfSignedCertKey(serviceName, nil, nil)
	testenv.Must(t, err)
	return string(chain[strings.LastIndex(string(chain), "-----BEGIN"):]), func() {
		testenv.Must(t, errors.Join(os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600), os.WriteFile(filepath.Join(dir, "tls.crt"), chain, 0o600)))
	}
}

// No server runs in this test, so a request is rejected exactly when it is sent to a webhook that fails closed.
func TestWithNoServer(t *testing.T) {
	const values = "{certs: {provider: self}, placement: {excludeNamespaces: [excluded]}}"
	createNamespace(t, "excluded", nil)
	createNamespace(t, "opted-out", map[string]string{"usher.dev/placement": "off"})
	testenv.Must(t, helm4.upgrade(t, values))
	// With no endpoint to dial, a call fails at once.
	kubectl(t, "", "delete", "--namespace", home, "service/usher")
	create := func(object client.Object) error { return cluster.Client.Create(t.Context(), object, client.DryRunAll) }
	refusedBy := func(webhook string, object func() client.Object) {
		testenv.Eventually(t, func() error {
			if err := create(object()); err == nil || !strings.Contains(err.Error(), `failed calling webhook "`+webhook) {
				return fmt.Errorf("want a refusal by %s, got: %w", webhook, err)
			}
			return nil
		})
	}
	ordinary := func() *corev1.Pod { return newPod("default", "registry.example/web") }

	refusedBy("experiments.usher.dev", func() client.Object {
		return &katib.Experiment{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "tune"}}
	})
	testenv.Must(t, create(ordinary()))

	patch(t, &registration.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "usher"}},
		`{"webhooks": [{"name": "placement.usher.dev", "failurePolicy": "Fail"}]}`)
	refusedBy("placement.usher.dev", func() client.Object { return ordinary() })
	for name, change := range map[string]func(*corev1.Pod){
		"in kube-system":           func(pod *corev1.Pod) { pod.Namespace = metav1.NamespaceSystem },
		"in Usher's namespace":     func(pod *corev1.Pod) { pod.Namespace = home },
		"in an excluded namespace": func(pod *corev1.Pod) { pod.Namespace = "excluded" },
		"in one that opted out":    func(pod *corev1.Pod) { pod.Namespace = "opted-out" },
		"that opted out":           func(pod *corev1.Pod) { pod.Labels = map[string]string{"usher.dev/placement": "off"} },
		"with a node":              func(pod *corev1.Pod) { pod.Spec.NodeName = "node" },
		"of a DaemonSet": func(pod *corev1.Pod) {
			pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "DaemonSet", Name: "agent", UID: "1", Controller: new(true)}}
		},
	} {
		pod := ordinary()
		change(pod)
		if err := create(pod); err != nil {
			t.Errorf("a pod %s is sent to Usher: %v", name, err)
		}
	}
}

func TestCleanupRemovesOurGatesOnceTheServerHasGone(t *testing.T) {
	createNamespace(t, home, nil)
	cleanup := prepareHook(t, "", "usher-cleanup")
	server, gated := newPod(home, "registry.example/usher"), newPod("default", "registry.example/web")
	server.Labels = podTemplatesOf(t, render(t, ""))[0].Labels
	gated.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: archfilter.Gate}, {Name: "example.com/quota"}}
	testenv.Must(t, cluster.Client.Create(t.Context(), server))
	testenv.Eventually(t, func() error { return cluster.Client.Create(t.Context(), gated) })
	wantError(t, cleanup("--timeout=2s"), server.Name+" is still there")

	testenv.Must(t, cluster.Client.Delete(t.Context(), server))
	testenv.Must(t, cleanup())
	testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(gated), gated))
	if gates := gated.Spec.SchedulingGates; len(gates) != 1 || gates[0].Name != "example.com/quota" {
		t.Errorf("the pod's gates are %v, want only the other controller's", gates)
	}
}

func TestKubeflowsRolesGatherTheUsersRights(t *testing.T) {
	testenv.Must(t, helm4.upgrade(t, "{certs: {provider: self}, crds: {install: false}}"))
	for role, verb := range map[string]string{"view": "list", "edit": "create"} {
		verbs := kubectl(t, "", "get", "clusterroles", "--selector=rbac.authorization.kubeflow.org/aggregate-to-kubeflow-"+role+"=true",
			`--output=jsonpath={.items[*].rules[?(@.resources[0]=="experiments")].verbs}`)
		testenv.Contains(t, verbs, verb)
	}
}
