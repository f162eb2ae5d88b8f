package v1beta1

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
)

const defaultParallelTrialCount = 3

// SetExperimentDefaults fills the fields that were left empty. A second call changes nothing.
func SetExperimentDefaults(exp *Experiment) {
	spec := &exp.Spec
	if spec.ParallelTrialCount == nil {
		parallel := int32(defaultParallelTrialCount)
		if spec.MaxTrialCount != nil && *spec.MaxTrialCount > 0 {
			parallel = min(parallel, *spec.MaxTrialCount)
		}
		spec.ParallelTrialCount = &parallel
	}
	spec.ResumePolicy = cmp.Or(spec.ResumePolicy, NeverResume)
	for i := range spec.Parameters {
		space := &spec.Parameters[i].FeasibleSpace
		space.Distribution = cmp.Or(space.Distribution, DistributionUniform)
	}
	if spec.Objective != nil {
		setStrategyDefaults(spec.Objective)
	}
	if spec.TrialTemplate != nil && spec.TrialTemplate.TrialSpec != nil {
		setTemplateDefaults(spec.TrialTemplate)
	}
	setCollectorDefaults(ensure(&spec.MetricsCollectorSpec))
}

func setStrategyDefaults(objective *ObjectiveSpec) {
	strategy := ExtractByLatest
	switch objective.Type {
	case ObjectiveTypeMinimize:
		strategy = ExtractByMin
	case ObjectiveTypeMaximize:
		strategy = ExtractByMax
	}
	covered := sets.New("")
	for _, s := range objective.MetricStrategies {
		covered.Insert(s.Name)
	}
	for _, name := range append([]string{objective.ObjectiveMetricName}, objective.AdditionalMetricNames...) {
		if !covered.Has(name) {
			covered.Insert(name)
			objective.MetricStrategies = append(objective.MetricStrategies, MetricStrategy{Name: name, Value: strategy})
		}
	}
}

func setTemplateDefaults(template *TrialTemplate) {
	defaults := templateDefaults(template.TrialSpec.GetAPIVersion(), template.TrialSpec.GetKind())
	template.SuccessCondition = cmp.Or(template.SuccessCondition, defaults.SuccessCondition)
	template.FailureCondition = cmp.Or(template.FailureCondition, defaults.FailureCondition)
	template.PrimaryContainerName = cmp.Or(template.PrimaryContainerName, defaults.PrimaryContainerName)
	if len(template.PrimaryPodLabels) == 0 && defaults.PrimaryPodLabels != nil {
		template.PrimaryPodLabels = defaults.PrimaryPodLabels
	}
}

// templateDefaults goes by the kind's name, in any group, as Katib does.
func templateDefaults(apiVersion, kind string) TrialTemplate {
	switch kind {
	case "Job":
		return TrialTemplate{SuccessCondition: HasCondition("Complete"), FailureCondition: HasCondition("Failed")}
	case "TFJob", "PyTorchJob", "XGBoostJob", "MPIJob":
		role := "master"
		if kind == "MPIJob" && apiVersion == "kubeflow.org/v2beta1" {
			// This version is the MPI operator's, and v1 is the training operator's.
			role = "launcher"
		}
		return TrialTemplate{
			SuccessCondition: HasCondition("Succeeded"),
			FailureCondition: HasCondition("Failed"),
			PrimaryPodLabels: map[string]string{"training.kubeflow.org/job-role": role},
		}
	case "TrainJob":
		return TrialTemplate{
			SuccessCondition: HasCondition("Complete"),
			FailureCondition: HasCondition("Failed"),
			PrimaryPodLabels: map[string]string{
				"jobset.sigs.k8s.io/replicatedjob-name":    "node",
				"batch.kubernetes.io/job-completion-index": "0",
			},
		}
	case "SparkApplication":
		// SUBMISSION_FAILED is left out: it is either retried or followed by FAILED.
		return TrialTemplate{
			SuccessCondition:     `status.applicationState.[@this].#(state=="COMPLETED")#`,
			FailureCondition:     `status.applicationState.[@this].[#(state=="FAILED"),#(state=="KILLED")]`,
			PrimaryPodLabels:     map[string]string{"spark-role": "driver"},
			PrimaryContainerName: "spark-kubernetes-driver",
		}
	}
	return TrialTemplate{}
}

// HasCondition returns the success or failure condition that holds once a job's condition of that type is True.
func HasCondition(kind string) string {
	return fmt.Sprintf(`status.conditions.#(type==%q)#|#(status=="True")#`, kind)
}

func setCollectorDefaults(spec *MetricsCollectorSpec) {
	collector := ensure(&spec.Collector)
	collector.Kind = cmp.Or(collector.Kind, StdOutCollector)
	switch collector.Kind {
	case FileCollector:
		file := ensure(&ensure(&spec.Source).FileSystemPath)
		file.Path = cmp.Or(file.Path, "/var/log/katib/metrics.log")
		file.Kind = cmp.Or(file.Kind, FileKind)
		file.Format = cmp.Or(file.Format, TextFormat)
	case TfEventCollector:
		dir := ensure(&ensure(&spec.Source).FileSystemPath)
		dir.Path = cmp.Or(dir.Path, "/var/log/katib/tfevent/")
		dir.Kind = cmp.Or(dir.Kind, DirectoryKind)
	case PrometheusMetricCollector:
		endpoint := ensure(&ensure(&spec.Source).HTTPGet)
		endpoint.Path = cmp.Or(endpoint.Path, "/metrics")
		endpoint.Port = cmp.Or(endpoint.Port, intstr.FromInt32(8080))
	}
}

// ensure returns *p, which it first allocates if it is nil.
func ensure[T any](p **T) *T {
	if *p == nil {
		*p = new(T)
	}
	return *p
}
