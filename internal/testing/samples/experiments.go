package samples

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testnode"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const epochs = 30

var errCrashed = errors.New("its pod has failed")

var parameters = []katib.ParameterSpec{
	{Name: "lr", ParameterType: katib.ParameterTypeDouble, FeasibleSpace: katib.FeasibleSpace{Min: "0.0001", Max: "0.3", Distribution: katib.DistributionLogUniform}},
	{Name: "momentum", ParameterType: katib.ParameterTypeDouble, FeasibleSpace: katib.FeasibleSpace{Min: "0.5", Max: "0.99"}},
	{Name: "dropout", ParameterType: katib.ParameterTypeDouble, FeasibleSpace: katib.FeasibleSpace{Min: "0", Max: "0.6"}},
	{Name: "layers", ParameterType: katib.ParameterTypeInt, FeasibleSpace: katib.FeasibleSpace{Min: "2", Max: "12"}},
	{Name: "batch", ParameterType: katib.ParameterTypeDiscrete, FeasibleSpace: katib.FeasibleSpace{List: []string{"32", "64", "128", "256"}}},
	{Name: "optimizer", ParameterType: katib.ParameterTypeCategorical, FeasibleSpace: katib.FeasibleSpace{List: []string{"sgd", "adam", "rmsprop"}}},
}

// Tuning returns a search of six parameters, of every type, for the least loss.
func Tuning(namespace, name string, budget int32) *katib.Experiment {
	exp := builders.Experiment(namespace, name, budget, 6)
	exp.Spec.Objective.AdditionalMetricNames = []string{"accuracy"}
	exp.Spec.Objective.MetricStrategies = []katib.MetricStrategy{{Name: "accuracy", Value: katib.ExtractByMax}}
	exp.Spec.Parameters, exp.Spec.TrialTemplate.TrialParameters = parameters, nil
	command := []any{"train"}
	for _, p := range parameters {
		exp.Spec.TrialTemplate.TrialParameters = append(exp.Spec.TrialTemplate.TrialParameters, katib.TrialParameterSpec{Name: p.Name, Reference: p.Name})
		command = append(command, "--"+p.Name+"=${trialParameters."+p.Name+"}")
	}
	containers, _, _ := unstructured.NestedFieldNoCopy(exp.Spec.TrialTemplate.TrialSpec.Object, "spec", "template", "spec", "containers")
	containers.([]any)[0].(map[string]any)["command"] = command
	return exp.DeepCopy()
}

func (b builder) createExperiments() {
	long, broken := Tuning(Research, "resnet", 200), Tuning(Research, "bert-finetune", 20)
	long.Spec.Algorithm.AlgorithmName, long.Spec.MaxFailedTrialCount, long.Spec.TrialTemplate.Retain = "tpe", new(int32(50)), true
	long.Spec.EarlyStopping = &katib.EarlyStoppingSpec{AlgorithmName: "asha", AlgorithmSettings: []katib.EarlyStoppingSetting{
		{Name: "min_resource", Value: "12"}, {Name: "reduction_factor", Value: "2"},
	}}
	broken.Spec.MaxFailedTrialCount, broken.Spec.ParallelTrialCount = new(int32(2)), new(int32(1))
	b.create(long, broken, Tuning(Research, "baseline", 6))
}

// Losses returns the learning curve of a model with the parameters of Tuning. It diverges at a high rate.
func Losses(value func(parameter string) string, length int, noise *rand.Rand) []float64 {
	number := func(name string) float64 {
		v, _ := strconv.ParseFloat(value(name), 64)
		return v
	}
	rate := math.Log10(number("lr")) + 2.2
	floor := 0.18 + 0.2*rate*rate + 2.2*math.Pow(number("dropout")-0.2, 2) + 0.9*math.Abs(number("momentum")-0.9) + 0.5/number("layers") +
		map[string]float64{"sgd": 0.22, "rmsprop": 0.09}[value("optimizer")]
	losses := make([]float64, length)
	for i := range losses {
		progress := float64(i) / float64(length)
		if losses[i] = (floor + (2.4-floor)*math.Exp(-progress*(5+1.5*rate))) * (1 + 0.012*noise.NormFloat64()); rate > 1.4 && progress > 0.3 {
			losses[i] = math.NaN()
		}
	}
	return losses
}

func train(ctx context.Context, c *testnode.Container) error {
	if strings.HasPrefix(c.Job, "bert") {
		c.Printf("Traceback (most recent call last):")
		c.Printf(`  File "/app/finetune.py", line 3, in <module>`)
		c.Printf("ModuleNotFoundError: No module named 'transformers'")
		return errCrashed
	}
	layers, _ := strconv.Atoi(c.Arg("layers"))
	for epoch, loss := range Losses(c.Arg, epochs, rand.New(rand.NewPCG(rand.Uint64(), 0))) {
		if c.Arg("batch") == "256" && layers > 9 && epoch == 3 {
			c.Printf("torch.OutOfMemoryError: CUDA out of memory")
			return errCrashed
		}
		if c.Printf("epoch %d: loss=%.4f accuracy=%.4f", epoch+1, loss, 1/(1+loss*loss)); !pause(ctx, time.Duration(380+20*layers)*time.Millisecond) {
			break
		}
	}
	return nil
}
