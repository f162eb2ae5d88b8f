package sparksubmit

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/dump"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Merge returns own with its gaps filled from base, which may be nil. It changes neither.
//
// Maps are merged by key, and lists by the identity of their items. Any other field is taken whole. A setting can be written in
// several ways, such as a field, a property or a line of sparkConfigMap, which may be nil. One that own has in any way is not taken.
func Merge(own *v1beta2.SparkApplication, base *v1beta2.SparkApplicationSpec, sparkConfigMap *corev1.ConfigMap) *v1beta2.SparkApplication {
	merged := own.DeepCopy()
	if base == nil {
		return merged
	}
	base = base.DeepCopy()
	if Queued(own) {
		keepTemplate(&merged.Spec.Driver.SparkPodSpec, base.Driver.Template)
		keepTemplate(&merged.Spec.Executor.SparkPodSpec, base.Executor.Template)
	}
	owned := origins(own, sparkConfigMap)
	yieldImages(owned, base)
	// The two kinds of selector cannot be combined.
	if len(own.Spec.NodeSelector) > 0 {
		base.Driver.NodeSelector, base.Executor.NodeSelector = nil, nil
	} else if len(own.Spec.Driver.NodeSelector)+len(own.Spec.Executor.NodeSelector) > 0 {
		base.Driver.NodeSelector = labels.Merge(base.NodeSelector, base.Driver.NodeSelector)
		base.Executor.NodeSelector, base.NodeSelector = labels.Merge(base.NodeSelector, base.Executor.NodeSelector), nil
	}
	// Removing a field can reveal a property of base that it hid.
	for range 2 {
		for key, offered := range origins(&v1beta2.SparkApplication{TypeMeta: own.TypeMeta, Spec: *base}, nil) {
			if path, found := owned[key]; found && path != offered {
				unset(reflect.ValueOf(base).Elem(), strings.TrimPrefix(strings.Replace(offered, "spec.server.", "spec.driver.", 1), "spec."))
			}
		}
	}
	fill(reflect.ValueOf(&merged.Spec).Elem(), reflect.ValueOf(base).Elem())
	return merged
}

// keepTemplate keeps the template that Kueue adds for its scheduling gates from hiding a default one.
func keepTemplate(role *v1beta2.SparkPodSpec, fallback *runtime.RawExtension) {
	if fallback == nil || role.Template == nil || TemplateWithoutGates(role.Template) != nil {
		return
	}
	// Both have been decoded before, when they were admitted.
	stub, _ := Template(role.Template, nil)
	template, _ := Template(fallback, nil)
	template.Spec.SchedulingGates = append(template.Spec.SchedulingGates, stub.Spec.SchedulingGates...)
	if text, err := json.Marshal(template); err == nil {
		role.Template = &runtime.RawExtension{Raw: text}
	}
}

// TemplateWithoutGates returns a pod template without its scheduling gates, or nil if it then only names Spark's container.
func TemplateWithoutGates(raw *runtime.RawExtension) *corev1.PodTemplateSpec {
	template, errs := Template(raw, nil)
	template.Spec.SchedulingGates = nil
	for _, containers := range [][]corev1.Container{nil, {{Name: v1beta2.DriverContainerName}}, {{Name: v1beta2.ExecutorContainerName}}} {
		if len(errs) == 0 && equality.Semantic.DeepEqual(template, &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: containers}}) {
			return nil
		}
	}
	return template
}

// SparkConfigMapName names the sparkConfigMap that Merge will leave in own, and that it needs, or is "".
func SparkConfigMapName(own *v1beta2.SparkApplication, base *v1beta2.SparkApplicationSpec) string {
	if name := ptr.Deref(own.Spec.SparkConfigMap, ""); name != "" || base == nil {
		return name
	}
	return ptr.Deref(base.SparkConfigMap, "")
}

// WithoutControls returns spec without the fields whose change is no reason to run again.
func WithoutControls(spec v1beta2.SparkApplicationSpec) v1beta2.SparkApplicationSpec {
	return WithControlsOf(spec, &v1beta2.SparkApplicationSpec{})
}

// WithControlsOf returns spec with those fields taken from other.
func WithControlsOf(spec v1beta2.SparkApplicationSpec, other *v1beta2.SparkApplicationSpec) v1beta2.SparkApplicationSpec {
	spec.Suspend, spec.TimeToLiveSeconds, spec.ActiveDeadlineSeconds = other.Suspend, other.TimeToLiveSeconds, other.ActiveDeadlineSeconds
	return spec
}

