package experiments

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const budgetSpent = "Succeeded/ExperimentMaxTrialsReached"

func TestAnExperimentReadsAsKatibsDoes(t *testing.T) {
	t.Parallel()
	usher, node := start(t, testnode.Bowl)
	exp := builders.Experiment(usher.Namespace, "bowl", 6, 2)
	exp.Labels = map[string]string{"team": "vision"}
	create(t, exp)
	awaitEnd(t, exp, budgetSpent)
	checkRanOnce(t, node, exp, 6)
	if node.Peak() > 2 {
		t.Errorf("%d Jobs ran at once, want at most 2", node.Peak())
	}
	trials := trialsOf(t, exp)

	t.Run("experiment", func(t *testing.T) {
		checkConditions(t, exp.Status.Conditions, "Created=True", "Running=False", "Succeeded=True")
		if s := exp.Status; s.Trials != 6 || s.TrialsSucceeded != 6 || len(s.SucceededTrialList) != 6 || s.StartTime == nil || s.CompletionTime == nil {
			t.Errorf("status: %+v", s)
		}
		loss := func(trial *v1beta1.Trial) float64 {
			value, err := strconv.ParseFloat(trial.Status.Observation.Metrics[0].Min, 64)
			testenv.Must(t, err)
			return value
		}
		best := trials[0]
		for _, trial := range trials {
			if loss(trial) < loss(best) {
				best = trial
			}
		}
		want := v1beta1.OptimalTrial{BestTrialName: best.Name, ParameterAssignments: best.Spec.ParameterAssignments, Observation: *best.Status.Observation}
		if diff := cmp.Diff(want, exp.Status.CurrentOptimalTrial); diff != "" {
			t.Errorf("the best trial (-want +got):\n%s", diff)
		}
	})
	t.Run("trials", func(t *testing.T) {
		for _, trial := range trials {
			checkConditions(t, trial.Status.Conditions, "Created=True", "Running=False", "Succeeded=True")
			if !regexp.MustCompile(`^bowl-[a-z0-9]{8}$`).MatchString(trial.Name) || trial.Labels["team"] != "vision" || !metav1.IsControlledBy(trial, exp) {
				t.Errorf("metadata: %+v", trial.ObjectMeta)
			}
		}
		awaitJobs(t, exp.Namespace, 0)
		cluster.AwaitEvents(t, trials[0], "JobCreated", "JobRunning", "JobSucceeded", "JobDeleted")
	})
	t.Run("suggestion and columns", func(t *testing.T) {
		suggestion := &v1beta1.Suggestion{ObjectMeta: metav1.ObjectMeta{Namespace: exp.Namespace, Name: exp.Name}}
		await(t, suggestion, "Succeeded", func() bool { return suggestion.Status.Conditions.IsTrue(v1beta1.SuggestionSucceeded) })
		if listed := suggestion.Status.Suggestions; len(listed) != 6 || listed[5].Name != trials[5].Name {
			t.Errorf("the Suggestion lists %+v", listed)
		}
		table, err := exec.CommandContext(t.Context(), cluster.Kubectl, "--kubeconfig", cluster.Kubeconfig, "--cache-dir", t.TempDir(),
			"get", "experiments,suggestions,trials", "-n", exp.Namespace).CombinedOutput()
		testenv.Must(t, err)
		testenv.Contains(t, strings.Join(strings.Fields(string(table)), " "), "experiment.kubeflow.org/bowl Succeeded True",
			"suggestion.kubeflow.org/bowl Succeeded True 6 6", trials[0].Name+" Succeeded True")
	})
	t.Run("metrics", func(t *testing.T) {
		testenv.Must(t, cluster.Client.Delete(t.Context(), trials[0]))
		awaitMetrics(t, usher, map[string]float64{
			"katib_experiment_created_total": 1, "katib_experiment_succeeded_total": 1, "katib_experiments_current status=Succeeded": 1,
			"katib_trial_created_total": 6, "katib_trial_succeeded_total": 6, "katib_trial_deleted_total": 1,
			"katib_trials_current status=Succeeded": 5, "katib_trials_current": 5,
		})
		if await(t, exp, "anything", func() bool { return true }); exp.Status.Trials != 6 {
			t.Errorf("deleting a Trial changed the result: %+v", exp.Status)
		}
		testenv.Must(t, cluster.Client.Delete(t.Context(), exp))
		awaitMetrics(t, usher, map[string]float64{"katib_experiment_deleted_total": 1, "katib_experiments_current": 0})
	})
}

func checkConditions(t *testing.T, conditions v1beta1.Conditions, want ...string) {
	t.Helper()
	var got []string
	for _, c := range conditions {
		got = append(got, fmt.Sprintf("%s=%s", c.Type, c.Status))
	}
	if !slices.Equal(got, want) {
		t.Errorf("conditions %v, want %v", got, want)
	}
}

// awaitMetrics takes keys of the form "name label=value".
func awaitMetrics(t *testing.T, usher *testenv.Usher, want map[string]float64) {
	t.Helper()
	testenv.Eventually(t, func() error {
		metrics, err := usher.Replica().Metrics(t.Context())
		for key, value := range want {
			words := append(strings.Fields(key), "namespace="+usher.Namespace)
			if got := metrics.Sum(words[0], words[1:]...); got != value {
				err = errors.Join(err, fmt.Errorf("%s is %v, want %v", key, got, value))
			}
		}
		return err
	})
}

