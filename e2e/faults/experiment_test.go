package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const (
	trialsPerRound = 2
	parallelTrials = 3

	experimentText = `
metadata: {name: tune}
spec:
  objective: {type: minimize, objectiveMetricName: loss}
  algorithm: {algorithmName: tpe}
  maxTrialCount: %d
  parallelTrialCount: %d
  parameters: [{name: x, parameterType: int, feasibleSpace: {min: "1", max: "1000"}}]
  trialTemplate:
    primaryContainerName: train
    trialParameters: [{name: x, reference: x}]
    trialSpec:
      apiVersion: batch/v1
      kind: Job
      spec:
        template:
          spec:
            restartPolicy: Never
            containers: [{name: train, image: %q, command: [train, "--x=${trialParameters.x}"]}]
`
)

// experimentWork runs one experiment. Each round lets a few of its trials finish.
type experimentWork struct {
	*scenario
	experiment katib.Experiment
	node       *testnode.Node
	mayFinish  chan struct{}
}

func newExperimentWork(s *scenario, rounds int) *experimentWork {
	w := &experimentWork{scenario: s, mayFinish: make(chan struct{}, rounds*trialsPerRound)}
	w.node = testnode.Start(s, s.config, s.usher.Namespace, func(ctx context.Context, c *testnode.Container) error {
		// The best value comes first, so a reader that resumes from the wrong place loses it.
		c.Printf("loss=%s", c.Arg("x"))
		select {
		case <-w.mayFinish:
			c.Printf("loss=5000")
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	text := fmt.Appendf(nil, experimentText, cap(w.mayFinish), parallelTrials, s.registry.Host()+"/train:1")
	testenv.Must(s, yaml.UnmarshalStrict(text, &w.experiment))
	testenv.Must(s, s.create(&w.experiment))
	return w
}

func (w *experimentWork) advance(int, *rand.Rand) error {
	for range trialsPerRound {
		w.mayFinish <- struct{}{}
	}
	return nil
}

func (w *experimentWork) settled() error {
	budget := cap(w.mayFinish)
	testenv.Must(w, w.kube.Get(w.Context(), client.ObjectKey{Name: w.experiment.Name}, &w.experiment))
	if status := w.experiment.Status; !status.Conditions.IsTrue(katib.ExperimentSucceeded) || int(status.TrialsSucceeded) != budget {
		return fmt.Errorf("the experiment has the status %+v", status)
	}
	var trials katib.TrialList
	testenv.Must(w, w.kube.List(w.Context(), &trials))
	var points []string
	for _, trial := range trials.Items {
		x := trial.Spec.ParameterAssignments[0].Value
		if got, want := trial.Status.Observation.Metrics[0], (katib.Metric{Name: "loss", Min: x, Max: "5000", Latest: "5000"}); got != want {
			w.Fatalf("%s observed %+v, want %+v", trial.Name, got, want)
		}
		points = append(points, x)
	}
	slices.Sort(points)
	if jobs := w.node.Started(); len(slices.Compact(points)) != budget || len(jobs) != budget || w.node.Peak() > parallelTrials {
		w.Fatalf("a budget of %d gave the points %v and the jobs %v, %d at once", budget, points, jobs, w.node.Peak())
	}
	return nil
}
