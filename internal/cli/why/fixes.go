package why

import "github.com/usher/usher/internal/katib/stall"

// Reasons that this package gives. The others come from Kubernetes or from a status.
const (
	wrongArchitecture = "WrongArchitecture"
	noNodeOfArch      = "NoNodeForArchitecture"
	gateNotLifted     = "PlacementGate"
	noScheduler       = "NoScheduler"
	noController      = "NoController"
	noResult          = "NoResult"
	notReady          = "NotReady"
	terminating       = "Terminating"
	unreadable        = "Unreadable"
	suspended         = "Suspended"
	failedCreate      = "FailedCreate"
	exited            = "Error"
	queued            = "Queued"
)

const (
	checkImage = "Check the image's name and tag, and that the pod has a pull secret for its registry."
	readLog    = "Read the log, and correct the program or its arguments."
	runDoctor  = "Check that Usher is running, and serves this namespace in the mode full."
	disrupted  = "The cluster stopped the pod. Run it again, and allow retries if that may happen."
	asSaid     = "Correct what the message names."
)

// fixes says what to do about a reason.
var fixes = map[string]string{
	wrongArchitecture: "Build every image for an architecture that the pod's nodes have, or change the pod's node selector.",
	noNodeOfArch:      "Build the image for the other architecture too, or add a node of an architecture that it has.",
	gateNotLifted:     "Usher removes its gate within about a minute. Check that it is running.",
	noScheduler:       "Check that this scheduler runs, and that no queue holds the pod.",
	noController:      runDoctor,
	noResult:          "Find out why its trials fail, before they use up the budget.",
	notReady:          "Check that the readiness probe matches the program's port and path, and read the log.",
	terminating:       "Check that its node is reachable, and that the controllers of its finalizers run.",
	unreadable:        "Correct that field, or delete the object and create it again.",
	failedCreate:      "Correct the pod template, or the quota, policy or service account that the message names.",
	exited:            readLog,
	queued:            "It starts by itself when there is room. To start sooner, ask for less or raise the quota.",

	"Unschedulable":              "Change what the message names in the pod, such as its node selector, tolerations or volumes, or add a node that fits.",
	"ErrImagePull":               checkImage,
	"ImagePullBackOff":           checkImage,
	"InvalidImageName":           "Correct the image's name.",
	"ErrImageNeverPull":          "Put the image on the node, or change imagePullPolicy.",
	"CreateContainerConfigError": "Create the Secret, ConfigMap or key that the message names, or correct the container's settings.",
	"StartError":                 "Check that the container's command exists in the image, and can be run.",
	"RunContainerError":          "Check that the container's command exists in the image, and can be run.",
	"OOMKilled":                  "Give the container more memory, or make it use less.",
	"FailedMount":                "Create the Secret, ConfigMap or volume that the message names.",
	"FailedAttachVolume":         "Check that the volume exists, and that no other node holds it.",
	"Evicted":                    "Raise the pod's requests or limits for the resource that the message names, and run it again.",
	"PreemptionByScheduler":      disrupted,
	"EvictionByEvictionAPI":      disrupted,
	"TerminationByKubelet":       disrupted,
	"DeletionByTaintManager":     disrupted,
	"DeadlineExceeded":           "Raise activeDeadlineSeconds, or give it less to do.",
	"BackoffLimitExceeded":       "Find out from the logs why its pods failed, and create it again.",
	"ProgressDeadlineExceeded":   "Look at its Events, or undo the rollout.",

	"SubmissionFailed": "Correct what the message names, and run it again.",
	"FailedValidation": asSaid,
	"Refused":          asSaid,
	"CreateFailed":     asSaid,
	"Killed":           "Nothing, if that was meant.",
	"Skipped":          "Make the runs shorter, run less often, or change concurrencyPolicy.",

	"MetricsUnavailable":   "Make the program report the objective metric in the form that its collector reads.",
	"NotFinite":            "Narrow the parameters' ranges if many trials diverge. A learning rate that is too high is the usual cause.",
	"SeveralNames":         "Give the metric's whole name in the objective.",
	stall.NoPrimaryPod:     "Look at the job's Events.",
	stall.NoVerdict:        "Check successCondition and failureCondition in the trial template.",
	stall.JobRefused:       "Correct the trial template, or the quota or policy that the message names.",
	stall.KindNotServed:    "Install the CRD of the job's kind.",
	stall.NoExperiment:     "Delete the Trial.",
	stall.NameTaken:        "Delete the object that has the name.",
	stall.LogsUnreadable:   "Usher keeps trying. If it lasts, check that the API server can reach the node.",
	stall.RequestFailed:    "Usher keeps trying. If it lasts, correct what the message names.",
	stall.SearchSlow:       "Wait, or choose a faster algorithm.",
	stall.WarmStartMissing: "Correct or remove the name in warmStartFrom.",
}
