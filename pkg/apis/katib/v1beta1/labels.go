package v1beta1

// Labels that Katib's clients select by.
const (
	// LabelExperimentName names the Experiment of a Suggestion, a Trial or a trial's pod.
	LabelExperimentName = "katib.kubeflow.org/experiment"
	// LabelSuggestionName is a Suggestion's own name.
	LabelSuggestionName = "katib.kubeflow.org/suggestion"
	// LabelTrialName names the Trial of a job or a pod.
	LabelTrialName = "katib.kubeflow.org/trial"
	// LabelGeneration counts from 0 the rounds of training of a trial under pbt.
	LabelGeneration = "pbt.suggestion.katib.kubeflow.org/generation"
	// LabelParent names the Trial whose checkpoint a trial starts from under pbt.
	LabelParent = "pbt.suggestion.katib.kubeflow.org/parent"
)

// EnvTrialName is the environment variable that tells the primary container its Trial's name.
const EnvTrialName = "KATIB_TRIAL_NAME"

// Finalizers that Katib's controller leaves on objects. Whoever takes the objects over must remove them.
const (
	KatibExperimentFinalizer = "update-prometheus-metrics"
	KatibTrialFinalizer      = "clean-metrics-in-db"
)

// AnnotationStop ends a Trial or an Experiment and keeps its results, if its value is "true".
const AnnotationStop = "usher.dev/stop"
