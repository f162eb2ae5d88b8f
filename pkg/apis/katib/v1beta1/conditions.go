package v1beta1

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ConditionType names an aspect of an Experiment, a Suggestion or a Trial.
type ConditionType string

// The conditions of an Experiment.
const (
	ExperimentCreated    ConditionType = "Created"
	ExperimentRunning    ConditionType = "Running"
	ExperimentRestarting ConditionType = "Restarting"
	ExperimentSucceeded  ConditionType = "Succeeded"
	ExperimentFailed     ConditionType = "Failed"
)

// The conditions of a Suggestion.
const (
	SuggestionCreated         ConditionType = "Created"
	SuggestionDeploymentReady ConditionType = "DeploymentReady"
	SuggestionRunning         ConditionType = "Running"
	SuggestionSucceeded       ConditionType = "Succeeded"
	SuggestionFailed          ConditionType = "Failed"
)

// The conditions of a Trial.
const (
	TrialCreated            ConditionType = "Created"
	TrialRunning            ConditionType = "Running"
	TrialSucceeded          ConditionType = "Succeeded"
	TrialKilled             ConditionType = "Killed"
	TrialFailed             ConditionType = "Failed"
	TrialMetricsUnavailable ConditionType = "MetricsUnavailable"
	TrialEarlyStopped       ConditionType = "EarlyStopped"
)

// Stalled is Usher's own condition, on an Experiment or a Trial that cannot continue until someone acts.
const Stalled ConditionType = "Stalled"

// TrialQueued is Usher's own condition, on a Trial whose job is suspended, as it is in Kueue's queue. It turns False when the job may run.
const TrialQueued ConditionType = "Queued"

// Usher's own conditions on a Trial. Each is there only while it is true.
const (
	// TrialCrashed says that the latest attempt has failed, and that no retry runs yet.
	TrialCrashed ConditionType = "Crashed"
	// TrialDiverged says that the objective's latest report is not a finite number.
	TrialDiverged ConditionType = "Diverged"
	// TrialAmbiguousMetric says that several names in the log were counted as one metric.
	TrialAmbiguousMetric ConditionType = "AmbiguousMetric"
)

// ExperimentSuspended is Usher's own condition, on an Experiment that starts no trial because of spec.suspend.
const ExperimentSuspended ConditionType = "Suspended"

// Usher's own reasons for the end of an Experiment or a Trial.
const (
	StoppedReason          = "Stopped"
	DeadlineExceededReason = "DeadlineExceeded"
)

// The reasons that Katib gives for an Experiment's conditions.
const (
	ExperimentCreatedReason              = "ExperimentCreated"
	ExperimentRunningReason              = "ExperimentRunning"
	ExperimentRestartingReason           = "ExperimentRestarting"
	ExperimentGoalReachedReason          = "ExperimentGoalReached"
	ExperimentMaxTrialsReachedReason     = "ExperimentMaxTrialsReached"
	ExperimentSuggestionEndReachedReason = "ExperimentSuggestionEndReached"
	ExperimentFailedReason               = "ExperimentFailed"
)

// The reasons that Katib gives for a Suggestion's conditions.
const (
	SuggestionCreatedReason         = "SuggestionCreated"
	SuggestionDeploymentReadyReason = "DeploymentReady"
	SuggestionRunningReason         = "SuggestionRunning"
	SuggestionSucceededReason       = "SuggestionSucceeded"
	SuggestionFailedReason          = "SuggestionFailed"
)

// The reasons that Katib gives for a Trial's conditions.
const (
	TrialCreatedReason            = "TrialCreated"
	TrialRunningReason            = "TrialRunning"
	TrialSucceededReason          = "TrialSucceeded"
	TrialFailedReason             = "TrialFailed"
	TrialMetricsUnavailableReason = "MetricsUnavailable"
	TrialEarlyStoppedReason       = "TrialEarlyStopped"
)

