package suggestion

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	api "github.com/kubeflow/katib/pkg/apis/manager/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Request returns what Katib's controller would send. state holds the settings that the service has stored, which win over the spec's.
// The request shares nothing that may change with its arguments.
func Request(exp *v1beta1.Experiment, state []v1beta1.AlgorithmSetting, trials []*v1beta1.Trial, count int) *api.GetSuggestionsRequest {
	spec := exp.Spec.DeepCopy()
	experiment := &api.ExperimentSpec{
		ParameterSpecs:     &api.ExperimentSpec_ParameterSpecs{Parameters: parametersOf(spec.Parameters)},
		Objective:          objectiveOf(spec.Objective),
		Algorithm:          &api.AlgorithmSpec{AlgorithmName: spec.Algorithm.AlgorithmName},
		ParallelTrialCount: ptr.Deref(spec.ParallelTrialCount, 0),
		MaxTrialCount:      ptr.Deref(spec.MaxTrialCount, 0),
	}
	for _, s := range withSettings(spec.Algorithm.AlgorithmSettings, state) {
		experiment.Algorithm.AlgorithmSettings = append(experiment.Algorithm.AlgorithmSettings, &api.AlgorithmSetting{Name: s.Name, Value: s.Value})
	}
	if nas := spec.NasConfig; nas != nil {
		graph, operations := nas.GraphConfig, &api.NasConfig_Operations{}
		for _, o := range nas.Operations {
			operations.Operation = append(operations.Operation, &api.Operation{
				OperationType: o.OperationType, ParameterSpecs: &api.Operation_ParameterSpecs{Parameters: parametersOf(o.Parameters)},
			})
		}
		experiment.NasConfig = &api.NasConfig{
			Operations: operations, GraphConfig: &api.GraphConfig{NumLayers: ptr.Deref(graph.NumLayers, 0), InputSizes: graph.InputSizes, OutputSizes: graph.OutputSizes},
		}
	}
	request := &api.GetSuggestionsRequest{
		Experiment: &api.Experiment{Name: exp.Name, Spec: experiment}, CurrentRequestNumber: int32(count), TotalRequestNumber: int32(len(trials) + count),
	}
	for _, trial := range trials {
		// Katib's services fail on a trial that should have a value and has none.
		_, ranked := trialmetrics.RankedValue(spec.Objective, trial)
		if state := trialmetrics.State(trial); ranked || (state != v1beta1.TrialMetricsUnavailable && state != v1beta1.TrialEarlyStopped) {
			request.Trials = append(request.Trials, trialOf(trial, spec.Objective, experiment.GetObjective()))
		}
	}
	return request
}

// withSettings returns settings with some added or replaced.
func withSettings(settings, changes []v1beta1.AlgorithmSetting) []v1beta1.AlgorithmSetting {
	kept := slices.DeleteFunc(slices.Clone(settings), func(s v1beta1.AlgorithmSetting) bool {
		return slices.ContainsFunc(changes, func(change v1beta1.AlgorithmSetting) bool { return change.Name == s.Name })
	})
	return append(kept, changes...)
}

var distributions = map[v1beta1.Distribution]api.Distribution{
	v1beta1.DistributionUniform: api.Distribution_UNIFORM, v1beta1.DistributionLogUniform: api.Distribution_LOG_UNIFORM,
	v1beta1.DistributionNormal: api.Distribution_NORMAL, v1beta1.DistributionLogNormal: api.Distribution_LOG_NORMAL,
}

func parametersOf(parameters []v1beta1.ParameterSpec) (converted []*api.ParameterSpec) {
	for _, p := range parameters {
		in := p.FeasibleSpace
		converted = append(converted, &api.ParameterSpec{
			Name: p.Name, ParameterType: api.ParameterType(api.ParameterType_value[strings.ToUpper(string(p.ParameterType))]),
			FeasibleSpace: &api.FeasibleSpace{Min: in.Min, Max: in.Max, List: in.List, Step: in.Step, Distribution: distributions[in.Distribution]},
		})
	}
	return converted
}

func objectiveOf(objective *v1beta1.ObjectiveSpec) *api.ObjectiveSpec {
	return &api.ObjectiveSpec{
		Type: api.ObjectiveType(api.ObjectiveType_value[strings.ToUpper(string(objective.Type))]), Goal: ptr.Deref(objective.Goal, 0),
		ObjectiveMetricName: objective.ObjectiveMetricName, AdditionalMetricNames: objective.AdditionalMetricNames,
	}
}

func trialOf(trial *v1beta1.Trial, objective *v1beta1.ObjectiveSpec, converted *api.ObjectiveSpec) *api.Trial {
	assignments, observation, labels := &api.TrialSpec_ParameterAssignments{}, &api.Observation{}, maps.Clone(trial.Spec.Labels)
	maps.DeleteFunc(labels, func(key, _ string) bool { return v1beta1.IsUshersNote(key) })
	for _, a := range trial.Spec.ParameterAssignments {
		assignments.Assignments = append(assignments.Assignments, &api.ParameterAssignment{Name: a.Name, Value: a.Value})
	}
	// In Katib, only a trial that has ended has an observation.
	if observed := trial.Status.Observation; observed != nil && trial.IsCompleted() {
		for _, metric := range observed.Metrics {
			picked := &v1beta1.ObjectiveSpec{ObjectiveMetricName: metric.Name, MetricStrategies: objective.MetricStrategies}
			if value, ok := trialmetrics.Value(picked, observed); ok {
				observation.Metrics = append(observation.Metrics, &api.Metric{Name: metric.Name, Value: trialmetrics.FormatNumber(value)})
			}
		}
	}
	return &api.Trial{
		Name: cmp.Or(trial.Spec.Labels[v1beta1.LabelSuggestedName], trial.Name),
		Spec: &api.TrialSpec{Objective: converted, ParameterAssignments: assignments, Labels: labels},
		Status: &api.TrialStatus{
			StartTime: timeOf(trial.Status.StartTime), CompletionTime: timeOf(trial.Status.CompletionTime), Observation: observation,
			Condition: api.TrialStatus_TrialConditionType(api.TrialStatus_TrialConditionType_value[strings.ToUpper(string(trialmetrics.State(trial)))]),
		},
	}
}

func timeOf(t *metav1.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
