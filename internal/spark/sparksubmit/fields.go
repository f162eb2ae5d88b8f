package sparksubmit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	defaultsFile     = "spark-defaults.conf"
	kueueLabelPrefix = "kueue.x-k8s.io/"
)

// gatherConf merges the properties, from the lowest precedence to the highest. The order is the Spark operator's.
func (b *builder) gatherConf() {
	c, spec, path := b.conf, b.spec, b.path
	b.gatherDefaults()

	c.set("spark.app.name", b.app.Name, field.NewPath("metadata", "name"))
	setField(c, k8s+"container.image.pullPolicy", spec.ImagePullPolicy, path.Child("imagePullPolicy"))
	setList(c, k8s+"container.image.pullSecrets", spec.ImagePullSecrets, path.Child("imagePullSecrets"))
	setField(c, k8s+"pyspark.pythonVersion", spec.PythonVersion, path.Child("pythonVersion"))
	setField(c, keyOverheadFactor, spec.MemoryOverheadFactor, path.Child("memoryOverheadFactor"))

	for _, key := range slices.Sorted(maps.Keys(spec.SparkConf)) {
		if strings.HasPrefix(key, "spark.") {
			c.set(key, spec.SparkConf[key], c.path.Key(key))
		} else {
			b.Warn(c.path.Key(key), `Spark ignores a property that does not start with "spark."; Hadoop's belong in hadoopConf`)
		}
	}

	if ptr.Deref(spec.Image, "") != "" {
		// Spark would prefer these, and only a role's own field may override this one.
		delete(c.settings, k8s+"driver.container.image")
		delete(c.settings, k8s+"executor.container.image")
	}
	setField(c, k8s+"container.image", spec.Image, path.Child("image"))
	setField(c, k8s+"authenticate.driver.serviceAccountName", spec.ServiceAccount, path.Child("serviceAccount"))
	setMap(c, "spark.hadoop.", spec.HadoopConf, path.Child("hadoopConf"))
	setMap(c, k8s+"node.selector.", spec.NodeSelector, path.Child("nodeSelector"))
	b.gatherDeps()
	b.gatherDynamicAllocation()

	driver, executor := b.driverRole(), b.executorRole()
	b.gatherRole(driver)
	setField(c, keyDriverPodName, spec.Driver.PodName, driver.path.Child("podName"))
	setField(c, k8s+"driver.master", spec.Driver.KubernetesMaster, driver.path.Child("kubernetesMaster"))
	setMap(c, k8s+"driver.service.label.", spec.Driver.ServiceLabels, driver.path.Child("serviceLabels"))
	setMap(c, k8s+"driver.service.annotation.", spec.Driver.ServiceAnnotations, driver.path.Child("serviceAnnotations"))
	b.gatherRole(executor)
	// When Kueue evicts an application that lacks the field, it writes 0.
	if !Queued(b.app) || ptr.Deref(spec.Executor.Instances, 0) != 0 {
		setField(c, keyInstances, spec.Executor.Instances, executor.path.Child("instances"))
	}
	setField(c, k8s+"executor.deleteOnTermination", spec.Executor.DeleteOnTermination, executor.path.Child("deleteOnTermination"))
}

// gatherDefaults reads sparkConfigMap's spark-defaults.conf. Such a file is often shared with other
// ways of submitting, so what cannot apply here is skipped and does not fail the application.
func (b *builder) gatherDefaults() {
	if b.input.SparkConfigMap == nil {
		return
	}
	path := b.path.Child("sparkConfigMap")
	defaults, err := ParseProperties(b.input.SparkConfigMap.Data[defaultsFile])
	if err != nil {
		b.Deny(field.Invalid(path, b.input.SparkConfigMap.Name, defaultsFile+", "+err.Error()))
	}
	for _, key := range slices.Sorted(maps.Keys(defaults)) {
		value := strings.TrimSpace(defaults[key])
		switch {
		case needsSubmitter(key, value) != "" || slices.Contains(addressKeys, key) || key == keyDriverPodName:
			b.Warn(path.Key(key), "is skipped: it cannot be a default")
		case key == b.driverRole().accountKey() || key == b.executorRole().accountKey():
			b.Warn(path.Key(key), "is skipped, as no policy on the application would see it: set the role's serviceAccount")
		case strings.HasPrefix(key, "spark."):
			b.conf.set(key, value, path.Key(key))
		}
	}
}

func (b *builder) gatherDeps() {
	c, deps, path := b.conf, b.spec.Deps, b.path.Child("deps")
	setList(c, "spark.jars", deps.Jars, path.Child("jars"))
	setList(c, "spark.files", deps.Files, path.Child("files"))
	setList(c, "spark.submit.pyFiles", deps.PyFiles, path.Child("pyFiles"))
	setList(c, "spark.archives", deps.Archives, path.Child("archives"))
	setList(c, "spark.jars.packages", deps.Packages, path.Child("packages"))
	setList(c, "spark.jars.excludes", deps.ExcludePackages, path.Child("excludePackages"))
	setList(c, "spark.jars.repositories", deps.Repositories, path.Child("repositories"))
}