// Condition is one observation about an Experiment, a Suggestion or a Trial.
type Condition struct {
	// Type names the state, such as Created, Running, Succeeded or Failed.
	Type ConditionType `json:"type"`
	// Status is True, False or Unknown.
	Status corev1.ConditionStatus `json:"status"`
	// Reason is one word for programs.
	Reason string `json:"reason,omitempty"`
	// Message is a sentence for people.
	Message string `json:"message,omitempty"`
	// LastUpdateTime is when anything in the condition last changed.
	LastUpdateTime metav1.Time `json:"lastUpdateTime,omitzero"`
	// LastTransitionTime is when Status last changed.
	LastTransitionTime metav1.Time `json:"lastTransitionTime,omitzero"`
}

// Conditions holds at most one condition of each type. The one that changed last is at the end,
// where kubectl's columns look.
type Conditions []Condition

// Get returns the condition of a type, or nil.
func (cs Conditions) Get(kind ConditionType) *Condition {
	if i := slices.IndexFunc(cs, func(c Condition) bool { return c.Type == kind }); i >= 0 {
		return &cs[i]
	}
	return nil
}

// IsTrue reports whether a condition of any of the types has the status True.
func (cs Conditions) IsTrue(kinds ...ConditionType) bool {
	return slices.ContainsFunc(cs, func(c Condition) bool {
		return c.Status == corev1.ConditionTrue && slices.Contains(kinds, c.Type)
	})
}

// Set records a condition and moves it to the end. If the same condition is already there, nothing changes and Set returns false.
func (cs *Conditions) Set(kind ConditionType, status corev1.ConditionStatus, reason, message string, now time.Time) bool {
	next := Condition{
		Type: kind, Status: status, Reason: reason, Message: message,
		LastUpdateTime: metav1.NewTime(now), LastTransitionTime: metav1.NewTime(now),
	}
	if old := cs.Get(kind); old != nil && old.Status == status {
		if old.Reason == reason && old.Message == message {
			return false
		}
		next.LastTransitionTime = old.LastTransitionTime
	}
	cs.Remove(kind)
	*cs = append(*cs, next)
	return true
}

// Finish records a terminal condition, after turning Running to False if it is there.
func (cs *Conditions) Finish(kind ConditionType, reason, message string, now time.Time) {
	if running := cs.Get(TrialRunning); running != nil {
		cs.Set(running.Type, corev1.ConditionFalse, running.Reason, running.Message, now)
	}
	cs.Set(kind, corev1.ConditionTrue, reason, message, now)
}

// MoveLast moves the condition of a type, if there is one, to the end.
func (cs *Conditions) MoveLast(kind ConditionType) {
	if found := cs.Get(kind); found != nil {
		moved := *found
		cs.Remove(kind)
		*cs = append(*cs, moved)
	}
}

// Remove drops the condition of a type.
func (cs *Conditions) Remove(kind ConditionType) {
	*cs = slices.DeleteFunc(*cs, func(c Condition) bool { return c.Type == kind })
}

// IsCompleted reports whether the experiment has succeeded or failed.
func (e *Experiment) IsCompleted() bool {
	return e.Status.Conditions.IsTrue(ExperimentSucceeded, ExperimentFailed)
}

// IsResumable reports whether the experiment ended on its budget, under a policy that lets a larger one restart it.
func (e *Experiment) IsResumable() bool {
	c := e.Status.Conditions.Get(ExperimentSucceeded)
	return c != nil && c.Status == corev1.ConditionTrue && c.Reason == ExperimentMaxTrialsReachedReason &&
		(e.Spec.ResumePolicy == LongRunning || e.Spec.ResumePolicy == FromVolume)
}

// IsCompleted reports whether the trial has ended, in whatever way.
func (t *Trial) IsCompleted() bool {
	return t.Status.Conditions.IsTrue(TrialSucceeded, TrialFailed, TrialKilled, TrialEarlyStopped, TrialMetricsUnavailable)
}
