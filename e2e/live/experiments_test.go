//go:build live

package live

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestExperiments(t *testing.T) {
	namespace := newNamespace(t, "experiments")
	installUsher(t, nil)

	t.Run("TPE reaches its goal", func(t *testing.T) {
		t.Parallel()
		exp := exampleExperiment(t, "experiment-tpe.yaml", namespace, shellImage(t))
		// One at a time and with a seed, every run takes the same path.
		exp.Spec.ParallelTrialCount = new(int32(1))
		exp.Spec.Algorithm.AlgorithmSettings = []katib.AlgorithmSetting{{Name: "random_state", Value: "2"}}
		noError(t, kube.Create(t.Context(), exp))
		trials := awaitExperimentEnd(t, exp, 2*timeout, katib.ExperimentGoalReachedReason)
		if len(trials) <= 10 {
			t.Errorf("the goal took %d trials, which are all drawn at random: the model was not used", len(trials))
		}
		t.Logf("%d trials; the best: %+v", len(trials), exp.Status.CurrentOptimalTrial)
	})

	t.Run("medianstop ends a bad trial", func(t *testing.T) {
		t.Parallel()
		exp := scriptExperiment(t, namespace, "early", `trap exit TERM; loss=$((INDEX == 1 ? 9 : 2)); echo loss=$loss; echo loss=$loss
[ $loss = 2 ] || { sleep 3600 & wait; }`, "a", "b", "c")
		exp.Spec.EarlyStopping = &katib.EarlyStoppingSpec{AlgorithmName: "medianstop", AlgorithmSettings: []katib.EarlyStoppingSetting{
			{Name: "min_trials_required", Value: "1"}, {Name: "start_step", Value: "2"},
		}}
		noError(t, kube.Create(t.Context(), exp))
		awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason)
		if exp.Status.TrialsEarlyStopped != 1 || exp.Status.TrialsSucceeded != 2 {
			t.Errorf("got %+v, want one trial stopped and two that succeeded", exp.Status)
		}
		eventually(t, "the stopped trial's pod has gone", func(ctx context.Context) error {
			pods, err := clientset.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: katib.LabelExperimentName + "=" + exp.Name})
			if err == nil && len(pods.Items) > 0 {
				err = fmt.Errorf("%s is left", pods.Items[0].Name)
			}
			return err
		})
	})

	t.Run("a log is followed through a restart and a rotation", func(t *testing.T) {
		t.Parallel()
		// The kubelet looks every 10 s for logs of over 10 MiB. It does not serve what it rotates away before
		// a stream is open, or what is written as it rotates, so the script reports at neither time.
		exp := scriptExperiment(t, namespace, "noisy", `if mkdir /dev/shm/tried; then echo loss=$N; exit 1; fi
echo loss=2; sleep 10; yes $(printf %01000d 0) | head -n 12000; sleep 15; echo loss=3`, "1")
		noError(t, unstructured.SetNestedField(exp.Spec.TrialTemplate.TrialSpec.Object, "OnFailure", "spec", "template", "spec", "restartPolicy"))
		noError(t, kube.Create(t.Context(), exp))
		read := awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason)[0].Status.Collection
		if want := []katib.MetricSummary{{Name: "loss", Reports: 2, Min: "2", Max: "3", Latest: "3"}}; !slices.Equal(read.Metrics, want) || len(read.Gaps) > 0 {
			t.Errorf("got %+v, want %+v and no gap", read, want)
		}
	})

	t.Run("a missing image is named", func(t *testing.T) {
		t.Parallel()
		exp := scriptExperiment(t, namespace, "no-image", "true", "1")
		trainingContainer(t, exp)["image"] = registryHost + "/busybox:absent"
		noError(t, kube.Create(t.Context(), exp))
		t.Cleanup(func() { noError(t, kube.Delete(context.Background(), exp)) })
		awaitExperiment(t, exp, timeout, "the image is named", func() bool {
			stalled := exp.Status.Conditions.Get(katib.Stalled)
			return stalled != nil && stalled.Reason == "PodPending" && strings.Contains(stalled.Message, "busybox:absent")
		})
	})
}

func TestExperimentOutlivesItsLeader(t *testing.T) {
	namespace := newNamespace(t, "outlive")
	installUsher(t, nil)
	// Short trials end while no one leads, and long ones run on into the next leader's term.
	exp := scriptExperiment(t, namespace, "outlive", `for i in $(seq $N); do echo loss=$i; sleep 1; done`, "1", "2", "8", "10", "25", "30")
	exp.Spec.ParallelTrialCount, exp.Spec.TrialTemplate.Retain = new(int32(3)), true
	noError(t, kube.Create(t.Context(), exp))
	awaitExperiment(t, exp, timeout, "it is midway", func() bool { return exp.Status.TrialsSucceeded > 0 && exp.Status.TrialsRunning > 0 })
	holder := leaseHolder(t)
	abort(t, leaderPod(t))

	trials := awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason)
	if leaseHolder(t) == holder {
		t.Fatal("the leader was not killed")
	}
	var points []string
	for _, trial := range trials {
		steps := trial.Spec.ParameterAssignments[0].Value
		points = append(points, steps)
		if read := trial.Status.Collection; read == nil || len(read.Metrics) != 1 || strconv.FormatInt(read.Metrics[0].Reports, 10) != steps || len(read.Gaps) > 0 {
			t.Errorf("%s reported %s times, and what was read is %+v", trial.Name, steps, read)
		}
	}
	// Jobs are retained, so one that ran twice would have left two pods.
	pods, err := clientset.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{LabelSelector: batchv1.JobNameLabel})
	noError(t, err)
	slices.Sort(points)
	if want := slices.Sorted(slices.Values(exp.Spec.Parameters[0].FeasibleSpace.List)); !slices.Equal(points, want) || len(pods.Items) != len(want) {
		t.Errorf("%d pods ran the points %v, want one each for %v", len(pods.Items), points, want)
	}
	awaitUsher(t)
}

