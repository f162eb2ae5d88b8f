package chart

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	registration "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
)

// This file stands in for the kubelet: it runs the chart's containers as processes,
// each with the chart's flags and only its own account's rights.

var usherKey = client.ObjectKey{Namespace: home, Name: "usher"}

// expectedErrors are the log lines of a server that waits for its first certificate, or for the API server to learn of a new CRD.
var expectedErrors = regexp.MustCompile(`.*(healthz check failed|no serving certificate has been issued yet|cannot find RESTMapping).*\n`)

func kubeconfigFlag(t *testing.T, pod corev1.PodSpec) string {
	t.Helper()
	user, err := cluster.User("system:serviceaccount:" + home + ":" + pod.ServiceAccountName)
	testenv.Must(t, err)
	kubeconfig, err := user.KubeConfig()
	testenv.Must(t, err)
	file := filepath.Join(t.TempDir(), "kubeconfig")
	testenv.Must(t, os.WriteFile(file, kubeconfig, 0o600))
	return "--kubeconfig=" + file
}

// startServer runs a replica of the installed Deployment and routes the Service to it.
func startServer(t *testing.T, flags ...string) *testenv.Replica {
	t.Helper()
	program, err := testenv.WebhookProgram()
	testenv.Must(t, err)
	return startProgram(t, program, flags...)
}

// startProgram is startServer for any build of the server.
func startProgram(t *testing.T, program string, flags ...string) *testenv.Replica {
	t.Helper()
	var deployment appsv1.Deployment
	testenv.Must(t, cluster.Client.Get(t.Context(), usherKey, &deployment))
	pod := deployment.Spec.Template.Spec
	args := slices.DeleteFunc(slices.Clone(pod.Containers[0].Args), func(arg string) bool {
		return strings.HasPrefix(arg, "--port=") || strings.Contains(arg, "-bind-address=")
	})
	// An installation with every component off registers nothing that these tests meet.
	runner, err := cluster.Install(t.Context(), nil)
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, runner.Uninstall(context.Background())) })
	testenv.Must(t, runner.UseProgram(program))
	replica := runner.Add(t, slices.Concat(args, flags, []string{kubeconfigFlag(t, pod), "--shutdown-delay=0s"})...)
	t.Cleanup(func() {
		if log := expectedErrors.ReplaceAllString(replica.Log(), ""); t.Failed() || strings.Contains(log, "forbidden") {
			t.Errorf("the test failed, or the server lacks a right:\n%s", log[max(0, len(log)-16000):])
		}
	})

	routeService(t, replica)
	deployment.Status = appsv1.DeploymentStatus{ObservedGeneration: deployment.Generation, Replicas: 2, UpdatedReplicas: 2, ReadyReplicas: 2, AvailableReplicas: 2}
	testenv.Must(t, cluster.Client.Status().Update(t.Context(), &deployment))
	return replica
}

// routeService makes the Service an alias of this machine. The API server still checks the certificate for the Service's name.
func routeService(t *testing.T, replica *testenv.Replica) {
	t.Helper()
	_, port, err := net.SplitHostPort(replica.Address)
	testenv.Must(t, err)
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: "usher"}}
	patch(t, service, `{"spec": {"type": "ExternalName", "externalName": "127.0.0.1"}}`)
	for _, configuration := range []client.Object{&registration.MutatingWebhookConfiguration{}, &registration.ValidatingWebhookConfiguration{}} {
		configuration.SetName("usher")
		kind, err := cluster.Client.GroupVersionKindFor(configuration)
		testenv.Must(t, err)
		var hooks []string
		for name := range strings.FieldsSeq(kubectl(t, "", "get", kind.Kind+"/usher", "--output=jsonpath={.webhooks[*].name}")) {
			hooks = append(hooks, fmt.Sprintf(`{"name": %q, "clientConfig": {"service": {"port": %s}}}`, name, port))
		}
		patch(t, configuration, `{"webhooks": [`+strings.Join(hooks, ",")+`]}`)
	}
}

func patch(t *testing.T, object client.Object, body string) {
	t.Helper()
	testenv.Must(t, cluster.Client.Patch(t.Context(), object, client.RawPatch(types.StrategicMergePatchType, []byte(body))))
}

// prepareHook creates the account and permissions of one of the chart's hooks, and returns a function that runs its Job.
func prepareHook(t *testing.T, values, name string) func(flags ...string) error {
	t.Helper()
	hook := slices.DeleteFunc(render(t, values), func(object *unstructured.Unstructured) bool {
		return !strings.HasPrefix(object.GetName(), name)
	})
	for _, object := range hook {
		testenv.Must(t, cluster.Client.Create(t.Context(), object))
		t.Cleanup(func() {
			testenv.Must(t, cluster.Client.Delete(context.Background(), object, client.PropagationPolicy(metav1.DeletePropagationBackground)))
		})
	}
	pod := only[batchv1.Job](t, hook, "Job").Spec.Template.Spec
	program, err := testenv.WebhookProgram()
	testenv.Must(t, err)
	args := slices.Concat(pod.Containers[0].Args, []string{kubeconfigFlag(t, pod)})
	return func(flags ...string) error {
		_, err := run(nil, program, slices.Concat(args, flags)...)
		return err
	}
}

func awaitReconcilers(t *testing.T, replica *testenv.Replica) {
	t.Helper()
	testenv.Eventually(t, func() error {
		metrics, err := replica.Metrics(t.Context())
		if running := metrics.Sum("usher_reconcilers_running"); err == nil && running != 4 {
			return fmt.Errorf("%v of the 4 components have filled their caches", running)
		}
		return err
	})
}
