package v1beta2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SparkApplicationStatus is the state of an application's latest submission.
type SparkApplicationStatus struct {
	// SparkApplicationID is spark.app.id, by which the history server knows the run.
	SparkApplicationID string `json:"sparkApplicationId,omitempty"`
	// SubmissionID distinguishes this submission's objects from those of earlier ones.
	SubmissionID string `json:"submissionID,omitempty"`
	// +nullable
	LastSubmissionAttemptTime metav1.Time `json:"lastSubmissionAttemptTime,omitzero"`
	// +nullable
	TerminationTime metav1.Time      `json:"terminationTime,omitzero"`
	DriverInfo      DriverInfo       `json:"driverInfo"`
	AppState        ApplicationState `json:"applicationState"`
	// ExecutorState is keyed by pod name.
	ExecutorState map[string]ExecutorState `json:"executorState,omitempty"`
	// ExecutionAttempts counts the drivers created since the spec last changed.
	ExecutionAttempts int32 `json:"executionAttempts,omitempty"`
	// SubmissionAttempts counts the tries to create the current run's driver.
	SubmissionAttempts int32 `json:"submissionAttempts,omitempty"`
	// ConsecutiveFailures counts the failures since the last success, and sets the back-off.
	ConsecutiveFailures int32 `json:"consecutiveFailures,omitempty"`
	// SpecHash identifies the spec that the current run was made from, so that an edit is noticed after a restart.
	SpecHash string `json:"specHash,omitempty"`
	// ObservedGeneration is the metadata.generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// ApplicationState is an application's state, and what went wrong if anything did.
type ApplicationState struct {
	State        ApplicationStateType `json:"state"`
	ErrorMessage string               `json:"errorMessage,omitempty"`
}

// ApplicationStateType is a step in an application's life cycle.
type ApplicationStateType string

// The states of an application.
const (
	NewState              ApplicationStateType = ""
	SubmittedState        ApplicationStateType = "SUBMITTED"
	RunningState          ApplicationStateType = "RUNNING"
	CompletedState        ApplicationStateType = "COMPLETED"
	FailedState           ApplicationStateType = "FAILED"
	FailedSubmissionState ApplicationStateType = "SUBMISSION_FAILED"
	PendingRerunState     ApplicationStateType = "PENDING_RERUN"
	InvalidatingState     ApplicationStateType = "INVALIDATING"
	SucceedingState       ApplicationStateType = "SUCCEEDING"
	FailingState          ApplicationStateType = "FAILING"
	SuspendingState       ApplicationStateType = "SUSPENDING"
	SuspendedState        ApplicationStateType = "SUSPENDED"
	ResumingState         ApplicationStateType = "RESUMING"
	UnknownState          ApplicationStateType = "UNKNOWN"
	KilledState           ApplicationStateType = "KILLED"
)

// ExecutorState is the state of an executor's pod.
type ExecutorState string

// The states of an executor.
const (
	ExecutorPendingState   ExecutorState = "PENDING"
	ExecutorRunningState   ExecutorState = "RUNNING"
	ExecutorCompletedState ExecutorState = "COMPLETED"
	ExecutorFailedState    ExecutorState = "FAILED"
	ExecutorUnknownState   ExecutorState = "UNKNOWN"
)

// DriverInfo tells where the driver and its web UI are.
type DriverInfo struct {
	WebUIServiceName string `json:"webUIServiceName,omitempty"`
	WebUIPort        int32  `json:"webUIPort,omitempty"`
	// WebUIAddress is the UI's host and port inside the cluster.
	WebUIAddress        string `json:"webUIAddress,omitempty"`
	WebUIIngressName    string `json:"webUIIngressName,omitempty"`
	WebUIIngressAddress string `json:"webUIIngressAddress,omitempty"`
	PodName             string `json:"podName,omitempty"`
	PodState            string `json:"podState,omitempty"`
	// +nullable
	CreationTimestamp metav1.Time `json:"creationTimestamp,omitzero"`
	// +nullable
	TerminationTime metav1.Time `json:"terminationTime,omitzero"`
}
