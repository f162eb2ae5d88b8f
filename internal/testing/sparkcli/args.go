package sparkcli

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const k8s = "spark.kubernetes."

// line is the arguments of spark-submit, and the files that they name. If a property is set twice, the later value applies.
type line struct {
	args  []string
	files map[string][]byte
}

// commandLine translates the fields that the Spark operator hands to spark-submit; it leaves the others to its pod webhook.
// It shares no code with Usher's own translation, because its purpose is to check that translation.
func commandLine(app *v1beta2.SparkApplication) *line {
	app = app.DeepCopy()
	v1beta2.SetSparkApplicationDefaults(app)
	spec := &app.Spec
	l := &line{args: []string{"--deploy-mode", "cluster", "--name", app.Name}, files: map[string][]byte{}}
	l.flag("--class", spec.MainClass)
	l.flag("--proxy-user", spec.ProxyUser)
	l.flag("--jars", joined(spec.Deps.Jars))
	l.flag("--files", joined(spec.Deps.Files))
	l.flag("--py-files", joined(spec.Deps.PyFiles))
	l.flag("--archives", joined(spec.Deps.Archives))
	l.conf(k8s+"namespace", app.Namespace)
	l.conf(k8s+"submission.waitAppCompletion", "false")
	optional(l, k8s+"container.image", spec.Image)
	optional(l, k8s+"container.image.pullPolicy", spec.ImagePullPolicy)
	optional(l, k8s+"container.image.pullSecrets", joined(spec.ImagePullSecrets))
	optional(l, k8s+"pyspark.pythonVersion", spec.PythonVersion)
	optional(l, k8s+"memoryOverheadFactor", spec.MemoryOverheadFactor)
	l.each("", spec.SparkConf)
	l.each("spark.hadoop.", spec.HadoopConf)
	l.each(k8s+"node.selector.", spec.NodeSelector)

	l.conf(k8s+"driver.pod.name", app.Name+"-driver")
	optional(l, k8s+"driver.pod.name", spec.Driver.PodName)
	optional(l, k8s+"driver.master", spec.Driver.KubernetesMaster)
	l.each(k8s+"driver.service.label.", spec.Driver.ServiceLabels)
	l.each(k8s+"driver.service.annotation.", spec.Driver.ServiceAnnotations)
	optional(l, "spark.executor.instances", spec.Executor.Instances)
	optional(l, k8s+"executor.deleteOnTermination", spec.Executor.DeleteOnTermination)
	l.dynamicAllocation(spec.DynamicAllocation)
	l.role(app, v1beta2.RoleDriver, k8s+"driverEnv.", &spec.Driver.SparkPodSpec)
	l.role(app, v1beta2.RoleExecutor, "spark.executorEnv.", &spec.Executor.SparkPodSpec)
	l.args = slices.Concat(l.args, []string{ptr.Deref(spec.MainApplicationFile, "spark-internal")}, spec.Arguments)
	return l
}

func (l *line) role(app *v1beta2.SparkApplication, role, envPrefix string, pod *v1beta2.SparkPodSpec) {
	own, ofPod := "spark."+role+".", k8s+role+"."
	optional(l, own+"cores", pod.Cores)
	optional(l, own+"memory", pod.Memory)
	optional(l, own+"memoryOverhead", pod.MemoryOverhead)
	optional(l, own+"extraJavaOptions", pod.JavaOptions)
	optional(l, ofPod+"request.cores", pod.CoreRequest)
	optional(l, ofPod+"limit.cores", pod.CoreLimit)
	optional(l, ofPod+"container.image", pod.Image)
	optional(l, k8s+"authenticate."+role+".serviceAccountName", pod.ServiceAccount)
	l.each(ofPod+"label.", map[string]string{
		v1beta2.LabelAppName: app.Name, v1beta2.LabelLaunchedByOperator: "true", v1beta2.LabelSubmissionID: app.Status.SubmissionID,
	})
	l.each(ofPod+"label.", app.Labels)
	l.each(ofPod+"label.", pod.Labels)
	l.each(ofPod+"annotation.", pod.Annotations)
	l.each(envPrefix, pod.EnvVars)
	for name, ref := range pod.EnvSecretKeyRefs {
		l.conf(ofPod+"secretKeyRef."+name, ref.Name+":"+ref.Key)
	}
	for _, secret := range pod.Secrets {
		l.conf(ofPod+"secrets."+secret.Name, secret.Path)
		switch secret.Type {
		case v1beta2.GCPServiceAccountSecret:
			l.conf(envPrefix+"GOOGLE_APPLICATION_CREDENTIALS", secret.Path+"/key.json")
		case v1beta2.HadoopDelegationTokenSecret:
			l.conf(envPrefix+"HADOOP_TOKEN_FILE_LOCATION", secret.Path+"/hadoop.token")
		}
	}
	// A role without a template gets one that only names its container.
	template := map[string]any{"spec": map[string]any{"containers": []any{map[string]any{"name": "spark-kubernetes-" + role}}}}
	if pod.Template != nil {
		utilruntime.Must(json.Unmarshal(pod.Template.Raw, &template))
	}
	template["apiVersion"], template["kind"] = "v1", "Pod"
	l.files[role+".yaml"] = builders.Must(json.Marshal(template))
	l.conf(ofPod+"podTemplateFile", role+".yaml")
	l.conf(ofPod+"podTemplateContainerName", "spark-kubernetes-"+role)
}

func (l *line) dynamicAllocation(dynamic *v1beta2.DynamicAllocation) {
	if dynamic == nil || !dynamic.Enabled {
		return
	}
	const prefix = "spark.dynamicAllocation."
	l.conf(prefix+"enabled", "true")
	optional(l, prefix+"initialExecutors", dynamic.InitialExecutors)
	optional(l, prefix+"minExecutors", dynamic.MinExecutors)
	optional(l, prefix+"maxExecutors", dynamic.MaxExecutors)
	optional(l, prefix+"shuffleTracking.enabled", dynamic.ShuffleTrackingEnabled)
	optional(l, prefix+"shuffleTracking.timeout", dynamic.ShuffleTrackingTimeout)
}

func (l *line) flag(name string, value *string) {
	if value != nil {
		l.args = append(l.args, name, *value)
	}
}

func (l *line) conf(key, value string) { l.args = append(l.args, "--conf", key+"="+value) }

func (l *line) each(prefix string, values map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		l.conf(prefix+key, values[key])
	}
}

func optional[T any](l *line, key string, value *T) {
	if value != nil {
		l.conf(key, fmt.Sprint(*value))
	}
}

func joined(items []string) *string {
	if len(items) == 0 {
		return nil
	}
	return new(strings.Join(items, ","))
}
