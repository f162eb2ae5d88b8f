package v1beta2

// Labels that tie pods and runs to their application, under the Spark operator's names.
const (
	// LabelAppName holds the name of the SparkApplication.
	LabelAppName = "sparkoperator.k8s.io/app-name"
	// LabelLaunchedByOperator is "true" on every driver and executor.
	LabelLaunchedByOperator = "sparkoperator.k8s.io/launched-by-spark-operator"
	// LabelSubmissionID holds the status.submissionID that an object was made for.
	LabelSubmissionID = "sparkoperator.k8s.io/submission-id"
	// LabelScheduledAppName holds the name of the ScheduledSparkApplication that started a run.
	LabelScheduledAppName = "sparkoperator.k8s.io/scheduled-app-name"
	// LabelApplicationState, set to KILLED on an application, stops it and keeps the object.
	LabelApplicationState = "spark-application-state"
)

// LabelQueueName names the LocalQueue in which Kueue holds an application until there is quota for it.
const LabelQueueName = "kueue.x-k8s.io/queue-name"

// AnnotationRerun runs an application again each time that it gets a new value.
const AnnotationRerun = "usher.dev/rerun"

// Labels that Spark itself puts on pods.
const (
	// LabelSparkAppSelector holds Spark's application ID.
	LabelSparkAppSelector = "spark-app-selector"
	// LabelSparkAppName holds spark.app.name, converted to a valid label value.
	LabelSparkAppName = "spark-app-name"
	// LabelSparkRole is RoleDriver or RoleExecutor.
	LabelSparkRole = "spark-role"
	// LabelSparkVersion holds the version of Spark.
	LabelSparkVersion = "spark-version"
	// LabelSparkExecutorID holds an executor's number.
	LabelSparkExecutorID = "spark-exec-id"
)

// The values of LabelSparkRole.
const (
	RoleDriver   = "driver"
	RoleExecutor = "executor"
)

// The names of the containers that run Spark, unless a pod template names them otherwise.
const (
	DriverContainerName   = "spark-kubernetes-driver"
	ExecutorContainerName = "spark-kubernetes-executor"
)
