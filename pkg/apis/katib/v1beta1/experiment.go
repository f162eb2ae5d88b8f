package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Experiment searches for the parameters that give a job its best result.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=all;kubeflow;katib
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.status.conditions[-1:].type`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[-1:].status`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Reason,type=string,priority=1,JSONPath=`.status.conditions[-1:].reason`
// +kubebuilder:printcolumn:name=Trials,type=integer,priority=1,JSONPath=`.status.trials`
// +kubebuilder:printcolumn:name=Best,type=string,priority=1,JSONPath=`.status.currentOptimalTrial.bestTrialName`
type Experiment struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec says what to search for, and how.
	Spec ExperimentSpec `json:"spec,omitzero"`
	// Status is the progress of the search, and its best result.
	Status ExperimentStatus `json:"status,omitzero"`
}

// ExperimentList is a list of Experiments.
//
// +kubebuilder:object:root=true
type ExperimentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Experiment `json:"items"`
}

// ExperimentSpec describes a search. Once it is created, only the counts, the deadline, suspend and resumePolicy may change.
type ExperimentSpec struct {
	// Parameters are the dimensions of the search space.
	Parameters []ParameterSpec `json:"parameters,omitempty"`
	// Objective says which metric to optimize, and in which direction.
	Objective *ObjectiveSpec `json:"objective,omitempty"`
	// Algorithm chooses the points to try.
	Algorithm *AlgorithmSpec `json:"algorithm,omitempty"`
	// EarlyStopping ends trials that are doing badly.
	EarlyStopping *EarlyStoppingSpec `json:"earlyStopping,omitempty"`
	// TrialTemplate is the job that each trial runs.
	TrialTemplate *TrialTemplate `json:"trialTemplate,omitempty"`
	// ParallelTrialCount is how many trials run at once.
	ParallelTrialCount *int32 `json:"parallelTrialCount,omitempty"`
	// MaxTrialCount is the budget. Without one the search goes on until the goal is met or the space is used up.
	MaxTrialCount *int32 `json:"maxTrialCount,omitempty"`
	// MaxFailedTrialCount is how many failed trials fail the experiment.
	MaxFailedTrialCount *int32 `json:"maxFailedTrialCount,omitempty"`
	// MetricsCollectorSpec says how a trial reports its metrics.
	MetricsCollectorSpec *MetricsCollectorSpec `json:"metricsCollectorSpec,omitempty"`
	// NasConfig takes the place of Parameters in an architecture search.
	NasConfig *NasConfig `json:"nasConfig,omitempty"`
	// ResumePolicy says whether a finished experiment goes on when its budget is raised: Never, LongRunning or FromVolume.
	ResumePolicy ResumePolicyType `json:"resumePolicy,omitempty"`
	// ActiveDeadlineSeconds ends the experiment, and stops its trials, this long after it began. It is Usher's addition to Katib's fields.
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`
	// Suspend keeps new trials from starting. Those that have started go on. It is Usher's addition to Katib's fields.
	Suspend bool `json:"suspend,omitempty"`
	// WarmStartFrom names earlier Experiments of this namespace, whose results the search starts from. It is Usher's addition to Katib's fields.
	WarmStartFrom []string `json:"warmStartFrom,omitempty"`
}

// ResumePolicyType says whether a larger budget restarts an experiment that has used up its own.
type ResumePolicyType string

// The resume policies. LongRunning and FromVolume both allow a restart.
const (
	NeverResume ResumePolicyType = "Never"
	LongRunning ResumePolicyType = "LongRunning"
	FromVolume  ResumePolicyType = "FromVolume"
)

// TrialTemplate describes the job that each trial runs, and how its result is evaluated.
type TrialTemplate struct {
	// Retain keeps a trial's job once it has ended.
	Retain      bool `json:"retain,omitempty"`
	TrialSource `json:",inline"`
	// TrialParameters declare the template's placeholders.
	TrialParameters []TrialParameterSpec `json:"trialParameters,omitempty"`
	// PrimaryPodLabels select the job's pods that report metrics. Empty selects all.
	PrimaryPodLabels map[string]string `json:"primaryPodLabels,omitempty"`
	// PrimaryContainerName is the container that reports metrics.
	PrimaryContainerName string `json:"primaryContainerName,omitempty"`
	// SuccessCondition is a GJSON path over the job. The trial has succeeded once it yields an object or array that is not empty.
	SuccessCondition string `json:"successCondition,omitempty"`
	// FailureCondition is a GJSON path over the job. The trial has failed once it yields an object or array that is not empty.
	FailureCondition string `json:"failureCondition,omitempty"`
	// ActiveDeadlineSeconds fails a trial whose job has run this long. Time in a queue does not count. It is Usher's addition to Katib's fields.
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`
}

// TrialSource holds the job's manifest or points to it. Exactly one field is set.
type TrialSource struct {
	// TrialSpec is the job's manifest, with placeholders such as ${trialParameters.rate}.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	TrialSpec *Manifest `json:"trialSpec,omitempty"`
	// ConfigMap holds the job's manifest, in place of TrialSpec.
	ConfigMap *ConfigMapSource `json:"configMap,omitempty"`
}