func TestExperimentTunesSpark(t *testing.T) {
	namespace := newNamespace(t, "tune-spark")
	installUsher(t, values{"spark.drivers.namespaces": []string{namespace}})
	exp := exampleExperiment(t, "experiment-spark.yaml", namespace, sparkImage(t))
	exp.Spec.Parameters[1].FeasibleSpace.List, exp.Spec.TrialTemplate.Retain = []string{"2"}, true
	for _, role := range []string{"driver", "executor"} {
		noError(t, unstructured.SetNestedField(exp.Spec.TrialTemplate.TrialSpec.Object, "100m", "spec", role, "coreRequest"))
		noError(t, unstructured.SetNestedField(exp.Spec.TrialTemplate.TrialSpec.Object, "512m", "spec", role, "memory"))
	}
	noError(t, kube.Create(t.Context(), exp))
	trials := awaitExperimentEnd(t, exp, 3*timeout, katib.ExperimentSuggestionEndReachedReason)
	if exp.Status.TrialsSucceeded != 2 || exp.Status.CurrentOptimalTrial.BestTrialName == "" {
		t.Fatalf("got %+v, want two trials that succeeded", exp.Status)
	}
	for _, trial := range trials {
		app := &unstructured.Unstructured{}
		app.SetGroupVersionKind(trial.Spec.RunSpec.GroupVersionKind())
		noError(t, kube.Get(t.Context(), client.ObjectKeyFromObject(&trial), app))
		executors, _, err := unstructured.NestedMap(app.Object, "status", "executorState")
		noError(t, err)
		if want := trial.Spec.ParameterAssignments[0].Value; strconv.Itoa(len(executors)) != want {
			t.Errorf("%s had the executors %v, want %s", trial.Name, executors, want)
		}
		t.Logf("%v: %+v", trial.Spec.ParameterAssignments, trial.Status.Observation.Metrics)
	}
}

// exampleExperiment reads one of the examples, with another image.
func exampleExperiment(t testing.TB, file, namespace, image string) *katib.Experiment {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(moduleRoot, "examples", file))
	noError(t, err)
	exp := &katib.Experiment{}
	noError(t, yaml.UnmarshalStrict(regexp.MustCompile(`image: \S+`).ReplaceAllLiteral(text, []byte("image: "+image)), exp))
	exp.Namespace = namespace
	return exp
}

// scriptExperiment runs a script once with each value as $N, one at a time. $INDEX counts the runs from 0.
func scriptExperiment(t testing.TB, namespace, name, script string, values ...string) *katib.Experiment {
	t.Helper()
	exp := exampleExperiment(t, "experiment-tpe.yaml", namespace, shellImage(t))
	spec := &exp.Spec
	exp.Name, spec.Objective.Goal, spec.Algorithm.AlgorithmName = name, nil, "grid"
	spec.MaxTrialCount, spec.ParallelTrialCount, spec.MaxFailedTrialCount = new(int32(len(values))), new(int32(1)), new(int32(1))
	spec.Parameters = []katib.ParameterSpec{{Name: "n", ParameterType: katib.ParameterTypeCategorical, FeasibleSpace: katib.FeasibleSpace{List: values}}}
	spec.TrialTemplate.TrialParameters = []katib.TrialParameterSpec{{Name: "n", Reference: "n"}}
	container := trainingContainer(t, exp)
	container["args"] = []any{script}
	container["env"] = []any{
		map[string]any{"name": "N", "value": "${trialParameters.n}"},
		map[string]any{"name": "INDEX", "valueFrom": map[string]any{"fieldRef": map[string]any{"fieldPath": "metadata.labels['" + katib.LabelTrialIndex + "']"}}},
	}
	return exp
}

func trainingContainer(t testing.TB, exp *katib.Experiment) map[string]any {
	t.Helper()
	containers, _, err := unstructured.NestedFieldNoCopy(exp.Spec.TrialTemplate.TrialSpec.Object, "spec", "template", "spec", "containers")
	noError(t, err)
	return containers.([]any)[0].(map[string]any)
}

func awaitExperiment(t testing.TB, exp *katib.Experiment, limit time.Duration, what string, test func() bool) {
	t.Helper()
	eventuallyWithin(t, limit, what, func(ctx context.Context) error {
		exp.Status = katib.ExperimentStatus{}
		if err := kube.Get(ctx, client.ObjectKeyFromObject(exp), exp); err != nil || test() {
			return err
		}
		return fmt.Errorf("the status is %+v", exp.Status)
	})
}

// awaitExperimentEnd waits for success, for this reason, and returns the trials.
func awaitExperimentEnd(t testing.TB, exp *katib.Experiment, limit time.Duration, reason string) []katib.Trial {
	t.Helper()
	awaitExperiment(t, exp, limit, "the experiment has ended", exp.IsCompleted)
	if succeeded := exp.Status.Conditions.Get(katib.ExperimentSucceeded); succeeded == nil || succeeded.Reason != reason {
		t.Fatalf("got %+v, want %s", exp.Status, reason)
	}
	var trials katib.TrialList
	noError(t, kube.List(t.Context(), &trials, client.InNamespace(exp.Namespace), client.MatchingLabels{katib.LabelExperimentName: exp.Name}))
	return trials.Items
}