func TestTheGoalEndsTheSearchAndRunningTrialsFinish(t *testing.T) {
	t.Parallel()
	release := make(chan struct{}, 1)
	usher, node := start(t, gated(release, testnode.Bowl))
	exp := builders.Experiment(usher.Namespace, "goal", 50, 2)
	exp.Spec.Objective.Goal, exp.Spec.TrialTemplate.Retain = new(2.0), true
	create(t, exp)
	awaitJobs(t, exp.Namespace, 2)
	release <- struct{}{}
	awaitEnd(t, exp, "Succeeded/ExperimentGoalReached")
	close(release)
	await(t, exp, "both trials counted", func() bool { return exp.Status.TrialsSucceeded == 2 })
	checkRanOnce(t, node, exp, 2)
	for _, job := range awaitJobs(t, exp.Namespace, 2) {
		if labels := job.Spec.Template.Labels; labels[v1beta1.LabelTrialName] != job.Name || labels[v1beta1.LabelExperimentName] != exp.Name {
			t.Errorf("the pods of %s are labelled %v", job.Name, labels)
		}
	}
}

func TestTrialsThatFailOrReportNothingFailTheExperiment(t *testing.T) {
	t.Parallel()
	var runs atomic.Int32
	usher, node := start(t, func(_ context.Context, c *testnode.Container) error {
		if runs.Add(1) == 1 {
			c.Printf("loss=nan accuracy=0.5")
			return nil
		}
		c.Printf("loss=0")
		return errors.New("out of memory")
	})
	exp := builders.Experiment(usher.Namespace, "failing", 10, 1)
	exp.Spec.MaxFailedTrialCount, exp.Spec.Objective.Goal = new(int32(2)), new(0.1)
	create(t, exp)
	awaitEnd(t, exp, "Failed/ExperimentFailed")
	checkRanOnce(t, node, exp, 2)
	if s := exp.Status; s.TrialsFailed != 1 || s.TrialMetricsUnavailable != 1 || s.CurrentOptimalTrial.BestTrialName != "" {
		t.Errorf("status: %+v", s)
	}
	testenv.Contains(t, exp.Status.Conditions.Get(v1beta1.ExperimentFailed).Message, "BackoffLimitExceeded: out of memory")
	testenv.Contains(t, trialsOf(t, exp)[0].Status.Conditions.Get(v1beta1.TrialMetricsUnavailable).Message, `"loss" has no finite value`, "diverged")
	crashed := trialsOf(t, exp)[1].Status
	if crashed.LastFailure == nil || crashed.LastFailure.ExitCode != 1 || crashed.LastLines != "loss=0" || crashed.ObjectiveValue != "" {
		t.Errorf("the crashed trial has %+v", crashed)
	}
	awaitMetrics(t, usher, map[string]float64{
		"katib_experiment_failed_total": 1, "katib_trial_failed_total": 1, "katib_trial_metrics_unavailable_total": 1,
	})
}

func TestALargerBudgetResumesUntilTheSpaceIsExhausted(t *testing.T) {
	t.Parallel()
	usher, node := start(t, testnode.Bowl)
	exp := builders.Experiment(usher.Namespace, "grid", 2, 2)
	exp.Spec.Algorithm.AlgorithmName, exp.Spec.ResumePolicy = "grid", v1beta1.LongRunning
	exp.Spec.Parameters[0].FeasibleSpace.Step, exp.Spec.Parameters[1].FeasibleSpace.Step = "1", "0.5"
	create(t, exp)
	awaitEnd(t, exp, budgetSpent)

	patch(t, exp, `{"spec":{"maxTrialCount":20}}`)
	await(t, exp, "a restart", func() bool { return exp.Status.Conditions.IsTrue(v1beta1.ExperimentRestarting) })
	awaitEnd(t, exp, "Succeeded/ExperimentSuggestionEndReached")
	checkRanOnce(t, node, exp, 6)
}

func TestParallelismCanChange(t *testing.T) {
	t.Parallel()
	release := make(chan struct{}, 1)
	usher, _ := start(t, gated(release, testnode.Bowl))
	exp := builders.Experiment(usher.Namespace, "wide", 5, 1)
	create(t, exp)
	release <- struct{}{}
	await(t, exp, "a second trial", func() bool { return exp.Status.TrialsSucceeded == 1 && exp.Status.TrialsRunning == 1 })
	patch(t, exp, `{"spec":{"parallelTrialCount":4}}`)
	await(t, exp, "four running", func() bool { return exp.Status.TrialsRunning == 4 })
	wide := trialsOf(t, exp)

	patch(t, exp, `{"spec":{"parallelTrialCount":1}}`)
	await(t, exp, "one running", func() bool { return exp.Status.Trials == 2 })
	if left := trialsOf(t, exp); len(left) != 2 || left[0].UID != wide[0].UID || left[1].UID != wide[1].UID {
		t.Fatalf("want the finished trial and the oldest running one; have %+v", exp.Status)
	}
	// Nothing collects garbage here, so the deleted trials' Jobs are still in the way of their names.
	close(release)
	awaitEnd(t, exp, budgetSpent)
	if exp.Status.TrialsSucceeded != 5 {
		t.Errorf("status: %+v", exp.Status)
	}
}
