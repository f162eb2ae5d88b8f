// Package doctor_test causes faults in an installation of the real chart, and runs the real `usher doctor` on each.
package doctor_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	registration "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/cli/doctor"
	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/testing/testenv"
)

// The doctor looks at the whole cluster, so these tests do not run in parallel.
var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{}) }

var must = testenv.Must

// installation is the chart's Deployment and webhook configurations. With no kubelet to run the Deployment,
// the webhooks call a process of the real server by its URL. That process has the chart's rights.
type installation struct {
	*testenv.Usher
	mutating   *registration.MutatingWebhookConfiguration
	validating *registration.ValidatingWebhookConfiguration
	deployment *appsv1.Deployment
}

// install takes each component's mode as COMPONENT=MODE, and limits every component to one new namespace.
func install(t *testing.T, settings ...string) *installation {
	t.Helper()
	namespace := cluster.Namespace(t)
	flags := []string{"--leader-elect=true"}
	values := []string{"image.repository=registry.invalid/usher", "certs.provider=secret", "certs.secretName=tls", "certs.caBundle=unused", "replicas=1"}
	for _, setting := range settings {
		component, mode, _ := strings.Cut(setting, "=")
		flags = append(flags, "--"+setting)
		values = append(values, component+".mode="+mode, component+".namespaces={"+namespace+"}")
	}
	in := &installation{Usher: cluster.UsherIn(t, []string{namespace}, flags...)}
	for _, registered := range configurations(in.OwnNamespace) {
		must(t, cluster.Client.Patch(t.Context(), registered, client.RawPatch(types.MergePatchType, []byte(`{"webhooks":null}`))))
	}
	in.render(t, values)
	for i := range in.mutating.Webhooks {
		in.redirect(&in.mutating.Webhooks[i].ClientConfig)
	}
	for i := range in.validating.Webhooks {
		in.redirect(&in.validating.Webhooks[i].ClientConfig)
	}
	create(t, in.mutating, in.validating, in.deployment)
	in.deployment.Status = appsv1.DeploymentStatus{Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1}
	must(t, cluster.Client.Status().Update(t.Context(), in.deployment))
	return in
}

func configurations(name string) []client.Object {
	meta := metav1.ObjectMeta{Name: name}
	return []client.Object{&registration.MutatingWebhookConfiguration{ObjectMeta: meta}, &registration.ValidatingWebhookConfiguration{ObjectMeta: meta}}
}

func (in *installation) render(t *testing.T, values []string) {
	helm, err := testenv.Tool("helm4")
	must(t, err)
	command := exec.Command(helm, "template", "usher", filepath.Join(testenv.Root(), "deploy", "webhook"),
		"--namespace", in.OwnNamespace, testenv.KubeVersion, "--set", "crds.install=false", "--set", strings.Join(values, ","))
	command.Stderr = t.Output()
	manifests, err := command.Output()
	must(t, err)

	in.mutating, in.validating, in.deployment = &registration.MutatingWebhookConfiguration{}, &registration.ValidatingWebhookConfiguration{}, &appsv1.Deployment{}
	wanted := map[string]client.Object{"MutatingWebhookConfiguration": in.mutating, "ValidatingWebhookConfiguration": in.validating, "Deployment": in.deployment}
	objects, err := manifest.Parse("the chart", bytes.NewReader(manifests))
	must(t, err)
	for _, object := range objects {
		if into := wanted[object.GetKind()]; into != nil {
			must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into))
		}
	}
}

func (in *installation) redirect(target *registration.WebhookClientConfig) {
	*target = registration.WebhookClientConfig{URL: new(in.URL() + *target.Service.Path), CABundle: in.Authority.PEM}
}

func named(hooks []registration.MutatingWebhook, name string) *registration.MutatingWebhook {
	return &hooks[slices.IndexFunc(hooks, func(w registration.MutatingWebhook) bool { return w.Name == name+".usher.dev" })]
}

// create makes objects that last until the test ends.
func create(t *testing.T, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		must(t, cluster.Client.Create(t.Context(), object))
		t.Cleanup(func() { must(t, client.IgnoreNotFound(cluster.Client.Delete(context.Background(), object))) })
	}
}

// edit changes a copy of an object in the cluster until the test ends.
func edit[T client.Object](t *testing.T, original T, change func(T)) {
	t.Helper()
	changed := original.DeepCopyObject().(T)
	change(changed)
	apply := func(from, to T) {
		must(t, cluster.Client.Patch(context.Background(), to.DeepCopyObject().(T), client.MergeFrom(from)))
	}
	apply(original, changed)
	t.Cleanup(func() { apply(changed, original) })
}

// remove deletes an object until the test ends.
func remove(t *testing.T, object client.Object) {
	t.Helper()
	must(t, cluster.Client.Delete(t.Context(), object))
	t.Cleanup(func() {
		object.SetResourceVersion("")
		testenv.Eventually(t, func() error { return cluster.Client.Create(context.Background(), object) })
	})
}

func usher(t *testing.T, args ...string) (stdout, stderr string, exit int) {
	t.Helper()
	program, err := testenv.UsherProgram()
	must(t, err)
	var out, errs strings.Builder
	command := exec.CommandContext(t.Context(), program, append([]string{"doctor", "--kubeconfig", cluster.Kubeconfig}, args...)...)
	command.Stdout, command.Stderr = &out, &errs
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

// want is a finding. Its message and its fix hold the given words.
type want = doctor.Finding

// expect waits until the doctor reports each wanted finding, with the right exit status. If none is given, every check must pass.
func expect(t *testing.T, args []string, wanted ...want) {
	t.Helper()
	testenv.Eventually(t, func() error {
		stdout, stderr, exit := usher(t, append([]string{"-o", "json"}, args...)...)
		var findings []doctor.Finding
		if err := json.Unmarshal([]byte(stdout), &findings); err != nil {
			t.Fatalf("exit %d: %s%s", exit, stdout, stderr)
		}
		if err := compare(findings, exit, wanted); err != nil {
			return fmt.Errorf("%w in\n%s", err, stdout)
		}
		return nil
	})
}

func compare(findings []doctor.Finding, exit int, wanted []want) error {
	for _, f := range findings {
		if f.Status != doctor.OK && (f.Fix == "" || len(wanted) == 0) {
			return fmt.Errorf("unexpected or without a fix: %v", f)
		}
	}
	wantExit := 0
	for _, w := range wanted {
		if !slices.ContainsFunc(findings, func(f doctor.Finding) bool {
			return f.Check == w.Check && f.Status == w.Status && strings.Contains(f.Message, w.Message) && strings.Contains(f.Fix, w.Fix)
		}) {
			return fmt.Errorf("no %v", w)
		}
		wantExit = max(wantExit, map[doctor.Status]int{doctor.Failed: 1, doctor.Unknown: 2}[w.Status])
	}
	if exit != wantExit {
		return fmt.Errorf("exit status %d, not %d", exit, wantExit)
	}
	return nil
}

func failure(check, message, fix string) want {
	return want{Check: check, Status: doctor.Failed, Message: message, Fix: fix}
}

func warning(check, message, fix string) want {
	return want{Check: check, Status: doctor.Warning, Message: message, Fix: fix}
}