func (b *builder) gatherDynamicAllocation() {
	c, dynamic, path := b.conf, b.spec.DynamicAllocation, b.path.Child("dynamicAllocation")
	if dynamic == nil || !dynamic.Enabled {
		return
	}
	c.set(keyDynamic+"enabled", "true", path.Child("enabled"))
	setField(c, keyDynamic+"initialExecutors", dynamic.InitialExecutors, path.Child("initialExecutors"))
	setField(c, keyDynamic+"minExecutors", dynamic.MinExecutors, path.Child("minExecutors"))
	setField(c, keyDynamic+"maxExecutors", dynamic.MaxExecutors, path.Child("maxExecutors"))
	setField(c, keyDynamic+"shuffleTracking.enabled", dynamic.ShuffleTrackingEnabled, path.Child("shuffleTrackingEnabled"))
	setField(c, keyDynamic+"shuffleTracking.timeout", dynamic.ShuffleTrackingTimeout, path.Child("shuffleTrackingTimeout"))
}

func (b *builder) gatherRole(r role) {
	c, fields, path := b.conf, r.fields, r.path
	setField(c, r.key("cores"), fields.Cores, path.Child("cores"))
	setField(c, r.key("memory"), fields.Memory, path.Child("memory"))
	setField(c, r.key("memoryOverhead"), fields.MemoryOverhead, path.Child("memoryOverhead"))
	setField(c, r.key("extraJavaOptions"), fields.JavaOptions, path.Child("javaOptions"))
	setField(c, r.k8sKey("request.cores"), fields.CoreRequest, path.Child("coreRequest"))
	setField(c, r.k8sKey("limit.cores"), fields.CoreLimit, path.Child("coreLimit"))
	setField(c, r.k8sKey("container.image"), fields.Image, path.Child("image"))
	setField(c, r.accountKey(), fields.ServiceAccount, path.Child("serviceAccount"))
	setField(c, r.k8sKey("scheduler.name"), fields.SchedulerName, path.Child("schedulerName"))
	setField(c, r.k8sKey("scheduler.name"), b.spec.BatchScheduler, b.path.Child("batchScheduler"))
	setMap(c, r.k8sKey("node.selector."), fields.NodeSelector, path.Child("nodeSelector"))
	setMap(c, r.k8sKey("annotation."), fields.Annotations, path.Child("annotations"))
	setMap(c, r.envPrefix, fields.EnvVars, path.Child("envVars"))

	// With Kueue's labels, the pods would be queued again, one by one.
	inherited := maps.Clone(b.app.Labels)
	maps.DeleteFunc(inherited, func(key, _ string) bool { return strings.HasPrefix(key, kueueLabelPrefix) })
	setMap(c, r.k8sKey("label."), inherited, field.NewPath("metadata", "labels"))
	setMap(c, r.k8sKey("label."), fields.Labels, path.Child("labels"))
	for key, value := range submissionLabels(b.app, b.input.SubmissionID) {
		c.set(r.k8sKey("label.")+key, value, field.NewPath("metadata", "name"))
	}

	for name, ref := range fields.EnvSecretKeyRefs {
		c.set(r.k8sKey("secretKeyRef.")+name, ref.Name+":"+ref.Key, path.Child("envSecretKeyRefs").Key(name))
	}
	b.gatherSecrets(r)
	b.dropRepeatedVolumes(r)
	b.gatherScratchClaims(r)
	// Spark would replace a CPU size in the executors' template.
	if request, set := fields.CustomResources.Requests["cpu"]; set {
		c.set(r.k8sKey("request.cores"), request.String(), path.Child("customResources", "requests").Key("cpu"))
	}
	if limit, set := fields.CustomResources.Limits["cpu"]; set {
		c.set(r.k8sKey("limit.cores"), limit.String(), path.Child("customResources", "limits").Key("cpu"))
	}
}

// gatherSecrets leaves the mounts to customize, which can also mount a Secret twice, or one with a dotted name.
func (b *builder) gatherSecrets(r role) {
	for i, secret := range r.fields.Secrets {
		origin := r.path.Child("secrets").Index(i)
		delete(b.conf.settings, r.k8sKey("secrets.")+secret.Name)
		switch secret.Type {
		case v1beta2.GCPServiceAccountSecret:
			b.conf.set(r.envPrefix+"GOOGLE_APPLICATION_CREDENTIALS", strings.TrimRight(secret.Path, "/")+"/key.json", origin)
		case v1beta2.HadoopDelegationTokenSecret:
			b.conf.set(r.envPrefix+hadoopTokenEnv, strings.TrimRight(secret.Path, "/")+"/hadoop.token", origin)
		}
	}
}

// setField treats an empty string as unset, which is how templating tools and Flyte send one.
func setField[T string | bool | int32 | int64](c *conf, key string, value *T, origin *field.Path) {
	if value == nil {
		return
	}
	if text := fmt.Sprint(*value); text != "" {
		c.set(key, text, origin)
	}
}

func setList(c *conf, key string, values []string, origin *field.Path) {
	setField(c, key, ptr.To(strings.Join(values, ",")), origin)
}

func setMap(c *conf, prefix string, values map[string]string, origin *field.Path) {
	for name, value := range values {
		c.set(prefix+name, value, origin.Key(name))
	}
}
