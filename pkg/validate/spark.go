package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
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
	// Defaults fill the gaps in the spec, as they will when it is submitted. They may be nil.
	Defaults *spark.SparkApplicationSpec
}

// SparkApplication returns every reason why app cannot run, and warnings. It is validated as if it had its defaults, and is not changed.
func SparkApplication(app *spark.SparkApplication, options SparkOptions) (field.ErrorList, []string) {
	var v validator
	named := sparksubmit.Merge(app, options.Defaults, nil)
	named.Name = v.ownName(app.ObjectMeta, validation.DNS1035LabelMaxLength, "it starts the names of Services")
	v.sparkSpec(named, options, field.NewPath("spec"))
	return v.Errors, v.Warnings
}

// sparkSpec checks the spec of app, which is at path. Every field that becomes a Spark property is validated by building the submission.
func (v *validator) sparkSpec(app *spark.SparkApplication, options SparkOptions, path *field.Path) {
	spec := &app.Spec
	built := sparksubmit.Check(app, path)
	v.Deny(built.Errors...)
	if options.Full && sparksubmit.RunsHere(spec) {
		v.Deny(built.Unsupported...)
	} else {
		for _, err := range built.Unsupported {
			v.Warnings = append(v.Warnings, err.Field+": Usher could not run this itself: "+err.Detail)
		}
	}
	v.Warnings = append(v.Warnings, built.Warnings...)

	oneOf(v, spec.Type, path.Child("type"), spark.JavaApplicationType, spark.ScalaApplicationType, spark.PythonApplicationType, spark.RApplicationType)
	if spec.ManagedBy != nil {
		v.Deny(validation.IsDomainPrefixedPath(path.Child("managedBy"), *spec.ManagedBy)...)
		if len(*spec.ManagedBy) > validation.DNS1035LabelMaxLength {
			v.Deny(field.TooLong(path.Child("managedBy"), "", validation.DNS1035LabelMaxLength))
		}
	}
	if ptr.Deref(spec.TimeToLiveSeconds, 0) < 0 {
		v.Warn(path.Child("timeToLiveSeconds"), "counts as 0, so the application is deleted as soon as it ends: remove it to keep the application")
	}
	atLeast(v, spec.ActiveDeadlineSeconds, 1, path.Child("activeDeadlineSeconds"))
	v.optionalName(spec.SparkConfigMap, path.Child("sparkConfigMap"))
	v.optionalName(spec.HadoopConfigMap, path.Child("hadoopConfigMap"))
	v.sparkConf(app, path)
	v.imagesAndAccounts(app, path)
	v.restartPolicy(spec, path)
	v.gang(spec, path)
	v.volumes(spec.Volumes, path.Child("volumes"))
	v.sparkRole(spec, &spec.Driver.SparkPodSpec, spark.RoleDriver, path.Child(sparksubmit.DriverField(app)), path)
	v.sparkRole(spec, &spec.Executor.SparkPodSpec, spark.RoleExecutor, path.Child(spark.RoleExecutor), path)
	v.sparkUI(spec.SparkUIOptions, path.Child("sparkUIOptions"))
	v.driverIngresses(app, path.Child("driverIngressOptions"))
	v.monitoring(spec.Monitoring, path.Child("monitoring"))
	if dynamic := spec.DynamicAllocation; dynamic != nil && !dynamic.Enabled && *dynamic != (spark.DynamicAllocation{}) {
		v.Warn(path.Child("dynamicAllocation"), "has no effect until enabled is true")
	}
}

// fieldOnlyKeys are the properties that the Spark operator refuses in sparkConf, so that a policy
// on the fields cannot be bypassed, each with the field to use.
var fieldOnlyKeys = map[string]string{
	"spark.master":                                          "",
	"spark.kubernetes.driver.master":                        "driver.kubernetesMaster",
	"spark.kubernetes.authenticate.oauthToken":              "driver.serviceAccount",
	"spark.kubernetes.authenticate.oauthTokenFile":          "driver.serviceAccount",
	"spark.kubernetes.authenticate.driver.oauthToken":       "driver.serviceAccount",
	"spark.kubernetes.authenticate.driver.oauthTokenFile":   "driver.serviceAccount",
	"spark.kubernetes.authenticate.executor.oauthToken":     "executor.serviceAccount",
	"spark.kubernetes.authenticate.executor.oauthTokenFile": "executor.serviceAccount",
}

