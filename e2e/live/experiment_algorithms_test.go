//go:build live

package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/trialmetrics"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestExperimentAlgorithms(t *testing.T) {
	namespace := newNamespace(t, "algorithms")
	installUsher(t, nil)

	t.Run("pbt inherits checkpoints", func(t *testing.T) {
		t.Parallel()
		exp := populationExperiment(t, namespace, "lineage", 5, 2, 1)
		noError(t, kube.Create(t.Context(), exp))
		wantInheritance(t, awaitExperimentEnd(t, exp, 2*timeout, katib.ExperimentMaxTrialsReachedReason))
	})

	t.Run("darts gives its trial the settings and keeps the architecture", func(t *testing.T) {
		t.Parallel()
		exp := architectureExperiment(t, namespace, "darts", `echo "Best-Genotype=Genotype($1)"`, "search-space")
		exp.Spec.Objective.ObjectiveMetricName = "Best-Genotype"
		exp.Spec.MetricsCollectorSpec = &katib.MetricsCollectorSpec{Source: &katib.SourceSpec{Filter: &katib.FilterSpec{MetricsFormat: []string{`([\w-]+)=(Genotype.*)`}}}}
		noError(t, kube.Create(t.Context(), exp))
		awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason)
		if got, want := exp.Status.CurrentOptimalTrial.Observation.Metrics[0].Latest, "Genotype(--value=['convolution_3x3','convolution_5x5'])"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})

	t.Run("an event file that is cut keeps its curve", func(t *testing.T) {
		t.Parallel()
		recorded, err := os.ReadFile(filepath.Join(moduleRoot, "internal", "katib", "tfevent", "testdata", "tensors.tfevents"))
		noError(t, err)
		exp := scriptExperiment(t, namespace, "events", "mkdir /logs/test; cp /recorded /logs/test/events.out.tfevents.1", "1")
		trainingContainer(t, exp)["image"] = pushImage(t, "recorded", "sh", map[string][]byte{"recorded": recorded[:len(recorded)-1]})
		exp.Spec.Objective.ObjectiveMetricName, exp.Spec.MetricsCollectorSpec = "test/loss", eventsIn("/logs")
		noError(t, kube.Create(t.Context(), exp))
		trial := &awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason)[0]
		if message := trial.Status.Conditions.Get(katib.TrialSucceeded).Message; curveOf(trial, "test/loss") != "0.9 0.5 NaN 0.1" || !strings.Contains(message, "in the middle of a record") {
			t.Errorf("got %+v and %q", trial.Status.History, message)
		}
	})
}

// BenchmarkPBT trains the same model with the same number of steps under pbt and under random.
func BenchmarkPBT(b *testing.B) {
	const seeds, population, generations = 5, 6, 6
	namespace := newNamespace(b, "pbt")
	installUsher(b, nil)
	for seed := range seeds {
		b.Run(fmt.Sprint("seed=", seed), func(b *testing.B) {
			pbt, random := populationExperiment(b, namespace, fmt.Sprint("pbt-", seed), population, generations, seed), toyExperiment(b, namespace, fmt.Sprint("random-", seed), generations, seed)
			random.Spec.MaxTrialCount, random.Spec.ParallelTrialCount = new(int32(population)), new(int32(population))
			for _, exp := range []*katib.Experiment{pbt, random} {
				noError(b, kube.Create(b.Context(), exp))
				if trials := awaitExperimentEnd(b, exp, 4*timeout, katib.ExperimentMaxTrialsReachedReason); exp == pbt {
					wantInheritance(b, trials)
				}
				best, _ := trialmetrics.Value(exp.Spec.Objective, &exp.Status.CurrentOptimalTrial.Observation)
				b.ReportMetric(best, exp.Spec.Algorithm.AlgorithmName+"-loss")
			}
		})
	}
}

// toyExperiment searches at random for the rate of the example's model, which each trial trains for some rounds of 10 steps.
func toyExperiment(tb testing.TB, namespace, name string, rounds, seed int) *katib.Experiment {
	tb.Helper()
	exp := exampleExperiment(tb, "experiment-pbt.yaml", namespace, shellImage(tb))
	exp.Name, exp.Spec.Algorithm = name, &katib.AlgorithmSpec{AlgorithmName: "random", AlgorithmSettings: []katib.AlgorithmSetting{{Name: "random_state", Value: strconv.Itoa(seed)}}}
	container := trainingContainer(tb, exp)
	container["env"].([]any)[1].(map[string]any)["value"] = strconv.Itoa(10 * rounds)
	return exp
}

