package admission_test

import (
	"bytes"
	"flag"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/testing/testenv"
)

var manifests = flag.String("manifests", "../../examples", "the files and folders, with commas between, on which usher check must agree with the server")

var ourKinds = []string{"SparkApplication", "ScheduledSparkApplication", "Experiment"}

// standInTemplate fills a ConfigMap that an experiment names and the manifests lack.
const standInTemplate = `{apiVersion: batch/v1, kind: Job, spec: {template: {spec: {restartPolicy: Never, containers: [{name: NAME, image: a, command: [ARGS]}]}}}}`

func TestCheckAgreesWithTheServer(t *testing.T) {
	t.Parallel()
	objects, err := manifest.Read(strings.Split(*manifests, ","), nil)
	testenv.Must(t, err)
	objects = slices.DeleteFunc(objects, func(object *manifest.Object) bool { return !slices.Contains(ourKinds, object.GetKind()) })
	if len(objects) == 0 {
		t.Fatal("the manifests hold none of our kinds")
	}
	for _, mode := range []string{"full", "admission"} {
		t.Run(mode, func(t *testing.T) {
			flags := []string{"--spark=" + mode, "--experiments=" + mode}
			usher := startUsher(t, flags...)
			admitted := 0
			for _, object := range objects {
				sent := object.DeepCopy()
				sent.SetNamespace(usher.Namespace)
				provideTemplate(t, sent)
				checked, messages := check(t, sent, flags)
				stored := sent.DeepCopy()
				err := cluster.Client.Create(t.Context(), stored, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
				switch {
				case (err == nil) != (checked != nil):
					t.Errorf("%s: the server said %v, and check said %q", object, err, messages)
				case err == nil:
					admitted++
					// Only the server can read a ConfigMap, and so pin its text.
					unstructured.RemoveNestedField(stored.Object, "spec", "trialTemplate", "configMap", "digest")
					unstructured.RemoveNestedField(checked.Object, "spec", "trialTemplate", "configMap", "digest")
					if diff := cmp.Diff(checked.Object["spec"], stored.Object["spec"]); diff != "" {
						t.Errorf("%s: the specs differ (-check +server): %s", object, diff)
					}
				}
			}
			t.Logf("both admitted %d of %d", admitted, len(objects))
		})
	}
}

// check returns the object as usher check admits it, or nil.
func check(t *testing.T, object *unstructured.Unstructured, flags []string) (admitted *unstructured.Unstructured, messages string) {
	t.Helper()
	program, err := testenv.UsherProgram()
	testenv.Must(t, err)
	input, err := json.Marshal(object)
	testenv.Must(t, err)
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, append([]string{"check", "--offline", "-"}, flags...)...)
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(input), &stdout, &stderr
	if err := command.Run(); err != nil {
		if command.ProcessState.ExitCode() != 1 {
			t.Fatalf("%v: %s", err, &stderr)
		}
		return nil, stderr.String()
	}
	objects, err := manifest.Parse("output", &stdout)
	testenv.Must(t, err)
	return &objects[0].Unstructured, stderr.String()
}

// provideTemplate creates the ConfigMap that an experiment names, if any, with a template that fits it.
func provideTemplate(t *testing.T, experiment *unstructured.Unstructured) {
	t.Helper()
	template, _, _ := unstructured.NestedMap(experiment.Object, "spec", "trialTemplate")
	source, named, _ := unstructured.NestedStringMap(template, "configMap")
	if !named {
		return
	}
	args := []string{"train"}
	parameters, _, _ := unstructured.NestedSlice(template, "trialParameters")
	for _, parameter := range parameters {
		args = append(args, `"${trialParameters.`+parameter.(map[string]any)["name"].(string)+`}"`)
	}
	container, _, _ := unstructured.NestedString(template, "primaryContainerName")
	text := strings.NewReplacer("NAME", container, "ARGS", strings.Join(args, ", ")).Replace(standInTemplate)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: source["configMapNamespace"]}}
	testenv.Must(t, client.IgnoreAlreadyExists(cluster.Client.Create(t.Context(), namespace)))
	configMap := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: source["configMapName"]},
		Data:       map[string]string{source["templatePath"]: text},
	}
	testenv.Must(t, client.IgnoreNotFound(cluster.Client.Delete(t.Context(), configMap)))
	testenv.Must(t, cluster.Client.Create(t.Context(), configMap))
}