// origins returns the path of the field that decides each property, or that overrides it in the pod.
func origins(app *v1beta2.SparkApplication, sparkConfigMap *corev1.ConfigMap) map[string]string {
	b := builderOf(app, field.NewPath("spec"), Input{SparkConfigMap: sparkConfigMap})
	b.gatherConf()
	if key := keyDynamic + "enabled"; app.Spec.DynamicAllocation != nil && !b.conf.has(key) {
		b.conf.set(key, "false", b.path.Child("dynamicAllocation", "enabled"))
	}
	for _, r := range []role{b.driverRole(), b.executorRole()} {
		template, _ := Template(r.fields.Template, nil)
		p := b.newPod(r, template)
		inTemplate := map[string]string{r.k8sKey("container.image"): p.spark().Image, r.accountKey(): p.Spec.ServiceAccountName}
		for key, value := range p.Labels {
			inTemplate[r.k8sKey("label.")+key] = value
		}
		for _, variable := range p.spark().Env {
			inTemplate[r.envPrefix+variable.Name] = variable.Name
		}
		for key, value := range inTemplate {
			if value != "" && !b.conf.has(key) {
				b.conf.set(key, value, r.path.Child("template").Key(key))
			}
		}
		for _, variable := range r.fields.Env {
			b.conf.set(r.envPrefix+variable.Name, "", r.path.Child("env").Key(variable.Name))
		}
	}
	paths := map[string]string{}
	for key, s := range b.conf.settings {
		// The application's name is not its choice of spark.app.name.
		if path := s.origin.String(); path != "metadata.name" {
			paths[key] = path
		}
	}
	return paths
}

// yieldImages keeps an image of base, for one role or for both, from overriding one that own has the other way.
func yieldImages(owned map[string]string, base *v1beta2.SparkApplicationSpec) {
	driver, executor := &base.Driver, &base.Executor
	switch {
	case owned[k8s+"container.image"] != "":
		driver.Image, executor.Image = nil, nil
	case owned[k8s+"driver.container.image"] != "" || owned[k8s+"executor.container.image"] != "":
		driver.Image, executor.Image, base.Image = cmp.Or(driver.Image, base.Image), cmp.Or(executor.Image, base.Image), nil
	}
}

// unset removes what is at a path such as driver.memory or driver.labels[team].
func unset(value reflect.Value, path string) {
	fields, key, isItem := strings.Cut(strings.TrimSuffix(path, "]"), "[")
	for name := range strings.SplitSeq(fields, ".") {
		if value = reflect.Indirect(value); value.Kind() != reflect.Struct {
			return
		}
		value = value.FieldByNameFunc(func(goName string) bool { return strings.EqualFold(goName, name) })
	}
	switch {
	case !value.IsValid():
	case !isItem:
		value.SetZero()
	case value.Kind() == reflect.Map:
		value.SetMapIndex(reflect.ValueOf(key).Convert(value.Type().Key()), reflect.Value{})
	case value.Kind() == reflect.Slice:
		value.Set(without(value, sets.New(key)))
	}
}

// fill sets each part of own that is unset to that of base.
func fill(own, base reflect.Value) {
	switch {
	case base.IsZero():
	case own.IsZero(), isBlank(own):
		own.Set(base)
	case own.Kind() == reflect.Struct:
		for i := range own.NumField() {
			fill(own.Field(i), base.Field(i))
		}
	case own.Kind() == reflect.Map:
		for key, value := range base.Seq2() {
			if !own.MapIndex(key).IsValid() {
				own.SetMapIndex(key, value)
			}
		}
	case own.Kind() == reflect.Slice:
		taken := sets.New[string]()
		for _, item := range own.Seq2() {
			taken.Insert(identity(item))
		}
		// Those of base come first, so that a variable of own can build on them.
		own.Set(reflect.AppendSlice(without(base, taken), own))
	}
}

// isBlank recognises the empty values that Flyte, Airflow and templating tools send for a field that is unset.
func isBlank(value reflect.Value) bool {
	switch value.Interface().(type) {
	case *string, *corev1.Affinity:
		return value.Elem().IsZero()
	}
	return false
}

func without(list reflect.Value, identities sets.Set[string]) reflect.Value {
	kept := reflect.Zero(list.Type())
	for _, item := range list.Seq2() {
		if !identities.Has(identity(item)) {
			kept = reflect.Append(kept, item)
		}
	}
	return kept
}

// identity is the same for two items of a list if one replaces the other.
func identity(item reflect.Value) string {
	if toleration, is := item.Interface().(corev1.Toleration); is {
		return toleration.Key + ":" + string(toleration.Effect)
	}
	if item.Kind() == reflect.Struct {
		for _, name := range []string{"MountPath", "Path", "Name"} {
			if key := item.FieldByName(name); key.IsValid() {
				return key.String()
			}
		}
	}
	return dump.ForHash(item.Interface())
}