// populationExperiment is the example at another size, with a volume for it.
func populationExperiment(tb testing.TB, namespace, name string, population, generations int32, seed int) *katib.Experiment {
	tb.Helper()
	exp, example := toyExperiment(tb, namespace, name, 1, seed), exampleExperiment(tb, "experiment-pbt.yaml", namespace, "unused").Spec.Algorithm
	example.AlgorithmSettings = append(example.AlgorithmSettings, exp.Spec.Algorithm.AlgorithmSettings[0], katib.AlgorithmSetting{Name: "n_population", Value: fmt.Sprint(population)})
	exp.Spec.Algorithm, exp.Spec.MaxTrialCount, exp.Spec.ParallelTrialCount = example, new(population*generations), &population

	// The cluster need have no provisioner. The affinity keeps the pods on the node that has the folder.
	var nodes corev1.NodeList
	noError(tb, kube.List(tb.Context(), &nodes))
	node := nodes.Items[slices.IndexFunc(nodes.Items, func(n corev1.Node) bool { return len(n.Spec.Taints) == 0 })]
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: namespace + "-" + name}, Spec: corev1.PersistentVolumeSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}, Capacity: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("5Gi")},
		ClaimRef:               &corev1.ObjectReference{Namespace: namespace, Name: name + "-pbt"},
		PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/var/lib/" + namespace, Type: new(corev1.HostPathDirectoryOrCreate)}},
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
			MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node.Labels[corev1.LabelHostname]}}},
		}}}},
	}}
	noError(tb, kube.Create(tb.Context(), volume))
	tb.Cleanup(func() { noError(tb, kube.Delete(context.Background(), volume)) })
	return exp
}

// wantInheritance checks that each trial's model began with the loss that its parent's ended with.
func wantInheritance(tb testing.TB, trials []katib.Trial) {
	tb.Helper()
	children := map[string]int{}
	for i := range trials {
		trial, parent := &trials[i], trials[i].Labels[katib.LabelParent]
		if trial.Labels[katib.LabelGeneration] == "0" {
			continue
		}
		children[parent]++
		from := &trials[slices.IndexFunc(trials, func(other katib.Trial) bool { return other.Name == parent })]
		if began, ended := curveOf(trial, "before"), curveOf(from, "loss"); began != ended || began == "" {
			tb.Errorf("%s began at %q, and its parent %s ended at %q", trial.Name, began, parent, ended)
		}
	}
	if slices.Max(append(slices.Collect(maps.Values(children)), 0)) < 2 {
		tb.Errorf("no trial took another's checkpoint: the children are %v", children)
	}
}

// architectureExperiment runs a script once, with one of an algorithm's values in $1, quoted as in Katib's examples.
func architectureExperiment(t *testing.T, namespace, algorithm, script, reference string) *katib.Experiment {
	t.Helper()
	exp := scriptExperiment(t, namespace, algorithm, "", "1")
	spec, container := &exp.Spec, trainingContainer(t, exp)
	spec.Algorithm.AlgorithmName, spec.Parameters, spec.TrialTemplate.TrialParameters[0].Reference = algorithm, nil, reference
	spec.NasConfig = &katib.NasConfig{
		GraphConfig: katib.GraphConfig{NumLayers: new(int32(2)), InputSizes: []int32{32, 32, 3}, OutputSizes: []int32{10}},
		Operations: []katib.Operation{{OperationType: "convolution", Parameters: []katib.ParameterSpec{
			{Name: "filter_size", ParameterType: katib.ParameterTypeCategorical, FeasibleSpace: katib.FeasibleSpace{List: []string{"3", "5"}}},
		}}},
	}
	container["image"] = pushImage(t, algorithm+"-trial", "sh", map[string][]byte{"train": []byte("#!/bin/sh\n" + script)})
	container["command"], container["args"], container["env"] = []any{"/train", `--value="${trialParameters.n}"`}, nil, nil
	return exp
}

func eventsIn(dir string) *katib.MetricsCollectorSpec {
	return &katib.MetricsCollectorSpec{
		Collector: &katib.CollectorSpec{Kind: katib.TfEventCollector},
		Source:    &katib.SourceSpec{FileSystemPath: &katib.FileSystemPath{Path: dir, Kind: katib.DirectoryKind}},
	}
}

// curveOf returns the values of a metric, with spaces between them.
func curveOf(trial *katib.Trial, metric string) string {
	var values []string
	for _, curve := range cmp.Or(trial.Status.History, &katib.History{}).Curves {
		for _, point := range trialmetrics.Points(trial.Status.History, curve) {
			if curve.Name == metric {
				values = append(values, trialmetrics.FormatNumber(point.Value))
			}
		}
	}
	return strings.Join(values, " ")
}
