package chart

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/testing/testenv"
)

// upstreamCRD is as loose as a CRD can be, so any change to it shows.
var upstreamCRD = testenv.LooseCRD("kubeflow.org", "v1beta1", "Experiment")

const usersExperiment = `{apiVersion: kubeflow.org/v1beta1, kind: Experiment, metadata: {namespace: default, name: mine}, spec: {maxTrialCount: 7}}`

func kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	output, err := run(strings.NewReader(stdin), cluster.Kubectl, append(args, "--kubeconfig", cluster.Kubeconfig, "--cache-dir", t.TempDir())...)
	testenv.Must(t, err)
	return output
}

func TestCRDsComeOnlyWithFullMode(t *testing.T) {
	t.Parallel()
	for values, want := range map[string][]string{
		"{spark: {mode: admission}, experiments: {mode: audit}}": nil,
		"crds: {install: false}":                                 nil,
		"spark: {mode: off}":                                     {"experiments.kubeflow.org", "suggestions.kubeflow.org", "trials.kubeflow.org"},
	} {
		var got []string
		for _, crd := range all[metav1.PartialObjectMetadata](t, helm4.render(t, values), "CustomResourceDefinition") {
			got = append(got, crd.Name)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", values, got, want)
		}
	}
}

// The steps are those of "Taking over CRDs" in docs/operations.md.
func TestUpstreamCRDIsUnchangedUntilTakenOver(t *testing.T) {
	const values = "{certs: {provider: self}, spark: {mode: off}, experiments: {mode: %s}}"
	withEachHelm(t, func(t *testing.T, h helm) {
		stored := func(field string) string {
			return kubectl(t, "", "get", "crd/experiments.kubeflow.org", "--output=jsonpath={"+field+"}")
		}
		// CRDs outlive a release, so another test may have left ours.
		kubectl(t, upstreamCRD, "delete", "--ignore-not-found", "--filename=-")
		kubectl(t, upstreamCRD, "create", "--filename=-")
		kubectl(t, "", "wait", "crd/experiments.kubeflow.org", "--for=condition=Established", "--timeout=2m")
		kubectl(t, usersExperiment, "create", "--filename=-")
		original := stored(".metadata.resourceVersion")

		testenv.Must(t, h.upgrade(t, fmt.Sprintf(values, "admission")))
		full := fmt.Sprintf(values, "full")
		wantError(t, h.upgrade(t, full), "experiments.kubeflow.org", "ownership")
		if stored(".metadata.resourceVersion") != original {
			t.Error("the upstream CRD was changed")
		}

		flags := []string{"--take-ownership"}
		if h.name == helm4.name {
			flags = append(flags, "--force-conflicts")
		}
		testenv.Must(t, h.upgrade(t, full, flags...))
		if !strings.Contains(stored(".spec.versions[0].schema"), "maxTrialCount") {
			t.Error("the CRD still has the upstream schema")
		}

		_, err := h.run(nil, "upgrade", "usher", chartWithShortName(t), "--reuse-values", "--no-hooks", "--disable-openapi-validation")
		testenv.Must(t, err)
		if got := stored(".spec.names.shortNames"); !strings.Contains(got, "newer") {
			t.Errorf("after an upgrade the short names are %q", got)
		}

		h.uninstall(t)
		if got := kubectl(t, "", "get", "experiments.kubeflow.org/mine", "--output=jsonpath={.spec.maxTrialCount}"); got != "7" {
			t.Errorf("after an uninstall the user's Experiment has %q trials", got)
		}
		kubectl(t, "", "delete", "crd/experiments.kubeflow.org", "crd/trials.kubeflow.org", "crd/suggestions.kubeflow.org")
	})
}

// chartWithShortName is a later version of the chart, in which a CRD has changed.
func chartWithShortName(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	testenv.Must(t, os.CopyFS(dir, os.DirFS(chartDir)))
	file := filepath.Join(dir, "files", "crds", "kubeflow.org_experiments.yaml")
	text, err := os.ReadFile(file)
	testenv.Must(t, err)
	var crd unstructured.Unstructured
	testenv.Must(t, yaml.Unmarshal(text, &crd))
	testenv.Must(t, unstructured.SetNestedStringSlice(crd.Object, []string{"newer"}, "spec", "names", "shortNames"))
	text, err = yaml.Marshal(crd.Object)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(file, text, 0o600))
	return dir
}

func wantRoomInTheRelease(t *testing.T) {
	t.Helper()
	var release corev1.Secret
	testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: home, Name: "sh.helm.release.v1.usher.v1"}, &release))
	size := len(release.Data["release"])
	t.Logf("the release takes %d KiB", size>>10)
	if size == 0 || size > corev1.MaxSecretSize/2 {
		t.Error("want under half of a Secret's 1 MiB")
	}
}
