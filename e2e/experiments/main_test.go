// Package experiments tests the Experiment and Trial reconcilers against a real API server, with testnode for a cluster.
package experiments

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/tidwall/gjson"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{}) }

// start runs Usher and a node for a new namespace.
func start(t *testing.T, program testnode.Program, flags ...string) (*testenv.Usher, *testnode.Node) {
	t.Helper()
	usher := cluster.Usher(t, append([]string{"--experiments=full"}, flags...)...)
	return usher, testnode.Start(t, cluster.Config, usher.Namespace, program)
}

// gated holds each trial until release yields.
func gated(release <-chan struct{}, program testnode.Program) testnode.Program {
	return func(ctx context.Context, c *testnode.Container) error {
		select {
		case <-release:
			return program(ctx, c)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func create(t *testing.T, object client.Object) {
	t.Helper()
	testenv.Must(t, cluster.Client.Create(t.Context(), object))
}

func patch(t *testing.T, object client.Object, merge string) {
	t.Helper()
	testenv.Must(t, cluster.Client.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(merge))))
}

func patchStatus(t *testing.T, object client.Object, status string) {
	t.Helper()
	testenv.Must(t, cluster.Client.Status().Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(`{"status":`+status+`}`))))
}

// await reads object again until it passes the test.
func await[T any, P interface {
	*T
	client.Object
}](t *testing.T, object P, what string, test func() bool) {
	t.Helper()
	testenv.Eventually(t, func() error {
		fresh := P(new(T))
		if err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(object), fresh); err != nil {
			return err
		}
		if *object = *fresh; !test() {
			encoded, _ := json.Marshal(object)
			return fmt.Errorf("want %s; the status is %s", what, gjson.GetBytes(encoded, "status"))
		}
		return nil
	})
}

// lastCondition is what kubectl shows, with the reason: "Succeeded/ExperimentGoalReached".
func lastCondition(conditions v1beta1.Conditions) string {
	if len(conditions) == 0 {
		return ""
	}
	last := conditions[len(conditions)-1]
	return fmt.Sprintf("%s/%s", last.Type, last.Reason)
}

func awaitEnd(t *testing.T, exp *v1beta1.Experiment, want string) {
	t.Helper()
	await(t, exp, "an end", exp.IsCompleted)
	if got := lastCondition(exp.Status.Conditions); got != want {
		t.Fatalf("the experiment ended as %s, want %s: %+v", got, want, exp.Status)
	}
}

// awaitStall returns the message of the stall.
func awaitStall(t *testing.T, exp *v1beta1.Experiment, reason string) string {
	t.Helper()
	await(t, exp, "a stall for "+reason, func() bool { return lastCondition(exp.Status.Conditions) == "Stalled/"+reason })
	return exp.Status.Conditions.Get(v1beta1.Stalled).Message
}

// trialsOf finds trials as Katib's client does, by label.
func trialsOf(t *testing.T, exp *v1beta1.Experiment) []*v1beta1.Trial {
	t.Helper()
	var list v1beta1.TrialList
	testenv.Must(t, cluster.Client.List(t.Context(), &list, client.InNamespace(exp.Namespace), client.MatchingLabels{v1beta1.LabelExperimentName: exp.Name}))
	var trials []*v1beta1.Trial
	for i := range list.Items {
		trials = append(trials, &list.Items[i])
	}
	slices.SortFunc(trials, trialmetrics.BySuggestion)
	return trials
}

// firstTrial waits until the experiment has a trial whose job exists.
func firstTrial(t *testing.T, exp *v1beta1.Experiment) *v1beta1.Trial {
	t.Helper()
	await(t, exp, "a running trial", func() bool { return exp.Status.TrialsRunning > 0 })
	return trialsOf(t, exp)[0]
}

func awaitJobs(t *testing.T, namespace string, want int) []batchv1.Job {
	t.Helper()
	var jobs batchv1.JobList
	testenv.Eventually(t, func() error {
		if err := cluster.Client.List(t.Context(), &jobs, client.InNamespace(namespace)); err != nil || len(jobs.Items) == want {
			return err
		}
		return fmt.Errorf("%d Jobs, want %d", len(jobs.Items), want)
	})
	return jobs.Items
}

// checkRanOnce fails unless the node ran each of the experiment's trials once, and no two had the same parameters.
func checkRanOnce(t *testing.T, node *testnode.Node, exp *v1beta1.Experiment, want int) {
	t.Helper()
	var names []string
	points := map[string]bool{}
	for _, trial := range trialsOf(t, exp) {
		names = append(names, trial.Name)
		points[fmt.Sprint(trial.Spec.ParameterAssignments)] = true
	}
	slices.Sort(names)
	if started := slices.Sorted(slices.Values(node.Started())); !slices.Equal(started, names) || len(names) != want || len(points) != want {
		t.Errorf("want %d trials; have %v with %d distinct points, and the node ran %v", want, names, len(points), started)
	}
}
