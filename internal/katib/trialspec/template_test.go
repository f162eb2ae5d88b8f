package trialspec

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// experiment has one parameter, v, and keeps its template in a ConfigMap.
func experiment() *v1beta1.Experiment {
	exp := &v1beta1.Experiment{}
	exp.Namespace = "team"
	exp.Spec.TrialTemplate = &v1beta1.TrialTemplate{
		PrimaryContainerName: "main",
		TrialParameters:      []v1beta1.TrialParameterSpec{{Name: "v", Reference: "v"}},
	}
	exp.Spec.TrialTemplate.ConfigMap = &v1beta1.ConfigMapSource{ConfigMapName: "jobs", ConfigMapNamespace: "team", TemplatePath: "job"}
	return exp
}

// withV spells out the placeholder, for which tests write %v.
func withV(text string) string { return strings.ReplaceAll(text, "%v", "${trialParameters.v}") }

func render(manifest, value string) (*v1beta1.Manifest, error) {
	template, errs := Parse(experiment(), withV(manifest))
	if len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	return template.Render("trial", []v1beta1.ParameterAssignment{{Name: "v", Value: value}})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestRenderGivesEachFieldItsType(t *testing.T) {
	const (
		job     = "apiVersion: batch/v1\nkind: Job\nspec: "
		spark   = "apiVersion: sparkoperator.k8s.io/v1beta2\nkind: SparkApplication\nspec: "
		unknown = "apiVersion: example.com/v1\nkind: Run\nspec: "
	)
	for _, tc := range []struct{ manifest, value, want string }{
		{job + `{backoffLimit: "%v"}`, "3", `{"backoffLimit":3}`},
		{job + `{backoffLimit: "%v"}`, "3.0", `{"backoffLimit":3}`},
		{job + `{backoffLimit: "%v"}`, "3.5", ""},
		{job + `{backoffLimit: "%v"}`, "3000000000", ""},
		{job + `{suspend: %v}`, "True", `{"suspend":true}`},
		{job + `{template: %v}`, "{}", ""},
		{job + `{template: {spec: {hostname: %v}}}`, "3", `{"template":{"spec":{"hostname":"3"}}}`},
		{job + `{template: {spec: {overhead: {memory: %vGi}}}}`, "2", `{"template":{"spec":{"overhead":{"memory":"2Gi"}}}}`},
		{job + `{template: {spec: {overhead: {memory: %v}}}}`, "1e-999999999", ""},
		{spark + `{executor: {instances: "%v", memory: "%vg"}}`, "4", `{"executor":{"instances":4,"memory":"4g"}}`},
		{spark + `{sparkConf: {spark.sql.shuffle.partitions: %v}}`, "4", `{"sparkConf":{"spark.sql.shuffle.partitions":"4"}}`},
		{spark + `{driver: {template: {spec: {priority: "%v"}}}}`, "4", `{"driver":{"template":{"spec":{"priority":4}}}}`},
		{unknown + `{replicas: "%v", quoted: "%v", bare: %v}`, "4", `{"bare":4,"quoted":"4","replicas":4}`},
		{unknown + `{bare: %v}`, "[a, b]", `{"bare":"[a, b]"}`},
		{unknown + `{text: "%v"}`, "\", \"hostPID\": true,\n\"a\": \"", `{"text":"\", \"hostPID\": true,\n\"a\": \""}`},
		{unknown + `{text: "%v %v"}`, withV("%v"), withV(`{"text":"%v %v"}`)},
		// The kubelet turns $$ into $, and $(NAME) into a variable's value.
		{unknown + `{args: ["%v"], env: [{name: token}]}`, "$(token)", `{"args":["$$(token)"],"env":[{"name":"token"}]}`},
		{unknown + `{args: ["%v"]}`, "5$", `{"args":["5$"]}`},
	} {
		got := ""
		rendered, err := render(tc.manifest, tc.value)
		if err == nil {
			got = string(must(json.Marshal(rendered.Object["spec"])))
		}
		if got != tc.want {
			t.Errorf("%s\nwith %q: got %s (%v), want %s", tc.manifest, tc.value, got, err, tc.want)
		}
	}
}

func TestRenderFillsPropertiesOfTheJob(t *testing.T) {
	exp := experiment()
	spec := exp.Spec.TrialTemplate
	spec.TrialParameters = nil
	manifest := "apiVersion: example.com/v1\nkind: Run\nmetadata: {labels: {a.b/c: red}, annotations: {d: blue}}\nspec:\n"
	for i, property := range []string{"Name", "Namespace", "Kind", "APIVersion", "Labels[a.b/c]", "Annotations[d]"} {
		spec.TrialParameters = append(spec.TrialParameters, v1beta1.TrialParameterSpec{Name: fmt.Sprint(i), Reference: "${trialSpec." + property + "}"})
		manifest += fmt.Sprintf("- ${trialParameters.%d}\n", i)
	}
	template, errs := Parse(exp, manifest)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	job := must(template.Render("trial-1", nil))
	if diff := cmp.Diff([]any{"trial-1", "team", "Run", "example.com/v1", "red", "blue"}, job.Object["spec"]); diff != "" {
		t.Error(diff)
	}
	if job.GetName() != "trial-1" || job.GetNamespace() != "team" {
		t.Errorf("the job is %s/%s, want team/trial-1", job.GetNamespace(), job.GetName())
	}
}

func TestLimits(t *testing.T) {
	const head = "apiVersion: example.com/v1\nkind: Run\nv: %v\n"
	aliases := head + "a0: &a0 [x, x]\n"
	for i := range 40 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, tc := range map[string]struct {
		manifest string
		want     error
	}{
		"long":             {head + "a: " + strings.Repeat("x", MaxTemplateBytes), errTooLarge},
		"deep":             {head + "a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), errTooDeep},
		"aliases":          {aliases, errAliases},
		"long once filled": {head + "a: " + strings.Repeat("%v", 100), errTooLarge},
	} {
		if _, err := render(tc.manifest, strings.Repeat("x", 4096)); err == nil || !strings.Contains(err.Error(), tc.want.Error()) {
			t.Errorf("%s: got %v, want %v", name, err, tc.want)
		}
	}
}

func TestLoadTakesOnlyWhatWasAdmitted(t *testing.T) {
	text := withV("{apiVersion: example.com/v1, kind: Run, spec: %v}")
	for name, tc := range map[string]struct {
		data   map[string]string
		digest string
		want   error
	}{
		"unchanged":    {map[string]string{"job": text, "other": "new"}, Digest(text), nil},
		"changed":      {map[string]string{"job": text + "\n"}, Digest(text), ErrTemplateChanged},
		"not pinned":   {map[string]string{"job": text}, "", ErrTemplateUnpinned},
		"no key":       {map[string]string{}, Digest(text), ErrTemplateMissing},
		"no ConfigMap": {nil, Digest(text), ErrTemplateMissing},
		"invalid":      {map[string]string{"job": "{}"}, Digest("{}"), ErrTemplateInvalid},
	} {
		exp := experiment()
		exp.Spec.TrialTemplate.ConfigMap.Digest = tc.digest
		_, _, err := Load(t.Context(), func(_ context.Context, _, name string) (*corev1.ConfigMap, error) {
			if tc.data == nil {
				return nil, apierrors.NewNotFound(corev1.Resource("configmaps"), name)
			}
			return &corev1.ConfigMap{Data: tc.data}, nil
		}, exp)
		if !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", name, err, tc.want)
		}
	}
}

func TestDefaultConditions(t *testing.T) {
	condition := func(kind, status string) string {
		return fmt.Sprintf("conditions: [{type: %s, status: %q}]", kind, status)
	}
	for _, tc := range []struct {
		kind, status      string
		succeeded, failed bool
	}{
		{"Job", "{}", false, false},
		{"Job", condition("Complete", "True"), true, false},
		{"Job", condition("Complete", "False"), false, false},
		{"Job", condition("Failed", "True"), false, true},
		{"PyTorchJob", condition("Succeeded", "True"), true, false},
		{"TrainJob", condition("Complete", "True"), true, false},
		{"SparkApplication", "{}", false, false},
		{"SparkApplication", "applicationState: {state: RUNNING}", false, false},
		{"SparkApplication", "applicationState: {state: COMPLETED}", true, false},
		{"SparkApplication", "applicationState: {state: FAILED}", false, true},
		{"SparkApplication", "applicationState: {state: KILLED}", false, true},
	} {
		exp := experiment()
		spec := exp.Spec.TrialTemplate
		spec.TrialSpec = &v1beta1.Manifest{}
		spec.TrialSpec.SetKind(tc.kind)
		v1beta1.SetExperimentDefaults(exp)
		job := must(yaml.YAMLToJSON([]byte("status:\n  " + tc.status)))
		for condition, want := range map[string]bool{spec.SuccessCondition: tc.succeeded, spec.FailureCondition: tc.failed} {
			if _, got := ConditionHolds(job, condition); got != want {
				t.Errorf("%s on %s: got %v, want %v", condition, job, got, want)
			}
			if err := errors.Join(CheckConditionSyntax(condition), CheckConditionCost(condition)); err != nil {
				t.Errorf("%s: %v", condition, err)
			}
		}
	}
}

func TestKindsFlag(t *testing.T) {
	var kinds Kinds
	if err := kinds.Set(DefaultKinds().String() + ", Pod"); err != nil || len(kinds) != len(DefaultKinds())+1 || !kinds.Allows(SparkKind) {
		t.Errorf("got %v, %v", kinds, err)
	}
	for _, text := range []string{"", "jobs.batch", "Job.v1.batch", "Job.batch/v1"} {
		if kinds.Set(text) == nil {
			t.Errorf("%q was taken for a kind", text)
		}
	}
}

// outline returns a tree with its scalars blanked.
func outline(node any) any {
	switch node := node.(type) {
	case map[string]any:
		blank := map[string]any{}
		for key, child := range node {
			blank[key] = outline(child)
		}
		return blank
	case []any:
		var blank []any
		for _, child := range node {
			blank = append(blank, outline(child))
		}
		return blank
	}
	return nil
}

// FuzzTemplate shows that no value adds or removes a field, or changes the kind.
func FuzzTemplate(f *testing.F) {
	f.Add(`{apiVersion: batch/v1, kind: Job, spec: {template: {spec: {containers: [{name: main, command: ["a '%v' | b", "$(c) <<E\n%v\nE"]}]}}}}`, "x")
	f.Add("apiVersion: a/v1\nkind: B\nspec: &s\n  c: %v\n  replicas: 1%v\nother: *s\n", "0\n  d: e")
	f.Fuzz(func(t *testing.T, manifest, value string) {
		plain, plainErr := render(manifest, "1")
		job, err := render(manifest, value)
		if plainErr != nil || err != nil {
			return
		}
		if diff := cmp.Diff(outline(plain.Object), outline(job.Object)); diff != "" || plain.GroupVersionKind() != job.GroupVersionKind() {
			t.Errorf("the value changed the job's fields or kind:\n%s", diff)
		}
		Conform(&job.Unstructured, nil)
	})
}