func (v *validator) sparkConf(app *spark.SparkApplication, path *field.Path) {
	conf := app.Spec.SparkConf
	for _, key := range slices.Sorted(maps.Keys(conf)) {
		at := path.Child("sparkConf").Key(key)
		switch instead, refused := fieldOnlyKeys[key]; {
		case refused && (instead == "" || sparksubmit.IsServer(app)):
			v.Deny(field.Forbidden(at, "remove it: Spark runs in this cluster, with its pod's ServiceAccount"))
		case refused:
			v.Deny(field.Forbidden(at, "remove it, and set "+path.Child(instead).String()))
		case key == "spark.submit.deployMode" && !sparksubmit.IsServer(app) && conf[key] != string(spark.ClusterMode):
			v.Warn(at, "has no effect: the driver runs in cluster mode")
		case strings.HasPrefix(key, "spark.dynamicallocation."):
			v.Warn(at, "Spark ignores it: write dynamicAllocation with a capital A")
		case key != "spark.kubernetes.namespace" || conf[key] == app.Namespace:
		case app.Namespace == "":
			v.Warn(at, "is admitted only in the namespace %.64q: remove it", conf[key])
		default:
			v.Deny(field.Invalid(at, conf[key], "must be the application's own namespace, "+app.Namespace+": remove it"))
		}
	}
}

// imagesAndAccounts warns of a property that differs from its field. The field wins, since policies read it, and defaulting fills an empty one.
func (v *validator) imagesAndAccounts(app *spark.SparkApplication, path *field.Path) {
	app = app.DeepCopy()
	spark.SetSparkApplicationDefaults(app)
	spec, driver, executor := &app.Spec, &app.Spec.Driver, &app.Spec.Executor
	check := func(key, name string, values ...*string) {
		var value string
		for _, candidate := range values {
			value = cmp.Or(value, ptr.Deref(candidate, ""))
		}
		key = "spark.kubernetes." + key
		if property := spec.SparkConf[key]; property != "" && property != value {
			v.Warn(path.Child("sparkConf").Key(key), "has no effect, because a field overrides it: remove it, and set %s", path.Child(name))
		}
	}
	check("container.image", "image", spec.Image)
	check("driver.container.image", "driver.image", driver.Image, spec.Image)
	check("executor.container.image", "executor.image", executor.Image, spec.Image)
	check("authenticate.driver.serviceAccountName", "driver.serviceAccount", driver.ServiceAccount, spec.ServiceAccount)
	check("authenticate.executor.serviceAccountName", "executor.serviceAccount", executor.ServiceAccount)
}

func (v *validator) restartPolicy(spec *spark.SparkApplicationSpec, specPath *field.Path) {
	policy, path := spec.RestartPolicy, specPath.Child("restartPolicy")
	oneOf(v, policy.Type, path.Child("type"), spark.Never, spark.OnFailure, spark.Always)
	atLeast(v, policy.OnFailureRetries, 0, path.Child("onFailureRetries"))
	atLeast(v, policy.OnSubmissionFailureRetries, 0, path.Child("onSubmissionFailureRetries"))
	atLeast(v, policy.OnFailureRetryInterval, 1, path.Child("onFailureRetryInterval"))
	atLeast(v, policy.OnSubmissionFailureRetryInterval, 1, path.Child("onSubmissionFailureRetryInterval"))
	retries := ptr.Deref(policy.OnFailureRetries, 0) > 0 || ptr.Deref(policy.OnSubmissionFailureRetries, 0) > 0
	switch kind := cmp.Or(policy.Type, spark.Never); {
	case kind == spark.OnFailure && !retries:
		v.Warn(path, "OnFailure retries nothing until onFailureRetries or onSubmissionFailureRetries is set")
	case kind != spark.OnFailure && retries:
		v.Warn(path, "the numbers of retries count only under the type OnFailure, not %.32s", kind)
	}
	if spec.FailureRetries != nil {
		v.Warn(specPath.Child("failureRetries"), "has no effect: set %s", path.Child("onFailureRetries"))
	}
	if spec.RetryInterval != nil {
		v.Warn(specPath.Child("retryInterval"), "has no effect: set %s", path.Child("onFailureRetryInterval"))
	}
}

var batchSchedulers = []string{"volcano", "yunikorn", "kube-scheduler", "scheduler-plugins-scheduler", corev1.DefaultSchedulerName}

func (v *validator) gang(spec *spark.SparkApplicationSpec, path *field.Path) {
	scheduler := ptr.Deref(spec.BatchScheduler, "")
	if scheduler != "" && !slices.Contains(batchSchedulers, scheduler) {
		v.Warn(path.Child("batchScheduler"), "the pods wait for a scheduler named %.64q, which is none of %s. %s",
			scheduler, strings.Join(batchSchedulers, ", "), shape.DidYouMean(scheduler, batchSchedulers))
	}
	options, path := spec.BatchSchedulerOptions, path.Child("batchSchedulerOptions")
	if options == nil {
		return
	}
	v.optionalName(options.PriorityClassName, path.Child("priorityClassName"))
	v.resourceList(options.Resources, path.Child("resources"))
	switch {
	case scheduler == "":
		v.Warn(path, "has no effect without batchScheduler, unless the cluster has a default one")
	case scheduler == "yunikorn" && options.Queue != nil:
		v.DenyInvalid(path.Child("queue"), *options.Queue, validation.IsValidLabelValue(*options.Queue))
	}
}
