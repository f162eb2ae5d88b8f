package experimentadmission_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const brokenExample = "../../examples/experiment-broken.yaml"

func mergePatch(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }

func TestFullMode(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	ctx := t.Context()
	// Before Usher: a broken Experiment with no defaults.
	older := load(t, brokenExample, namespace)
	older.SetName("older")
	older.SetFinalizers([]string{"example.com/hold"})
	testenv.Must(t, unstructured.SetNestedField(older.Object, false, "spec", "trialTemplate", "retain"))
	testenv.Must(t, cluster.Client.Create(ctx, older))
	// A confined Usher reads templates only in its own namespaces.
	shared := cluster.Namespace(t)
	usher := cluster.UsherIn(t, []string{namespace, shared}, "--experiments=full")
	admin, warnings := strictClient(t, cluster.Config)

	t.Run("every mistake is named at once", func(t *testing.T) {
		err := admin.Create(ctx, load(t, brokenExample, namespace))
		if !apierrors.IsInvalid(err) {
			t.Fatalf("got %v", err)
		}
		testenv.Contains(t, err, "spec.parameters[0].feasibleSpace.min", "spec.trialTemplate.primaryContainerName", "spec.template.spec.restartPolicy")
	})

	t.Run("an update that leaves the spec alone passes unpatched", func(t *testing.T) {
		spec := older.DeepCopy().Object["spec"]
		testenv.Must(t, admin.Patch(ctx, older, mergePatch(`{"metadata": {"labels": {"a": "b"}, "finalizers": null}}`)))
		if diff := cmp.Diff(spec, older.Object["spec"]); diff != "" {
			t.Error(diff)
		}
		// A typed client leaves out retain: false, and so sends another spelling of the same spec.
		testenv.Must(t, admin.Patch(ctx, older, mergePatch(`{"spec": {"trialTemplate": {"retain": null}}}`)))
		if _, defaulted, _ := unstructured.NestedString(older.Object, "spec", "resumePolicy"); defaulted {
			t.Error("a respelt spec was given defaults")
		}
	})

	t.Run("what the Python client sends", func(t *testing.T) {
		for file, warning := range map[string]string{tuneFunction: "", tuneModel: "need a shell"} {
			exp := load(t, file, namespace)
			exp.SetGenerateName(exp.GetName() + "-")
			exp.SetName("")
			template, _, _ := unstructured.NestedMap(exp.Object, "spec", "trialTemplate", "trialSpec")
			warnings.Take()
			testenv.Must(t, admin.Create(ctx, exp))
			if said := warnings.Take(); warning == "" && said != "" {
				t.Errorf("%s: warned %s", file, said)
			} else {
				testenv.Contains(t, said, warning)
			}
			stored, _, _ := unstructured.NestedMap(exp.Object, "spec", "trialTemplate", "trialSpec")
			if diff := cmp.Diff(template, stored); diff != "" {
				t.Errorf("%s: the template changed:\n%s", file, diff)
			}
			testenv.Contains(t, exp.Object["spec"], "collector:map[kind:StdOut]", "successCondition:status.conditions", "resumePolicy:Never")

			// It edits a budget by sending the whole object back.
			testenv.Must(t, unstructured.SetNestedField(exp.Object, int64(8), "spec", "maxTrialCount"))
			exp.SetResourceVersion("")
			testenv.Must(t, admin.Patch(ctx, exp, client.Merge))
			testenv.Contains(t, admin.Patch(ctx, exp, mergePatch(`{"spec": {"objective": {"goal": 2}}}`)), "spec.objective: Forbidden: cannot change")
		}
	})

	t.Run("a range over several decades", func(t *testing.T) {
		for distribution, want := range map[katib.Distribution]bool{"": true, katib.DistributionUniform: false} {
			exp := loadTyped(t, bowlExample, namespace)
			exp.Spec.Parameters[0].FeasibleSpace = katib.FeasibleSpace{Min: "1e-5", Max: "0.1", Distribution: distribution}
			warnings.Take()
			testenv.Must(t, admin.Create(ctx, exp, client.DryRunAll))
			if got := warnings.Take(); strings.Contains(got, "set logUniform") != want {
				t.Errorf("with the distribution %q: warned %q", distribution, got)
			}
		}
	})

	t.Run("the client's search.categorical", func(t *testing.T) {
		exp := load(t, tuneFunction, namespace)
		parameter := map[string]any{"name": "o", "parameterType": "categorical", "feasibleSpace": map[string]any{"distribution": []any{"adam", "sgd"}}}
		testenv.Must(t, unstructured.SetNestedSlice(exp.Object, []any{parameter}, "spec", "parameters"))
		testenv.Contains(t, admin.Create(ctx, exp), "by mistake in search.categorical", "V1beta1FeasibleSpace(list=")
	})

	t.Run("only Usher writes Trials and Suggestions", func(t *testing.T) {
		exp := load(t, bowlExample, namespace)
		testenv.Must(t, admin.Create(ctx, exp))
		trial := firstTrial(t, exp)
		suggestion := &katib.Suggestion{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: exp.GetName()}}
		testenv.Eventually(t, func() error { return admin.Get(ctx, client.ObjectKeyFromObject(suggestion), suggestion) })
		mine := metav1.ObjectMeta{Namespace: namespace, Name: "mine"}
		testenv.Contains(t, admin.Create(ctx, &katib.Trial{ObjectMeta: mine, Spec: trial.Spec}), "only Usher creates a Trial")
		testenv.Contains(t, admin.Create(ctx, &katib.Suggestion{ObjectMeta: mine}), "only Usher creates a Suggestion")
		testenv.Contains(t, admin.Patch(ctx, trial, mergePatch(`{"spec": {"runSpec": {"spec": {"backoffLimit": 9}}}}`)), "only Usher")
		testenv.Contains(t, admin.Patch(ctx, suggestion, mergePatch(`{"spec": {"requests": 99}}`)), "only Usher")
		for _, object := range []client.Object{trial, suggestion} {
			testenv.Must(t, admin.Patch(ctx, object, mergePatch(`{"metadata": {"annotations": {"note": "mine"}}}`)))
		}
	})

	t.Run("a template in a ConfigMap is pinned", func(t *testing.T) { testPin(t, usher) })
	t.Run("the submitter needs the permissions", func(t *testing.T) { testPermissions(t, usher, shared) })
}

