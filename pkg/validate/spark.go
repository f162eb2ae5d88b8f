package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/shape"
	"github.com/usher/usher/internal/spark/sparksubmit"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// SparkOptions says who will run an application.
type SparkOptions struct {
	// Full means that Usher will, so what only a real spark-submit can do is denied. Otherwise it is a warning.
	Full bool
}

// SparkApplication returns every reason why app cannot run, and warnings. It is judged with its defaults, and is not changed.
func SparkApplication(app *spark.SparkApplication, options SparkOptions) (field.ErrorList, []string) {
	var f findings
	named := *app
	named.Name = f.sparkName(app.ObjectMeta, validation.DNS1035LabelMaxLength, "it starts the names of Services")
	f.sparkSpec(&named, options, field.NewPath("spec"))
	return f.errs, f.warnings
}

// sparkName checks the name that an object has or will get. It returns a valid one, so that a bad name is told of once.
func (f *findings) sparkName(meta metav1.ObjectMeta, longest int, why string) string {
	const generated = "xxxxx"
	name, given, path := meta.Name, meta.Name, field.NewPath("metadata", "name")
	if name == "" && meta.GenerateName != "" {
		// The API server shortens the prefix to leave room for its five characters.
		given, path = meta.GenerateName, field.NewPath("metadata", "generateName")
		name = given[:min(len(given), validation.DNS1035LabelMaxLength-len(generated))] + generated
	}
	switch {
	case name == "":
		f.deny(field.Required(path, "set name or generateName"))
	case len(name) > longest:
		f.deny(field.Invalid(path, given, "makes a name that is too long, because "+why+": "+validation.MaxLenError(longest)))
	case len(validation.IsDNS1035Label(name)) > 0:
		f.deny(field.Invalid(path, given, "must start with a letter, end with a letter or digit, and hold only a-z, 0-9 and -"))
	default:
		return name
	}
	return "application"
}

// sparkSpec checks the spec of app, which is at path. All that becomes a Spark property is judged by building the submission.
func (f *findings) sparkSpec(app *spark.SparkApplication, options SparkOptions, path *field.Path) {
	spec := &app.Spec
	built := sparksubmit.Check(app, path)
	f.deny(built.Errors...)
	if options.Full && sparksubmit.RunsHere(spec) {
		f.deny(built.Unsupported...)
	} else {
		for _, err := range built.Unsupported {
			f.warnings = append(f.warnings, err.Field+": Usher could not run this itself: "+err.Detail)
		}
	}
	f.warnings = append(f.warnings, built.Warnings...)

	among(f, spec.Type, path.Child("type"), spark.JavaApplicationType, spark.ScalaApplicationType, spark.PythonApplicationType, spark.RApplicationType)
	if spec.ManagedBy != nil {
		f.deny(validation.IsDomainPrefixedPath(path.Child("managedBy"), *spec.ManagedBy)...)
		if len(*spec.ManagedBy) > validation.DNS1035LabelMaxLength {
			f.deny(field.TooLong(path.Child("managedBy"), "", validation.DNS1035LabelMaxLength))
		}
	}
	atLeast(f, spec.TimeToLiveSeconds, 0, path.Child("timeToLiveSeconds"))
	f.optionalName(spec.SparkConfigMap, path.Child("sparkConfigMap"))
	f.optionalName(spec.HadoopConfigMap, path.Child("hadoopConfigMap"))
	f.sparkConf(app, path)
	f.restartPolicy(spec, path)
	f.gang(spec, path)
	f.volumes(spec.Volumes, path.Child("volumes"))
	f.sparkRole(spec, &spec.Driver.SparkPodSpec, spark.RoleDriver, path)
	f.sparkRole(spec, &spec.Executor.SparkPodSpec, spark.RoleExecutor, path)
	f.sparkUI(spec.SparkUIOptions, path.Child("sparkUIOptions"))
	f.driverIngresses(app, path.Child("driverIngressOptions"))
	f.monitoring(spec.Monitoring, path.Child("monitoring"))
	if dynamic := spec.DynamicAllocation; dynamic != nil && !dynamic.Enabled && *dynamic != (spark.DynamicAllocation{}) {
		f.warn(path.Child("dynamicAllocation"), "has no effect until enabled is true")
	}
}

