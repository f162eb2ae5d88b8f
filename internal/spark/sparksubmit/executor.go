package sparksubmit

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// buildExecutor returns the template from which the driver makes executors. It first builds a pod
// as Spark will, which shows their size, any conflicts, and which parts of the template Spark would override.
func (b *builder) buildExecutor() string {
	r, c := b.executorRole(), b.conf
	base := b.readTemplate(r)

	preview := b.newPod(r, base)
	preview.mountScratch()
	preview.applyConf()
	preview.applyExecutorConf()
	bySpark, taken := preview.spark().DeepCopy(), maps.Clone(preview.taken)
	preview.finish()
	preview.checkSizes()
	preview.normalizeHeap()
	b.out.Executor = preview.Pod

	template := b.newPod(r, base)
	template.mountScratch()
	// Other containers may mount the volumes that Spark adds later.
	template.taken = taken
	template.finish()
	template.annotateOverrides(b.overridesFor(bySpark, preview.spark()))

	c.put(r.k8sKey("podTemplateContainerName"), template.spark().Name)
	// From 4.1, Spark overwrites the template's grace period with this property.
	if key, seconds := r.k8sKey("terminationGracePeriodSeconds"), template.Spec.TerminationGracePeriodSeconds; seconds != nil &&
		!b.version.before(spark40) && (r.fields.TerminationGracePeriodSeconds != nil || !c.has(key)) {
		c.put(key, fmt.Sprintf("%ds", *seconds))
	}
	template.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	return b.encode(template.Pod, r.path)
}

// encode writes JSON, which is also YAML.
func (b *builder) encode(value any, origin *field.Path) string {
	text, err := json.Marshal(value)
	if err != nil {
		b.Deny(field.InternalError(origin, err))
	}
	return string(text)
}

// applyExecutorConf previews those of Spark's steps for executors that can conflict with a user's field.
func (p *pod) applyExecutorConf() {
	c := p.b.conf
	if port := c.port(keyBlockManagerPort, defaultBlockManagerPort, 0); port != 0 {
		p.addPort(corev1.ContainerPort{Name: blockManagerPortName, ContainerPort: port}, nil)
	}
	if p.b.copiesConfDir() {
		p.attach(configMapVolume("spark-exec-conf-map"), corev1.VolumeMount{Name: "spark-conf-volume-exec", MountPath: confDir}, nil)
	}
}

// copiesConfDir reports whether the driver hands the files of its SPARK_CONF_DIR to the executors.
func (b *builder) copiesConfDir() bool {
	return !b.conf.boolean(k8s+"executor.disableConfigMap", false)
}

// overridesFor returns the parts of wanted that no template can set, because Spark overwrites them.
func (b *builder) overridesFor(bySpark, wanted *corev1.Container) (o overrides) {
	if memory := wanted.Resources.Requests.Memory(); !equality.Semantic.DeepEqual(memory, bySpark.Resources.Requests.Memory()) {
		o.MemoryRequest = memory
	}
	if memory := wanted.Resources.Limits.Memory(); !equality.Semantic.DeepEqual(memory, bySpark.Resources.Limits.Memory()) {
		o.MemoryLimit = memory
	}
	fields := &b.spec.Executor
	if b.conf.boolean("spark.decommission.enabled", false) {
		o.Lifecycle = fields.Lifecycle
	}
	if ptr.Deref(b.spec.SparkConfigMap, "") != "" && !b.copiesConfDir() {
		o.Env = []corev1.EnvVar{{Name: confDirEnv, Value: userSparkConfDir}}
	}
	// Spark puts its variables after the template's, which can then neither replace them nor build on them.
	late := sets.New(sparkExecutorEnv...)
	for _, variable := range slices.Concat(b.conf.under(b.executorRole().envPrefix), b.conf.under(k8s+"executor.secretKeyRef.")) {
		late.Insert(variable.name)
	}
	for i, variable := range fields.Env {
		if late.HasAny(referenced(variable).Insert(variable.Name).UnsortedList()...) || strings.HasPrefix(variable.Name, "SPARK_JAVA_OPT_") {
			o.Env = append(o.Env, fields.Env[i:]...)
			break
		}
	}
	return o
}

var sparkExecutorEnv = []string{
	"SPARK_USER", "SPARK_DRIVER_URL", "SPARK_EXECUTOR_CORES", "SPARK_EXECUTOR_MEMORY", "SPARK_APPLICATION_ID", confDirEnv,
	"SPARK_EXECUTOR_ID", "SPARK_RESOURCE_PROFILE_ID", "SPARK_EXECUTOR_POD_IP", "SPARK_EXECUTOR_POD_NAME", "SPARK_LOCAL_DIRS",
}
