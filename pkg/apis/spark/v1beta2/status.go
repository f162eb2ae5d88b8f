package v1beta2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SparkApplicationStatus is the state of an application's latest submission.
type SparkApplicationStatus struct {
	// SparkApplicationID is spark.app.id, by which the history server knows the run.
	SparkApplicationID string `json:"sparkApplicationId,omitempty"`
	// SubmissionID distinguishes this submission's objects from those of earlier ones.
	SubmissionID string `json:"submissionID,omitempty"`
	// LastSubmissionAttemptTime is when the driver was last submitted.
	// +nullable
	LastSubmissionAttemptTime metav1.Time `json:"lastSubmissionAttemptTime,omitzero"`
	// TerminationTime is when the last attempt ended.
	// +nullable
	TerminationTime metav1.Time `json:"terminationTime,omitzero"`
	// DriverInfo tells where the driver and its web UI are.
	DriverInfo DriverInfo `json:"driverInfo"`
	// AppState is the state, and why the application waits or has failed.
	AppState ApplicationState `json:"applicationState"`
	// ExecutorState has the state of each executor, by the name of its pod.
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
	// ObservedRerun is the last value of the annotation usher.dev/rerun that was acted on.
	ObservedRerun string `json:"observedRerun,omitempty"`

	// Conditions holds Complete or Failed at the end, and Finished with either. Before the end, it may hold Waiting and Degraded.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// StartTime is when the current run was taken up. Retries do not move it.
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// Attempts are the last 10 attempts that have ended, oldest first.
	Attempts []Attempt `json:"attempts,omitempty"`
	// SuspendedAttempts counts the ExecutionAttempts that a suspension ended, or an edit in a queue of Kueue. They use no retry.
	SuspendedAttempts int32 `json:"suspendedAttempts,omitempty"`
	// ExecutorCounts sums up ExecutorState.
	ExecutorCounts *ExecutorCounts `json:"executorCounts,omitempty"`
	// HistoryURL is the run's page on the history server, once the run has ended.
	HistoryURL string `json:"historyURL,omitempty"`
	// Queue is set while the application waits for room in a ResourceQuota.
	Queue *QueuePlace `json:"queue,omitempty"`
	// Defaults are the time limits that the cluster or the namespace gave the last submission.
	Defaults *TimeLimits `json:"defaults,omitempty"`
}

// The types of an application's conditions. Each is either true or absent.
const (
	ConditionComplete = "Complete"
	ConditionFailed   = "Failed"
	// ConditionFinished is true with either of those, so that one wait returns at both ends.
	ConditionFinished = "Finished"
	// ConditionWaiting is true until the driver runs, and while something keeps all of its executors from running.
	ConditionWaiting = "Waiting"
	// ConditionDegraded is true while the driver runs without a Service, route or disruption budget that it should have.
	ConditionDegraded = "Degraded"
)

// Attempt is one driver that has ended, or that could not be created.
type Attempt struct {
	// StartTime is when it was submitted.
	StartTime metav1.Time `json:"startTime,omitzero"`
	// EndTime is when it ended.
	EndTime metav1.Time `json:"endTime,omitzero"`
	// ExitCode is that of the container that ended it, if one did.
	ExitCode *int32 `json:"exitCode,omitempty"`
	// Reason is one word, such as Completed, Error, OOMKilled, Evicted, SubmissionFailed, DeadlineExceeded or Suspended.
	Reason string `json:"reason,omitempty"`
	// Cause says why it failed.
	Cause string `json:"cause,omitempty"`
	// Log holds a few lines of the driver's log, up to the cause.
	Log []string `json:"log,omitempty"`
	// SparkApplicationID is the ID by which the history server knows it.
	SparkApplicationID string `json:"sparkApplicationId,omitempty"`
}

// ExecutorCounts are the numbers of executors in each state.
type ExecutorCounts struct {
	// Pending executors have a pod that has not started.
	Pending int32 `json:"pending"`
	// Running executors have started.
	Running int32 `json:"running"`
	// Completed executors were released, or ended with a driver that succeeded.
	Completed int32 `json:"completed"`
	// Failed executors crashed, or ended with a driver that failed.
	Failed int32 `json:"failed"`
}

// QueuePlace is an application's place among those that wait for the same ResourceQuotas.
type QueuePlace struct {
	// ResourceQuotas names the quotas that it needs room in.
	ResourceQuotas []string `json:"resourceQuotas,omitempty"`
	// ResourceVersion is the application's when it began to wait. The lowest goes first.
	ResourceVersion string `json:"resourceVersion"`
	// Behind names the application just ahead of it. It is empty for the first.
	Behind string `json:"behind,omitempty"`
}

// TimeLimits are the fields of a spec that bound a run and its object in time.
type TimeLimits struct {
	// ActiveDeadlineSeconds applies if the spec has none.
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`
	// TimeToLiveSeconds applies if the spec has none.
	TimeToLiveSeconds *int64 `json:"timeToLiveSeconds,omitempty"`
}

// ApplicationState is an application's state, and what went wrong if anything did.
type ApplicationState struct {
	// State is a step in the life cycle, such as SUBMITTED, RUNNING, COMPLETED or FAILED.
	State ApplicationStateType `json:"state"`
	// ErrorMessage says why the application waits or has failed.
	ErrorMessage string `json:"errorMessage,omitempty"`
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
	// WebUIServiceName is the name of the UI's Service.
	WebUIServiceName string `json:"webUIServiceName,omitempty"`
	// WebUIPort is the port of that Service.
	WebUIPort int32 `json:"webUIPort,omitempty"`
	// WebUIAddress is the UI's host and port inside the cluster.
	WebUIAddress string `json:"webUIAddress,omitempty"`
	// WebUIIngressName is the name of the UI's Ingress or HTTPRoute.
	WebUIIngressName string `json:"webUIIngressName,omitempty"`
	// WebUIIngressAddress is the UI's URL outside the cluster.
	WebUIIngressAddress string `json:"webUIIngressAddress,omitempty"`
	// PodName is the name of the driver's pod.
	PodName string `json:"podName,omitempty"`
	// PodState is the phase that the pod would have without its sidecars.
	PodState string `json:"podState,omitempty"`
	// CreationTimestamp is when the pod was created.
	// +nullable
	CreationTimestamp metav1.Time `json:"creationTimestamp,omitzero"`
	// TerminationTime is when its Spark container ended.
	// +nullable
	TerminationTime metav1.Time `json:"terminationTime,omitzero"`
}
