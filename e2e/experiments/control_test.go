package experiments

import (
	"context"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const stop = `{"metadata":{"annotations":{"usher.dev/stop":"true"}}}`

// hanging reports a loss, and never ends.
func hanging(ctx context.Context, c *testnode.Container) error {
	err := testnode.Bowl(ctx, c)
	<-ctx.Done()
	return err
}

func TestATrialAndThenItsExperimentAreStopped(t *testing.T) {
	t.Parallel()
	usher, node := start(t, hanging)
	exp := builders.Experiment(usher.Namespace, "stopped", 5, 1)
	create(t, exp)
	for i := range 2 {
		await(t, exp, "the next trial", func() bool { return int(exp.Status.Trials) == i+1 })
		trial := trialsOf(t, exp)[i]
		await(t, trial, "a report", func() bool { return trial.Status.Observation != nil })
		patch(t, []client.Object{trial, exp}[i], stop)
		await(t, trial, "a result", func() bool {
			return lastCondition(trial.Status.Conditions) == "EarlyStopped/Stopped" && trial.Status.ObjectiveValue != ""
		})
	}
	awaitEnd(t, exp, "Succeeded/Stopped")
	checkRanOnce(t, node, exp, 2)
	awaitJobs(t, exp.Namespace, 0)

	// Kubeflow's SDK skips an Event with no firstTimestamp.
	cluster.AwaitEvents(t, exp, "Stopped")
	var events corev1.EventList
	testenv.Must(t, cluster.Client.List(t.Context(), &events, client.InNamespace(exp.Namespace), client.MatchingFields{"involvedObject.name": exp.Name}))
	if events.Items[0].FirstTimestamp.IsZero() {
		t.Errorf("got %+v", events.Items[0])
	}
}

func TestDeadlines(t *testing.T) {
	t.Parallel()
	usher, _ := start(t, hanging)
	each, whole := builders.Experiment(usher.Namespace, "each", 2, 1), builders.Experiment(usher.Namespace, "whole", 5, 1)
	each.Spec.TrialTemplate.ActiveDeadlineSeconds = new(int64(2))
	create(t, each)
	create(t, whole)
	trial := firstTrial(t, whole)
	await(t, trial, "a report", func() bool { return trial.Status.Observation != nil })
	patch(t, whole, `{"spec":{"activeDeadlineSeconds":4}}`)

	awaitEnd(t, each, "Failed/ExperimentFailed")
	testenv.Contains(t, each.Status.Conditions.Get(v1beta1.ExperimentFailed).Message, "no trial has a result", "activeDeadlineSeconds of 2")
	awaitEnd(t, whole, "Succeeded/DeadlineExceeded")
	if each.Status.TrialsFailed != 2 || whole.Status.CurrentOptimalTrial.BestTrialName != trial.Name || whole.Status.Trials != 1 {
		t.Errorf("got %+v and %+v", each.Status, whole.Status)
	}
	awaitJobs(t, usher.Namespace, 0)
}

func TestASuspendedExperimentFinishesItsTrialsAndStartsNoMore(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	usher, node := start(t, gated(release, testnode.Bowl))
	exp := builders.Experiment(usher.Namespace, "paused", 2, 1)
	create(t, exp)
	firstTrial(t, exp)
	patch(t, exp, `{"spec":{"suspend":true}}`)
	await(t, exp, "suspension", func() bool { return exp.Status.Conditions.IsTrue(v1beta1.ExperimentSuspended) })
	close(release)
	// The step that counts the first trial would also have made the second.
	await(t, exp, "a result", func() bool { return exp.Status.TrialsSucceeded == 1 })
	checkRanOnce(t, node, exp, 1)
	patch(t, exp, `{"spec":{"suspend":false}}`)
	awaitEnd(t, exp, budgetSpent)
	checkRanOnce(t, node, exp, 2)
}

func TestAWarmStartOutlivesItsSource(t *testing.T) {
	t.Parallel()
	release := make(chan struct{}, 4)
	usher, _ := start(t, gated(release, testnode.Bowl))
	grid := func(name, low, high string, budget int32) *v1beta1.Experiment {
		exp := builders.Experiment(usher.Namespace, name, budget, 1)
		exp.Spec.Algorithm.AlgorithmName = "grid"
		exp.Spec.Parameters[0].FeasibleSpace = v1beta1.FeasibleSpace{Min: low, Max: high, Step: "1"}
		exp.Spec.Parameters[1].FeasibleSpace = v1beta1.FeasibleSpace{Min: "0", Max: "0"}
		return exp
	}
	source, warm := grid("source", "1", "3", 3), grid("warm", "2", "5", 2)
	create(t, source)
	for range 3 {
		release <- struct{}{}
	}
	awaitEnd(t, source, budgetSpent)
	warm.Spec.WarmStartFrom = []string{"sauce"}
	create(t, warm)
	testenv.Contains(t, awaitStall(t, warm, "WarmStartMissing"), "no Experiment sauce")
	patch(t, warm, `{"spec":{"warmStartFrom":["source"]}}`)
	firstTrial(t, warm)
	for _, trial := range trialsOf(t, source) {
		testenv.Must(t, cluster.Client.Delete(t.Context(), trial))
	}
	testenv.Must(t, cluster.Client.Delete(t.Context(), source))
	usher.Replica().Kill()
	usher.Add(t)
	close(release)

	awaitEnd(t, warm, budgetSpent)
	var values []string
	for _, trial := range trialsOf(t, warm) {
		values = append(values, trial.Status.ObjectiveValue)
	}
	if got, want := fmt.Sprint(warm.Status.WarmStart.Trials, slices.Sorted(slices.Values(values))), "[{[2 0] 4} {[3 0] 9}] [16 25]"; got != want {
		t.Errorf("the earlier trials and the new results are %s, want %s", got, want)
	}
}
