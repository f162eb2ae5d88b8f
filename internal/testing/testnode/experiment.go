package testnode

import (
	"context"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Experiment returns a random search for the least "loss", whose Jobs get the arguments --x and --y, each from 0 to 1.
func Experiment(namespace, name string, budget, parallel int32) *v1beta1.Experiment {
	job := &v1beta1.Manifest{}
	job.Object = map[string]any{
		"apiVersion": "batch/v1", "kind": "Job",
		"spec": map[string]any{"template": map[string]any{"spec": map[string]any{
			"restartPolicy": "Never",
			"containers": []any{map[string]any{
				"name": "train", "image": "registry.example/train:1",
				"command": []any{"train", "--x=${trialParameters.x}", "--y=${trialParameters.y}"},
			}},
		}}},
	}
	unit := v1beta1.FeasibleSpace{Min: "0", Max: "1"}
	return &v1beta1.Experiment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: v1beta1.ExperimentSpec{
			Objective:          &v1beta1.ObjectiveSpec{Type: v1beta1.ObjectiveTypeMinimize, ObjectiveMetricName: "loss"},
			Algorithm:          &v1beta1.AlgorithmSpec{AlgorithmName: "random"},
			MaxTrialCount:      &budget,
			ParallelTrialCount: &parallel,
			Parameters: []v1beta1.ParameterSpec{
				{Name: "x", ParameterType: v1beta1.ParameterTypeDouble, FeasibleSpace: unit},
				{Name: "y", ParameterType: v1beta1.ParameterTypeDouble, FeasibleSpace: unit},
			},
			TrialTemplate: &v1beta1.TrialTemplate{
				PrimaryContainerName: "train",
				TrialParameters:      []v1beta1.TrialParameterSpec{{Name: "x", Reference: "x"}, {Name: "y", Reference: "y"}},
				TrialSource:          v1beta1.TrialSource{TrialSpec: job},
			},
		},
	}
}

// Bowl is a Program for Experiment. It reports x² + y² as the loss.
func Bowl(_ context.Context, c *Container) error {
	var loss float64
	for _, name := range []string{"x", "y"} {
		value, err := strconv.ParseFloat(c.Arg(name), 64)
		if err != nil {
			return err
		}
		loss += value * value
	}
	c.Printf("loss=%g", loss)
	return nil
}
