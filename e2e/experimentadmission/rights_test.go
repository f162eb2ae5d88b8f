package experimentadmission_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/testing/testenv"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// withConfigMap creates a ConfigMap that holds the example's template, and returns an Experiment that points to it.
func withConfigMap(t *testing.T, name, namespace, templateNamespace string) (*katib.Experiment, *corev1.ConfigMap) {
	t.Helper()
	exp := loadTyped(t, bowlExample, namespace)
	exp.Name = name
	katib.SetExperimentDefaults(exp)
	text, err := yaml.Marshal(exp.Spec.TrialTemplate.TrialSpec.Object)
	testenv.Must(t, err)
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: templateNamespace, Name: name}, Data: map[string]string{"job": string(text)}}
	testenv.Must(t, cluster.Client.Create(t.Context(), configMap))
	exp.Spec.TrialTemplate.TrialSource = katib.TrialSource{
		ConfigMap: &katib.ConfigMapSource{ConfigMapName: name, ConfigMapNamespace: templateNamespace, TemplatePath: "job"},
	}
	return exp, configMap
}

func testPin(t *testing.T, usher *testenv.Usher) {
	ctx := t.Context()
	admin, warnings := strictClient(t, cluster.Config)
	exp, configMap := withConfigMap(t, "pinned", usher.Namespace, usher.Namespace)
	written, admitted := exp.DeepCopy(), trialspec.Digest(configMap.Data["job"])
	pinnedTo := func(want string) {
		t.Helper()
		if got := exp.Spec.TrialTemplate.ConfigMap.Digest; got != want {
			t.Fatalf("pinned to %q, want %s", got, want)
		}
	}
	rewrite := func(from, to string) (repin client.Patch) {
		configMap.Data["job"] = strings.Replace(configMap.Data["job"], from, to, 1)
		testenv.Must(t, admin.Update(ctx, configMap))
		return mergePatch(`{"spec": {"trialTemplate": {"configMap": {"digest": "` + trialspec.Digest(configMap.Data["job"]) + `"}}}}`)
	}
	testenv.Must(t, admin.Create(ctx, exp))
	testenv.Contains(t, exp.Spec.TrialTemplate.ConfigMap.Digest, "hmac-sha256:")
	firstTrial(t, exp)
	testenv.Must(t, admin.Get(ctx, client.ObjectKeyFromObject(exp), exp))
	pinnedTo(admitted)

	// Neither a new budget nor a client that drops the pin admits another text.
	repin := rewrite("restartPolicy: Never", "restartPolicy: Always")
	testenv.Must(t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		testenv.Must(t, admin.Get(ctx, client.ObjectKeyFromObject(exp), exp))
		exp.Spec = *written.Spec.DeepCopy()
		exp.Spec.MaxTrialCount = new(int32(50))
		return admin.Update(ctx, exp)
	}))
	pinnedTo(admitted)
	testenv.Contains(t, warnings.Take(), "has changed since it was admitted")

	testenv.Contains(t, admin.Patch(ctx, exp, repin), "configMap[job].spec.template.spec.restartPolicy")
	testenv.Must(t, admin.Patch(ctx, exp, rewrite("restartPolicy: Always", "restartPolicy: OnFailure")))
	pinnedTo(trialspec.Digest(configMap.Data["job"]))

	written.Name, written.Spec.TrialTemplate.ConfigMap.Digest = "stale", admitted
	testenv.Contains(t, admin.Create(ctx, written), "has changed since it was admitted")

	testenv.Must(t, admin.Delete(ctx, configMap))
	written.Spec.TrialTemplate.ConfigMap.Digest = ""
	testenv.Contains(t, admin.Create(ctx, written), "create the ConfigMap")
	testenv.Must(t, admin.Patch(ctx, exp, mergePatch(`{"spec": {"parallelTrialCount": 1}}`)))
}

func testPermissions(t *testing.T, usher *testenv.Usher, shared string) {
	const group = "scientists"
	ctx, namespace := t.Context(), usher.Namespace
	user := newUser(t, group)
	grant(t, group, namespace, "create", "kubeflow.org", "experiments")
	grant(t, group, namespace, "patch", "kubeflow.org", "experiments")
	submit := func(exp *katib.Experiment) error { return user.Create(ctx, exp.DeepCopy(), client.DryRunAll) }
	inline := loadTyped(t, tuneFunction, namespace)
	kept, _ := withConfigMap(t, "kept", namespace, shared)
	missing := kept.DeepCopy()
	missing.Spec.TrialTemplate.ConfigMap.ConfigMapName = "missing"

	grant(t, group, shared, "create", "batch", "jobs")
	testenv.Contains(t, submit(inline), "scientists may not create jobs.batch in the namespace "+namespace)
	testenv.Contains(t, submit(kept), "may not get the ConfigMap")
	testenv.Contains(t, submit(missing), "may not get the ConfigMap")
	// The kind is not installed, and the right is still needed.
	testenv.Contains(t, submit(loadTyped(t, tuneModel, namespace)), "may not create pytorchjobs.kubeflow.org")

	// A larger budget makes more jobs.
	theirs := inline.DeepCopy()
	theirs.Name = "theirs"
	testenv.Must(t, cluster.Client.Create(ctx, theirs))
	testenv.Contains(t, user.Patch(ctx, theirs, mergePatch(`{"spec": {"maxTrialCount": 99}}`)), "may not create jobs.batch")

	grant(t, group, shared, "get", "", "configmaps")
	testenv.Contains(t, submit(kept), "may not create jobs.batch")
	grant(t, group, namespace, "create", "batch", "jobs")
	testenv.Must(t, submit(inline))
	testenv.Must(t, submit(kept))

	// A warm start copies results that the submitter might not be allowed to read.
	inline.Spec.WarmStartFrom = []string{"theirs"}
	testenv.Contains(t, submit(inline), "may not list trials.kubeflow.org")
}

func TestTheAccountOfKatibsUI(t *testing.T) {
	t.Parallel()
	user, err := cluster.User("katib-ui", "katib-ui")
	testenv.Must(t, err)
	ui, warnings := strictClient(t, user.Config())
	for flags, want := range map[string]string{"--experiments=admission": "in full mode", "--experiments=full --trusted-submitters=katib-ui": ""} {
		namespace := cluster.Usher(t, strings.Fields(flags)...).Namespace
		grant(t, "katib-ui", namespace, "create", "kubeflow.org", "experiments")
		kept, _ := withConfigMap(t, "kept", namespace, namespace)
		for _, exp := range []*katib.Experiment{loadTyped(t, tuneFunction, namespace), kept} {
			testenv.Must(t, ui.Create(t.Context(), exp, client.DryRunAll))
			if got := warnings.Take(); !strings.Contains(got, want) || (got == "") != (want == "") {
				t.Errorf("%s, %s: warned %q, want %q", flags, exp.Name, got, want)
			}
		}
	}
}
