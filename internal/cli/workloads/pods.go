package workloads

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/spark/sparksubmit"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

var (
	podKind        = schema.GroupKind{Kind: "Pod"}
	accountKind    = schema.GroupKind{Kind: "ServiceAccount"}
	daemonSetKind  = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}
	replicaSetKind = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	scheduleKind   = spark.GroupVersion.WithKind(spark.ScheduledSparkApplicationKind).GroupKind()
	connectKind    = v1alpha1.GroupVersion.WithKind(v1alpha1.SparkConnectKind).GroupKind()
	experimentKind = katib.GroupVersion.WithKind("Experiment").GroupKind()
	trialKind      = katib.GroupVersion.WithKind("Trial").GroupKind()
)

// podsOf returns the pods that an object runs at once, or none if it is not a workload.
func (c *collector) podsOf(ctx context.Context, object *unstructured.Unstructured) ([]PodSet, error) {
	kind := object.GroupVersionKind().GroupKind()
	if path, isBuiltIn := manifest.PodPath(kind); isBuiltIn {
		template, _, err := unstructured.NestedFieldNoCopy(object.Object, path...)
		if err != nil {
			return nil, err
		}
		set, err := podSetOf(object, template, path)
		return []PodSet{set}, err
	}
	switch kind {
	case trialspec.SparkKind:
		return c.sparkPods(ctx, object, "spec")
	case scheduleKind:
		return c.sparkPods(ctx, object, "spec", "template")
	case connectKind:
		var connect v1alpha1.SparkConnect
		if err := convert(object.Object, &connect); err != nil {
			return nil, err
		}
		return c.applicationPods(ctx, object.GetKind(), sparksubmit.ServerApplication(&connect))
	case experimentKind:
		return c.experimentPods(ctx, object)
	}

	var sets []PodSet
	for _, template := range trialspec.PodTemplates(object, nil) {
		// Inside a list this finds no count, and so gives one pod.
		path := strings.Split(template.Path.String(), ".")
		set, err := podSetOf(object, template.Object, path)
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// podSetOf reads the pod template that is at path, and the count beside it.
func podSetOf(object *unstructured.Unstructured, template any, path []string) (PodSet, error) {
	var pod corev1.Pod
	if err := convert(template, &pod); err != nil {
		return PodSet{}, err
	}
	count, err := podCount(object, path)
	if err != nil {
		return PodSet{}, err
	}
	return newPodSet(&pod, count)
}

func podCount(object *unstructured.Unstructured, templatePath []string) (int64, error) {
	if len(templatePath) == 0 {
		return 1, nil
	}
	if object.GroupVersionKind().GroupKind() == daemonSetKind {
		// The count is 0 until the DaemonSet's controller has seen it, and in a manifest.
		nodes, _, _ := unstructured.NestedInt64(object.Object, "status", "desiredNumberScheduled")
		if seen, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration"); seen == 0 {
			nodes = max(nodes, 1)
		}
		return nodes, nil
	}

	var counts struct {
		Replicas    *int64 `json:"replicas"`
		Parallelism *int64 `json:"parallelism"`
		Completions *int64 `json:"completions"`
	}
	parent, _, _ := unstructured.NestedFieldNoCopy(object.Object, templatePath[:len(templatePath)-1]...)
	if err := convert(parent, &counts); err != nil {
		return 0, err
	}
	count := ptr.Deref(cmp.Or(counts.Replicas, counts.Parallelism), 1)
	return min(count, ptr.Deref(counts.Completions, count)), nil
}

// sparkPods returns the driver and the first executors of the application whose spec is at path.
func (c *collector) sparkPods(ctx context.Context, object *unstructured.Unstructured, path ...string) ([]PodSet, error) {
	app := &spark.SparkApplication{}
	app.Namespace, app.Name = object.GetNamespace(), object.GetName()
	spec, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	if err := convert(spec, &app.Spec); err != nil {
		return nil, err
	}
	return c.applicationPods(ctx, object.GetKind(), app)
}

func (c *collector) applicationPods(ctx context.Context, kind string, app *spark.SparkApplication) ([]PodSet, error) {
	var base *spark.SparkApplicationSpec
	if sparksubmit.RunsHere(&app.Spec) {
		base = c.defaultsOf(ctx, app.Namespace)
	}
	var input sparksubmit.Input
	if name := sparksubmit.SparkConfigMapName(app, base); name != "" {
		// Most hold only logging settings, so the spec alone is a better answer than none.
		var err error
		if input.SparkConfigMap, err = c.configMap(ctx, app.Namespace, name); err != nil {
			c.warn("%s %s is sized without its sparkConfigMap: %v", kind, app.Name, err)
		}
	}
	submission := sparksubmit.Preview(sparksubmit.Merge(app, base, input.SparkConfigMap), input)
	driver, driverErr := newPodSet(submission.Driver, 1)
	executors, executorErr := newPodSet(submission.Executor, int64(submission.InitialExecutors))
	return []PodSet{driver, executors}, cmp.Or(driverErr, executorErr)
}

// isFinished reports whether an object will run no more pods.
func isFinished(object *unstructured.Unstructured) bool {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(object.Object, path...)
		return value
	}
	switch object.GroupVersionKind().GroupKind() {
	case podKind:
		return kube.Ended(corev1.PodPhase(text("status", "phase")))
	case replicaSetKind:
		replicas, found, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
		return found && replicas == 0 && len(object.GetOwnerReferences()) > 0
	case trialspec.SparkKind:
		state := spark.ApplicationStateType(text("status", "applicationState", "state"))
		return state == spark.CompletedState || state == spark.FailedState
	case trialspec.JobKind, experimentKind:
		var status struct {
			Conditions []metav1.Condition `json:"conditions"`
		}
		return convert(object.Object["status"], &status) == nil && slices.ContainsFunc([]string{"Complete", "Succeeded", "Failed"},
			func(end string) bool { return meta.IsStatusConditionTrue(status.Conditions, end) })
	}
	return false
}

// convert goes through JSON, because that decoder applies size limits and its errors name the field.
func convert(from, into any) error {
	text, err := json.Marshal(from)
	if err == nil {
		err = fielderrors.Join(decode.JSON(text, into, nil))
	}
	if err != nil {
		return fmt.Errorf("it cannot be read (try usher check): %w", err)
	}
	return nil
}
