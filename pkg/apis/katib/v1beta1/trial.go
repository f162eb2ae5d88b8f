package v1beta1

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Trial runs one job with one point of the search space.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=all;kubeflow;katib
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.status.conditions[-1:].type`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[-1:].status`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Objective,type=string,JSONPath=`.status.objectiveValue`
// +kubebuilder:printcolumn:name="Last Failure",type=string,JSONPath=`.status.lastFailure.reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[-1:].message`
type Trial struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is one point of the search, and the job that tries it.
	Spec TrialSpec `json:"spec,omitzero"`
	// Status is the state of the job, and the metrics that it reported.
	Status TrialStatus `json:"status,omitzero"`
}

// TrialList is a list of Trials.
//
// +kubebuilder:object:root=true
type TrialList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Trial `json:"items"`
}

// TrialSpec is a filled template, with all that is needed to run and evaluate it without its Experiment.
type TrialSpec struct {
	// Objective is copied from the Experiment.
	Objective *ObjectiveSpec `json:"objective,omitempty"`
	// ParameterAssignments are the values to try.
	ParameterAssignments []ParameterAssignment `json:"parameterAssignments,omitempty"`
	// EarlyStoppingRules stop the trial once all of them hold.
	EarlyStoppingRules []EarlyStoppingRule `json:"earlyStoppingRules,omitempty"`
	// RunSpec is the job.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	RunSpec *Manifest `json:"runSpec,omitempty"`
	// RetainRun keeps the job once it has ended.
	RetainRun bool `json:"retainRun,omitempty"`
	// MetricsCollector says how the job reports its metrics.
	MetricsCollector MetricsCollectorSpec `json:"metricsCollector,omitempty"`

	// PrimaryPodLabels select the job's pods that report metrics. Empty selects all.
	PrimaryPodLabels map[string]string `json:"primaryPodLabels,omitempty"`
	// PrimaryContainerName is the container that reports metrics.
	PrimaryContainerName string `json:"primaryContainerName,omitempty"`
	// SuccessCondition is the GJSON path that shows that the job has succeeded.
	SuccessCondition string `json:"successCondition,omitempty"`
	// FailureCondition is the GJSON path that shows that the job has failed.
	FailureCondition string `json:"failureCondition,omitempty"`

	// ActiveDeadlineSeconds fails the trial once its job has run this long.
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`
	// Labels are the algorithm's notes on this point.
	Labels map[string]string `json:"labels,omitempty"`
}

// The notes that Usher keeps in TrialSpec.Labels, where no one else can change them.
const (
	// LabelTrialIndex is the trial's place in its experiment, from 0. It is a label of the Trial too.
	LabelTrialIndex = "usher.dev/trial-index"
	// LabelStartStep is how many of the objective's first reports early stopping compares.
	LabelStartStep = "usher.dev/start-step"
	// LabelReductionFactor is set under asha, which compares trials again each time that their reports have grown by this factor.
	LabelReductionFactor = "usher.dev/reduction-factor"
	// LabelSplitValues is set if a value with blanks became several arguments, as it does in Katib.
	LabelSplitValues = "usher.dev/split-values"
	// LabelTextObjective is set if the objective may be a text, as the architecture that darts finds is.
	LabelTextObjective = "usher.dev/text-objective"
	// LabelCheckpointDir is where the primary container keeps its checkpoint under pbt.
	LabelCheckpointDir = "usher.dev/checkpoint-dir"
	// LabelSuggestedName is the name by which a suggestion service knows the trial, if it gave one.
	LabelSuggestedName = "usher.dev/suggested-name"
)

// IsUshersNote reports whether a key of TrialSpec.Labels is Usher's own, and not the algorithm's.
func IsUshersNote(key string) bool { return strings.HasPrefix(key, "usher.dev/") }

// TrialStatus is the progress and result of a trial.
type TrialStatus struct {
	// StartTime is when the trial began.
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// CompletionTime is when it ended.
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// LastReconcileTime is when this status was last written.
	LastReconcileTime *metav1.Time `json:"lastReconcileTime,omitempty"`
	// Conditions are the states that it has been in. The last is the current one.
	Conditions Conditions `json:"conditions,omitempty"`
	// Observation holds the metrics that it reported.
	Observation *Observation `json:"observation,omitempty"`
	// Collection records how far its logs have been read. It is Usher's addition to Katib's fields.
	Collection *MetricsCollection `json:"collection,omitempty"`
	// ObjectiveValue is the value that the trial is ranked by, or would be if it ended now, to six digits. It is Usher's addition.
	ObjectiveValue string `json:"objectiveValue,omitempty"`
	// History holds the learning curves, in at most 16 KiB. It is Usher's addition.
	History *History `json:"history,omitempty"`
	// LastFailure is the latest crash of one of the job's pods, even if a retry has since succeeded. It is Usher's addition.
	LastFailure *PodFailure `json:"lastFailure,omitempty"`
	// LastLines is the end of the log of that crash, or of a trial that ended with no result. It is Usher's addition.
	LastLines string `json:"lastLines,omitempty"`
}

// History holds a curve for each metric that a trial has reported.
type History struct {
	// Start is the time from which the points' times count.
	Start metav1.Time `json:"start,omitzero"`
	// Curves has the objective's first.
	Curves []Curve `json:"curves,omitempty"`
}

// Curve is the reports of one metric.
type Curve struct {
	// Name is the name of the metric.
	Name string `json:"name,omitempty"`
	// Every is set once the curve is thinned to the multiples of this step, and the first, last, lowest and highest reports.
	Every int64 `json:"every,omitempty"`
	// Points are separated by spaces. Each is "step,milliseconds,value". Steps count the reports from 1, and a value may be NaN, +Inf or -Inf.
	Points string `json:"points,omitempty"`
}

// PodFailure is how a container, or a whole pod, failed.
type PodFailure struct {
	// Pod is the name of the pod.
	Pod string `json:"pod,omitempty"`
	// Container is the one that failed, or the primary one if the whole pod did.
	Container string `json:"container,omitempty"`
	// ExitCode is the container's, if it ran.
	ExitCode int32 `json:"exitCode,omitempty"`
	// Reason is the kubelet's, such as Error, OOMKilled or Evicted.
	Reason string `json:"reason,omitempty"`
	// Message is the kubelet's, if it gave one.
	Message string `json:"message,omitempty"`
	// Time is when it failed.
	Time metav1.Time `json:"time,omitzero"`
}

// MetricsCollection is how far a trial's logs have been read and what they held, so that reading can resume.
type MetricsCollection struct {
	// Metrics sums up the reports read so far.
	Metrics []MetricSummary `json:"metrics,omitempty"`
	// Logs has the position in each pod's log. If the metrics are pushed, it names the pods that have reported.
	Logs []LogCheckpoint `json:"logs,omitempty"`
	// Gaps describe the parts of the log that could not be read.
	Gaps []string `json:"gaps,omitempty"`
	// Rungs are the objective's reports at the steps where early stopping compares trials.
	Rungs []string `json:"rungs,omitempty"`
}

// MetricSummary is the running summary of one metric's reports. Numbers are strings, which no client rounds.
type MetricSummary struct {
	// Name is the name of the metric.
	Name string `json:"name,omitempty"`
	// Reports counts its reports, also those that are not finite.
	Reports int64 `json:"reports,omitempty"`
	// Min is the lowest finite value reported.
	Min string `json:"min,omitempty"`
	// Max is the highest finite value reported.
	Max string `json:"max,omitempty"`
	// Latest is the last value reported, which may be NaN, +Inf or -Inf.
	Latest string `json:"latest,omitempty"`
	// Text is the last report of an objective that is not a number, such as the architecture that darts has found.
	Text string `json:"text,omitempty"`
	// LatestTime is the time, in RFC 3339, that the line holding Latest gave for itself, if any.
	LatestTime string `json:"latestTime,omitempty"`
	// OpeningMean is the mean of the objective's first reports, by which early stopping compares trials.
	OpeningMean string `json:"openingMean,omitempty"`
	// OpeningBest is the best of the objective's first reports.
	OpeningBest string `json:"openingBest,omitempty"`
	// MatchedAs lists the first few names that were counted as this metric, such as "train/loss val/loss", unless there was only its own.
	MatchedAs string `json:"matchedAs,omitempty"`
}

// LogCheckpoint is the place reached in the log of one pod.
type LogCheckpoint struct {
	// Pod is the name of the pod.
	Pod string `json:"pod,omitempty"`
	// PodUID distinguishes it from another pod of that name.
	PodUID types.UID `json:"podUID,omitempty"`
	// Restart is the container's restart count during the run being read.
	Restart int32 `json:"restart,omitempty"`
	// Time is the latest of the kubelet's timestamps on the lines read, in RFC 3339 with nanoseconds.
	Time string `json:"time,omitempty"`
	// Lines is how many lines of this run have been read, counting from the first that has that timestamp.
	Lines int32 `json:"lines,omitempty"`
	// Secondary is set if the pod has pushed reports and is not a primary pod.
	Secondary bool `json:"secondary,omitempty"`
	// Done is set once the log has been read to its end.
	Done bool `json:"done,omitempty"`
	// Unfinished is set if the pod failed, or was deleted before it was seen to succeed. A retry's reports then replace its own.
	Unfinished bool `json:"unfinished,omitempty"`
}