// ConfigMapSource points to a manifest, in YAML, under one key of a ConfigMap.
type ConfigMapSource struct {
	// ConfigMapName is the name of the ConfigMap.
	ConfigMapName string `json:"configMapName,omitempty"`
	// ConfigMapNamespace is the namespace of the ConfigMap.
	ConfigMapNamespace string `json:"configMapNamespace,omitempty"`
	// TemplatePath is the key that holds the manifest.
	TemplatePath string `json:"templatePath,omitempty"`
	// Digest is Usher's addition to Katib's fields. Admission sets it to a hash of the manifest that it checked
	// and authorised, and no trial is made from any other. Changing it admits the manifest again.
	Digest string `json:"digest,omitempty"`
}

// TrialParameterSpec declares the placeholder ${trialParameters.<Name>}.
type TrialParameterSpec struct {
	// Name is what follows "trialParameters." in the placeholder.
	Name string `json:"name,omitempty"`
	// Description is a note for people.
	Description string `json:"description,omitempty"`
	// Reference is the name of a parameter, or a property of the job such as ${trialSpec.Name}.
	Reference string `json:"reference,omitempty"`
}

// ExperimentStatus is the progress of a search.
type ExperimentStatus struct {
	// StartTime is when the experiment began.
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// CompletionTime is when it ended.
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// LastReconcileTime is when this status was last written.
	LastReconcileTime *metav1.Time `json:"lastReconcileTime,omitempty"`
	// Conditions are the states that it has been in. The last is the current one.
	Conditions Conditions `json:"conditions,omitempty"`
	// CurrentOptimalTrial is the best trial so far.
	CurrentOptimalTrial OptimalTrial `json:"currentOptimalTrial,omitempty"`

	// RunningTrialList names the trials that are running.
	RunningTrialList []string `json:"runningTrialList,omitempty"`
	// PendingTrialList names the trials that have not started.
	PendingTrialList []string `json:"pendingTrialList,omitempty"`
	// FailedTrialList names the trials that failed.
	FailedTrialList []string `json:"failedTrialList,omitempty"`
	// SucceededTrialList names the trials that succeeded.
	SucceededTrialList []string `json:"succeededTrialList,omitempty"`
	// KilledTrialList names the trials that were killed.
	KilledTrialList []string `json:"killedTrialList,omitempty"`
	// EarlyStoppedTrialList names the trials that were stopped early.
	EarlyStoppedTrialList []string `json:"earlyStoppedTrialList,omitempty"`
	// MetricsUnavailableTrialList names the trials that ended without reporting the objective.
	MetricsUnavailableTrialList []string `json:"metricsUnavailableTrialList,omitempty"`

	// Trials counts all trials.
	Trials int32 `json:"trials,omitempty"`
	// TrialsSucceeded counts the trials that succeeded.
	TrialsSucceeded int32 `json:"trialsSucceeded,omitempty"`
	// TrialsFailed counts the trials that failed.
	TrialsFailed int32 `json:"trialsFailed,omitempty"`
	// TrialsKilled counts the trials that were killed.
	TrialsKilled int32 `json:"trialsKilled,omitempty"`
	// TrialsPending counts the trials that have not started.
	TrialsPending int32 `json:"trialsPending,omitempty"`
	// TrialsRunning counts the trials that are running.
	TrialsRunning int32 `json:"trialsRunning,omitempty"`
	// TrialsEarlyStopped counts the trials that were stopped early.
	TrialsEarlyStopped int32 `json:"trialsEarlyStopped,omitempty"`
	// TrialMetricsUnavailable counts the trials that ended without reporting the objective.
	TrialMetricsUnavailable int32 `json:"trialMetricsUnavailable,omitempty"`

	// NextTrialIndex is Usher's addition to Katib's fields. It keeps a new Trial from taking the name of a deleted one.
	NextTrialIndex int32 `json:"nextTrialIndex,omitempty"`
	// WarmStart is the copy of the results that spec.warmStartFrom names. It is made once, before the first trial.
	WarmStart *WarmStart `json:"warmStart,omitempty"`
}

// WarmStart holds the results of earlier experiments.
type WarmStart struct {
	// Trials are those that lie in this experiment's search space, best first.
	Trials []EarlierTrial `json:"trials,omitempty"`
}

// EarlierTrial is one result of an earlier experiment.
type EarlierTrial struct {
	// Values has one value for each of spec.parameters, in that order.
	Values []string `json:"values,omitempty"`
	// Objective is its result.
	Objective string `json:"objective,omitempty"`
}

// OptimalTrial is the best trial so far.
type OptimalTrial struct {
	// BestTrialName is the name of the Trial.
	BestTrialName string `json:"bestTrialName,omitempty"`
	// ParameterAssignments are the values that it tried.
	ParameterAssignments []ParameterAssignment `json:"parameterAssignments,omitempty"`
	// Observation holds its metrics. It is written even when empty, as Katib's Python client reads through it without checking.
	Observation Observation `json:"observation,omitempty"`
}