// fieldOnlyKeys are the properties that the Spark operator refuses in sparkConf, so that a policy
// on the fields cannot be bypassed, each with the field to use.
var fieldOnlyKeys = map[string]string{
	"spark.master":                                              "",
	"spark.kubernetes.driver.master":                            "driver.kubernetesMaster",
	"spark.kubernetes.container.image":                          "image",
	"spark.kubernetes.driver.container.image":                   "driver.image",
	"spark.kubernetes.executor.container.image":                 "executor.image",
	"spark.kubernetes.authenticate.driver.serviceAccountName":   "driver.serviceAccount",
	"spark.kubernetes.authenticate.executor.serviceAccountName": "executor.serviceAccount",
	"spark.kubernetes.authenticate.oauthToken":                  "driver.serviceAccount",
	"spark.kubernetes.authenticate.oauthTokenFile":              "driver.serviceAccount",
	"spark.kubernetes.authenticate.driver.oauthToken":           "driver.serviceAccount",
	"spark.kubernetes.authenticate.driver.oauthTokenFile":       "driver.serviceAccount",
	"spark.kubernetes.authenticate.executor.oauthToken":         "executor.serviceAccount",
	"spark.kubernetes.authenticate.executor.oauthTokenFile":     "executor.serviceAccount",
}

func (f *findings) sparkConf(app *spark.SparkApplication, path *field.Path) {
	conf := app.Spec.SparkConf
	for _, key := range slices.Sorted(maps.Keys(conf)) {
		at := path.Child("sparkConf").Key(key)
		switch instead, refused := fieldOnlyKeys[key]; {
		case refused && instead == "":
			f.deny(field.Forbidden(at, "remove it: the application runs in this cluster"))
		case refused:
			f.deny(field.Forbidden(at, "remove it, and set "+path.Child(instead).String()))
		case key == "spark.submit.deployMode" && conf[key] != string(spark.ClusterMode):
			f.warn(at, "has no effect: the driver runs in cluster mode")
		case strings.HasPrefix(key, "spark.dynamicallocation."):
			f.warn(at, "Spark ignores it: write dynamicAllocation with a capital A")
		case key != "spark.kubernetes.namespace" || conf[key] == app.Namespace:
		case app.Namespace == "":
			f.warn(at, "is admitted only in the namespace %.64q: remove it", conf[key])
		default:
			f.deny(field.Invalid(at, conf[key], "must be the application's own namespace, "+app.Namespace+": remove it"))
		}
	}
}

func (f *findings) restartPolicy(spec *spark.SparkApplicationSpec, specPath *field.Path) {
	policy, path := spec.RestartPolicy, specPath.Child("restartPolicy")
	among(f, policy.Type, path.Child("type"), spark.Never, spark.OnFailure, spark.Always)
	atLeast(f, policy.OnFailureRetries, 0, path.Child("onFailureRetries"))
	atLeast(f, policy.OnSubmissionFailureRetries, 0, path.Child("onSubmissionFailureRetries"))
	atLeast(f, policy.OnFailureRetryInterval, 1, path.Child("onFailureRetryInterval"))
	atLeast(f, policy.OnSubmissionFailureRetryInterval, 1, path.Child("onSubmissionFailureRetryInterval"))
	retries := ptr.Deref(policy.OnFailureRetries, 0) > 0 || ptr.Deref(policy.OnSubmissionFailureRetries, 0) > 0
	switch kind := cmp.Or(policy.Type, spark.Never); {
	case kind == spark.OnFailure && !retries:
		f.warn(path, "OnFailure retries nothing until onFailureRetries or onSubmissionFailureRetries is set")
	case kind != spark.OnFailure && retries:
		f.warn(path, "the numbers of retries count only under the type OnFailure, not %.32s", kind)
	}
	if spec.FailureRetries != nil {
		f.warn(specPath.Child("failureRetries"), "has no effect: set %s", path.Child("onFailureRetries"))
	}
	if spec.RetryInterval != nil {
		f.warn(specPath.Child("retryInterval"), "has no effect: set %s", path.Child("onFailureRetryInterval"))
	}
}

var batchSchedulers = []string{"volcano", "yunikorn", "kube-scheduler"}

func (f *findings) gang(spec *spark.SparkApplicationSpec, path *field.Path) {
	scheduler := ptr.Deref(spec.BatchScheduler, "")
	if scheduler != "" && !slices.Contains(batchSchedulers, scheduler) {
		f.warn(path.Child("batchScheduler"), "the pods wait for a scheduler named %.64q, which is none of %s. %s",
			scheduler, strings.Join(batchSchedulers, ", "), shape.DidYouMean(scheduler, batchSchedulers))
	}
	options, path := spec.BatchSchedulerOptions, path.Child("batchSchedulerOptions")
	if options == nil {
		return
	}
	f.optionalName(options.PriorityClassName, path.Child("priorityClassName"))
	f.resourceList(options.Resources, path.Child("resources"))
	switch {
	case scheduler == "":
		f.warn(path, "has no effect without batchScheduler, unless the cluster has a default one")
	case scheduler == "yunikorn" && options.Queue != nil:
		f.syntax(path.Child("queue"), *options.Queue, validation.IsValidLabelValue(*options.Queue))
	}
}
