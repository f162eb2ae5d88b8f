//go:build live

package live

import (
	"encoding/json"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/usher/usher/internal/testing/testenv"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestExperimentResults(t *testing.T) {
	namespace := newNamespace(t, "results")
	installUsher(t, nil)
	podSpec := func(exp *katib.Experiment) map[string]any {
		spec, _, err := unstructured.NestedFieldNoCopy(exp.Spec.TrialTemplate.TrialSpec.Object, "spec", "template", "spec")
		noError(t, err)
		return spec.(map[string]any)
	}
	onSharedVolume := func(exp *katib.Experiment) {
		podSpec(exp)["volumes"] = []any{map[string]any{"name": "out", "hostPath": map[string]any{"path": "/tmp/" + namespace + exp.Name, "type": "DirectoryOrCreate"}}}
		trainingContainer(t, exp)["volumeMounts"] = []any{map[string]any{"name": "out", "mountPath": "/out"}}
	}
	run := func(t *testing.T, exp *katib.Experiment) []katib.Trial {
		noError(t, kube.Create(t.Context(), exp))
		return awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason)
	}

	t.Run("a crashed attempt's reports do not count", func(t *testing.T) {
		t.Parallel()
		exp := scriptExperiment(t, namespace, "retried", `if mkdir /out/tried; then echo loss=0; exit 3; fi; echo loss=$N`, "5")
		exp.Spec.Objective.Goal = new(0.1)
		onSharedVolume(exp)
		noError(t, unstructured.SetNestedField(exp.Spec.TrialTemplate.TrialSpec.Object, int64(1), "spec", "backoffLimit"))
		if got := run(t, exp)[0].Status; got.ObjectiveValue != "5" || got.LastFailure == nil || got.LastFailure.ExitCode != 3 || got.LastLines != "loss=0" {
			t.Errorf("got %+v", got)
		}
	})

	t.Run("a file on a shared volume holds another trial's reports", func(t *testing.T) {
		t.Parallel()
		exp := scriptExperiment(t, namespace, "shared", `echo loss=$N >> /out/metrics`, "1", "5")
		exp.Spec.MetricsCollectorSpec = &katib.MetricsCollectorSpec{
			Collector: &katib.CollectorSpec{Kind: katib.FileCollector}, Source: &katib.SourceSpec{FileSystemPath: &katib.FileSystemPath{Path: "/out/metrics"}},
		}
		onSharedVolume(exp)
		podSpec(exp)["terminationGracePeriodSeconds"] = int64(1)
		for _, trial := range run(t, exp) {
			if got, want := trial.Status.ObjectiveValue, trial.Spec.ParameterAssignments[0].Value; got != want {
				t.Errorf("%s has the value %s, want %s", trial.Name, got, want)
			}
		}
	})

	t.Run("a sidecar does not hold the trial up", func(t *testing.T) {
		t.Parallel()
		exp := scriptExperiment(t, namespace, "sidecar", `echo loss=$N`, "1")
		spec := podSpec(exp)
		spec["terminationGracePeriodSeconds"] = int64(1)
		spec["containers"] = append(spec["containers"].([]any), map[string]any{"name": "proxy", "image": shellImage(t), "command": []any{"sleep", "3600"}})
		if got := run(t, exp)[0].Status; got.ObjectiveValue != "1" {
			t.Errorf("got %+v", got)
		}
	})

	t.Run("running out of memory is named", func(t *testing.T) {
		t.Parallel()
		exp := scriptExperiment(t, namespace, "memory", `echo loading; sleep 2; a=x; while true; do a="$a$a"; done`, "1")
		trainingContainer(t, exp)["resources"] = map[string]any{"limits": map[string]any{"memory": "24Mi"}}
		noError(t, unstructured.SetNestedField(exp.Spec.TrialTemplate.TrialSpec.Object, int64(0), "spec", "backoffLimit"))
		noError(t, kube.Create(t.Context(), exp))
		awaitExperiment(t, exp, timeout, "it has failed", func() bool { return exp.Status.Conditions.IsTrue(katib.ExperimentFailed) })
		testenv.Contains(t, exp.Status.Conditions.Get(katib.ExperimentFailed).Message, "exited with code 137", `Its last line was "loading"`)
	})

	t.Run("a million reports", func(t *testing.T) {
		t.Parallel()
		// A hundred to a line keep the log below the size at which the kubelet rotates it.
		exp := scriptExperiment(t, namespace, "million", `awk 'BEGIN { for (i = 1; i <= 1000000; i++)
printf "loss=%d%s", (i == 333333 ? -7 : i == 777777 ? 99 : i % 9), (i % 100 ? " " : "\n") }'`, "1")
		status := run(t, exp)[0].Status
		history, err := json.Marshal(status.History)
		noError(t, err)
		want := []katib.MetricSummary{{Name: "loss", Reports: 1_000_000, Min: "-7", Max: "99", Latest: "1"}}
		if !slices.Equal(status.Collection.Metrics, want) || len(history) > 16<<10 {
			t.Errorf("got %+v, and a history of %d bytes", status.Collection, len(history))
		}
		testenv.Contains(t, string(history), " 333333,", " 777777,", " 1000000,")
		t.Logf("The history takes %d bytes.", len(history))
	})
}