func TestNothingRunsInUshersNamespace(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	cluster.UsherIn(t, []string{namespace}, "--experiments=full", "--namespace="+namespace)
	testenv.Contains(t, cluster.Client.Create(t.Context(), load(t, bowlExample, namespace)), "metadata.namespace", "its own namespace")
}

func TestAdmissionMode(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--experiments=admission", "--authorize-submitter=false")
	admin, warnings := strictClient(t, cluster.Config)

	exp := loadTyped(t, bowlExample, usher.Namespace)
	exp.Spec.Algorithm.AlgorithmName = "in-house"
	exp.Spec.MetricsCollectorSpec = &katib.MetricsCollectorSpec{Collector: &katib.CollectorSpec{Kind: katib.TfEventCollector}}
	testenv.Must(t, admin.Create(t.Context(), exp))
	testenv.Contains(t, warnings.Take(), "spec.algorithm.algorithmName")
	testenv.Contains(t, exp.Spec.MetricsCollectorSpec.Source.FileSystemPath, "/var/log/katib/tfevent/")
	testenv.Contains(t, admin.Create(t.Context(), load(t, brokenExample, usher.Namespace)), "feasibleSpace.min")

	// With no review of the submitter, as under Katib, Usher's own permissions are enough. Katib would drop a pin.
	user := newUser(t, "trusted")
	grant(t, "trusted", usher.Namespace, "create", "kubeflow.org", "experiments")
	exp, _ = withConfigMap(t, "unreviewed", usher.Namespace, usher.Namespace)
	testenv.Must(t, user.Create(t.Context(), exp))
	if digest := exp.Spec.TrialTemplate.ConfigMap.Digest; digest != "" {
		t.Errorf("pinned to %s", digest)
	}
}

func TestAuditModeOnlyWarns(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--experiments=audit")
	admin, warnings := strictClient(t, cluster.Config)
	exp := load(t, brokenExample, usher.Namespace)
	spec := exp.DeepCopy().Object["spec"]
	testenv.Must(t, admin.Create(t.Context(), exp))
	testenv.Contains(t, warnings.Take(), "would add /spec/resumePolicy", "would deny: spec.parameters[0].feasibleSpace.min")
	if diff := cmp.Diff(spec, exp.Object["spec"]); diff != "" {
		t.Error(diff)
	}
}
