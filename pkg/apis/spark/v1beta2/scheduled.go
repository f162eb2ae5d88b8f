package v1beta2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ScheduledSparkApplication creates a SparkApplication at each time in a schedule.
//
// +kubebuilder:object:root=true
// +kubebuilder:metadata:annotations="api-approved.kubernetes.io=https://github.com/kubeflow/spark-operator/pull/1298"
// +kubebuilder:resource:shortName=scheduledsparkapp
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Schedule,type=string,JSONPath=.spec.schedule
// +kubebuilder:printcolumn:name=TimeZone,type=string,JSONPath=.spec.timeZone
// +kubebuilder:printcolumn:name=Suspend,type=boolean,JSONPath=.spec.suspend
// +kubebuilder:printcolumn:name="Last Run",type=date,JSONPath=.status.lastRun
// +kubebuilder:printcolumn:name="Last Run Name",type=string,JSONPath=.status.lastRunName
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:printcolumn:name="Next Run",type=string,JSONPath=.status.nextRun,priority=1
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=.status.reason,priority=1
type ScheduledSparkApplication struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ScheduledSparkApplicationSpec   `json:"spec"`
	Status ScheduledSparkApplicationStatus `json:"status,omitzero"`
}

// ScheduledSparkApplicationList is a list of ScheduledSparkApplications.
//
// +kubebuilder:object:root=true
type ScheduledSparkApplicationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ScheduledSparkApplication `json:"items"`
}

// ScheduledSparkApplicationSpec says what to run and when.
type ScheduledSparkApplicationSpec struct {
	// Schedule is five cron fields, or a descriptor such as @daily or @every 10m.
	Schedule string `json:"schedule"`
	// TimeZone is the IANA zone of Schedule, unless that starts with CRON_TZ= or TZ=. Unset, it is the server's.
	TimeZone string `json:"timeZone,omitempty"`
	// Template is the spec of each run.
	Template SparkApplicationSpec `json:"template"`
	// Suspend prevents new runs and does not affect those that have started.
	Suspend *bool `json:"suspend,omitempty"`
	// ConcurrencyPolicy says what happens when a run is due and an earlier run has not finished.
	ConcurrencyPolicy ConcurrencyPolicy `json:"concurrencyPolicy,omitempty"`
	// SuccessfulRunHistoryLimit is how many completed runs are kept.
	SuccessfulRunHistoryLimit *int32 `json:"successfulRunHistoryLimit,omitempty"`
	// FailedRunHistoryLimit is how many failed runs are kept.
	FailedRunHistoryLimit *int32 `json:"failedRunHistoryLimit,omitempty"`
}

// ConcurrencyPolicy says what happens when a run is due and an earlier run has not finished.
type ConcurrencyPolicy string

// The concurrency policies.
const (
	// ConcurrencyAllow starts a run beside it.
	ConcurrencyAllow ConcurrencyPolicy = "Allow"
	// ConcurrencyForbid starts none.
	ConcurrencyForbid ConcurrencyPolicy = "Forbid"
	// ConcurrencyReplace deletes it and starts a run.
	ConcurrencyReplace ConcurrencyPolicy = "Replace"
)

// ScheduledSparkApplicationStatus records a schedule's runs.
type ScheduledSparkApplicationStatus struct {
	// +nullable
	LastRun metav1.Time `json:"lastRun,omitzero"`
	// +nullable
	NextRun                metav1.Time   `json:"nextRun,omitzero"`
	LastRunName            string        `json:"lastRunName,omitempty"`
	PastSuccessfulRunNames []string      `json:"pastSuccessfulRunNames,omitempty"`
	PastFailedRunNames     []string      `json:"pastFailedRunNames,omitempty"`
	ScheduleState          ScheduleState `json:"scheduleState,omitempty"`
	// Reason explains ScheduleState.
	Reason string `json:"reason,omitempty"`
	// ObservedSchedule is the schedule and zone that NextRun was computed from.
	ObservedSchedule string `json:"observedSchedule,omitempty"`
}

// ScheduleState says whether a schedule is active.
type ScheduleState string

// The states of a schedule.
const (
	ScheduledState        ScheduleState = "Scheduled"
	FailedValidationState ScheduleState = "FailedValidation"
)
