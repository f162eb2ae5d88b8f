package check

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/spark/defaults"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// sparkSpecPaths lead to an application's spec.
var sparkSpecPaths = map[schema.GroupVersionKind][]string{
	v1beta2.GroupVersion.WithKind(v1beta2.SparkApplicationKind):          {"spec"},
	v1beta2.GroupVersion.WithKind(v1beta2.ScheduledSparkApplicationKind): {"spec", "template"},
}

// placeSpark places the driver and the executors that the spec at path would get.
func (c *Checker) placeSpark(ctx context.Context, object *manifest.Object, path []string) (warnings []string, err error) {
	app := &v1beta2.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName(), Labels: object.GetLabels()}}
	spec, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	text, err := json.Marshal(spec)
	if err != nil || len(decode.JSON(text, &app.Spec, nil)) > 0 {
		return nil, err
	}
	return c.placeRoles(ctx, object, path, app)
}

// placeConnect places the server and the executors of a SparkConnect.
func (c *Checker) placeConnect(ctx context.Context, object *manifest.Object) (warnings []string, err error) {
	var connect v1alpha1.SparkConnect
	text, err := json.Marshal(object.Object)
	if err != nil || len(decode.JSON(text, &connect, nil)) > 0 {
		return nil, err
	}
	return c.placeRoles(ctx, object, []string{"spec"}, sparksubmit.ServerApplication(&connect))
}

func (c *Checker) placeRoles(ctx context.Context, object *manifest.Object, path []string, app *v1beta2.SparkApplication) (warnings []string, err error) {
	var base *v1beta2.SparkApplicationSpec
	if sparksubmit.RunsHere(&app.Spec) {
		// Admission has named invalid defaults.
		if base, err = c.SparkDefaults.For(ctx, app.Namespace); err != nil && !errors.As(err, new(defaults.InvalidError)) {
			return nil, err
		}
	}
	var input sparksubmit.Input
	// Most hold only logging settings, so the spec alone is a better answer than none.
	input.SparkConfigMap, _ = c.configMaps.Get(ctx, app.Namespace, sparksubmit.SparkConfigMapName(app, base))
	own, merged := sparksubmit.Preview(app, input), sparksubmit.Preview(sparksubmit.Merge(app, base, input.SparkConfigMap), input)
	for _, role := range []sparkRole{
		{sparksubmit.DriverField(app), &app.Spec.Driver.SparkPodSpec, own.Driver, merged.Driver},
		{v1beta2.RoleExecutor, &app.Spec.Executor.SparkPodSpec, own.Executor, merged.Executor},
	} {
		said, err := c.placeRole(ctx, object, append(slices.Clone(path), role.name), role, sparksubmit.IsServer(app))
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, said...)
	}
	return warnings, nil
}

type sparkRole struct {
	name   string
	fields *v1beta2.SparkPodSpec
	// own is its pod without the defaults, and pod is with them.
	own, pod *corev1.Pod
}

// dependsOnDefaults is true if writing the placement into the application would keep a later change of the defaults from it.
func (r sparkRole) dependsOnDefaults() bool {
	inputs := func(pod *corev1.Pod) []any {
		all := []any{pod.Spec.Affinity, pod.Spec.NodeSelector}
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			all = append(all, container.Image)
		}
		return all
	}
	return !equality.Semantic.DeepEqual(inputs(r.own), inputs(r.pod))
}

// placeRole writes a pod's placement into the role's fields at path, or into its template if it has no such fields.
func (c *Checker) placeRole(ctx context.Context, object *manifest.Object, path []string, role sparkRole, inTemplate bool) (warnings []string, err error) {
	pod := role.pod.DeepCopy()
	pod.Namespace = object.GetNamespace()
	specPath, metaPath := slices.Concat(path, []string{"template", "spec"}), slices.Concat(path, []string{"template", "metadata"})
	if pod.Spec.Tolerations = role.own.Spec.Tolerations; !inTemplate {
		// The role's affinity replaces that of its template, but its tolerations are added to the template's.
		specPath, metaPath, pod.Spec.Tolerations = path, path, role.fields.Tolerations
	}
	pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	sent, err := json.Marshal(pod)
	if err != nil {
		return nil, err
	}
	placed, said, err := c.place(ctx, sent)
	for _, warning := range said {
		warnings = append(warnings, strings.Join(path, ".")+": "+warning)
	}
	record, decided, _ := unstructured.NestedString(placed, "metadata", "annotations", archfilter.Annotation)
	if err != nil || !decided || role.dependsOnDefaults() {
		return warnings, err
	}
	fields := objectAt(object.Object, specPath...)
	for _, name := range []string{"affinity", "tolerations"} {
		delete(fields, name)
		if value, found, _ := unstructured.NestedFieldNoCopy(placed, "spec", name); found {
			fields[name] = value
		}
	}
	objectAt(objectAt(object.Object, metaPath...), "annotations")[archfilter.Annotation] = record
	return warnings, nil
}

// objectAt returns the object at a path, and first makes each one on the way that is missing or null.
func objectAt(object map[string]any, path ...string) map[string]any {
	for _, name := range path {
		inner, _ := object[name].(map[string]any)
		if inner == nil {
			inner = map[string]any{}
			object[name] = inner
		}
		object = inner
	}
	return object
}

// checkDefaults warns of a namespace's defaults that are invalid, even if the input has none of its applications.
func (c *Checker) checkDefaults(ctx context.Context, object *manifest.Object) (warnings []string) {
	if object.GetKind() != "ConfigMap" || object.GetName() != defaults.ConfigMapName {
		return nil
	}
	if _, err := c.SparkDefaults.For(ctx, object.GetNamespace()); err != nil {
		return []string{"data: " + err.Error()}
	}
	return nil
}
