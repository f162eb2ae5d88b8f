//go:build upgrade

package chart

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestTheFirstReleasesExperimentsCarryOnAfterAnUpgrade(t *testing.T) {
	oldChart, oldProgram := buildFirstRelease(t)
	installFirstRelease(t, helm3, oldChart, "--set=experiments.mode=full,spark.mode=off")
	team := team{t, cluster.Namespace(t)}
	old := startProgram(t, oldProgram)
	upgraded := make(chan struct{})
	node := testnode.Start(t, cluster.Config, team.namespace, func(ctx context.Context, c *testnode.Container) error {
		switch name, _, _ := strings.Cut(c.Job, "-"); name {
		case "silent":
		case "diverged":
			c.Printf("loss=0.05 loss=nan")
		default:
			c.Printf("loss=9")
			select {
			case <-upgraded:
			case <-ctx.Done():
			}
			c.Printf("loss=%d", len(c.Spec.Command))
		}
		return nil
	})
	// Today the first two would end in another way, and each value of the third would be two arguments.
	silent, diverged, running := builders.Experiment(team.namespace, "silent", 1, 1), builders.Experiment(team.namespace, "diverged", 1, 1), builders.Experiment(team.namespace, "running", 2, 1)
	diverged.Spec.Objective.MetricStrategies = []katib.MetricStrategy{{Name: "loss", Value: katib.ExtractByLatest}}
	running.Spec.Parameters[0] = katib.ParameterSpec{Name: "x", ParameterType: katib.ParameterTypeCategorical, FeasibleSpace: katib.FeasibleSpace{List: []string{"a b", "c d"}}}
	running.Spec.EarlyStopping = &katib.EarlyStoppingSpec{AlgorithmName: "medianstop"}
	for _, exp := range []*katib.Experiment{silent, diverged, running} {
		team.create(exp)
	}
	team.awaitExperiment(silent, silent.IsCompleted)
	team.awaitExperiment(diverged, diverged.IsCompleted)
	testenv.Eventually(t, func() error {
		if trials := team.trials(running); len(trials) == 0 || trials[0].Status.Observation == nil {
			return fmt.Errorf("the trials are %+v", trials)
		}
		return nil
	})
	ended := func() string {
		return kubectl(t, "", "get", "--namespace", team.namespace, "--output=yaml", "experiment/silent", "experiment/diverged",
			"trial/"+silent.Status.MetricsUnavailableTrialList[0], "trial/"+diverged.Status.SucceededTrialList[0])
	}
	before := ended()

	_, err := helm3.run(nil, "upgrade", "usher", chartDir, "--reuse-values", "--no-hooks", "--disable-openapi-validation")
	testenv.Must(t, err)
	testenv.Must(t, old.Stop())
	replica := startServer(t)
	close(upgraded)

	team.awaitExperiment(running, running.IsCompleted)
	replica.AwaitMetric(t, 0, "workqueue_depth")
	if diff := cmp.Diff(before, ended()); diff != "" {
		t.Errorf("what had ended has changed (-before +after):\n%s", diff)
	}
	for _, trial := range team.trials(running) {
		if got := trial.Status.Collection.Metrics[0]; got.Reports != 2 || got.Max != "9" || got.Latest != "3" || trial.Status.History == nil {
			t.Errorf("%s has %+v, want both reports, a curve, and a command of three words", trial.Name, trial.Status)
		}
	}
	if running.Status.TrialsSucceeded != 2 || len(node.Started()) != 4 {
		t.Errorf("the node ran %v; status: %+v", node.Started(), running.Status)
	}
}

func (m team) awaitExperiment(exp *katib.Experiment, done func() bool) {
	m.t.Helper()
	testenv.Eventually(m.t, func() error {
		if err := m.get(exp.Name, exp); err != nil || done() {
			return err
		}
		return fmt.Errorf("%s has %+v", exp.Name, exp.Status)
	})
}

func (m team) trials(exp *katib.Experiment) []katib.Trial {
	m.t.Helper()
	var trials katib.TrialList
	testenv.Must(m.t, cluster.Client.List(m.t.Context(), &trials, client.InNamespace(m.namespace), client.MatchingLabels{katib.LabelExperimentName: exp.Name}))
	return trials.Items
}
