// Package builders makes small, valid objects of Usher's kinds. A test then changes the fields that it is about.
package builders

import (
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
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

// Trial returns a trial of an Experiment from this package, at the given place in it. It has no status.
func Trial(exp *v1beta1.Experiment, index int) *v1beta1.Trial {
	exp = exp.DeepCopy()
	v1beta1.SetExperimentDefaults(exp)
	template := exp.Spec.TrialTemplate
	return &v1beta1.Trial{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: exp.Namespace, Name: exp.Name + "-" + strconv.Itoa(index),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(exp, v1beta1.GroupVersion.WithKind("Experiment"))},
		},
		Spec: v1beta1.TrialSpec{
			Objective: exp.Spec.Objective, MetricsCollector: *exp.Spec.MetricsCollectorSpec,
			RunSpec: template.TrialSpec, PrimaryContainerName: template.PrimaryContainerName,
			SuccessCondition: template.SuccessCondition, FailureCondition: template.FailureCondition,
			Labels: map[string]string{v1beta1.LabelTrialIndex: strconv.Itoa(index)},
		},
	}
}

// Must returns value, and panics on an error. It is for a step of a fixture that only a mistake in the test can fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// SparkApplication returns a Python application whose driver runs as the ServiceAccount "spark". It has no defaults.
func SparkApplication(namespace, name string) *v1beta2.SparkApplication {
	app := &v1beta2.SparkApplication{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: v1beta2.SparkApplicationSpec{
			Type: "Python", SparkVersion: "4.1.2", Image: new("registry.example/spark:4.1.2"), MainApplicationFile: new("local:///pi.py"),
		},
	}
	app.Spec.Driver.ServiceAccount = new("spark")
	return app
}
