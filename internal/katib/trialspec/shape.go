package trialspec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/kube/quantity"
	goshape "github.com/usher/usher/internal/kube/shape"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// A shape is what we know of the type of one node of a manifest. The zero shape knows nothing.
type shape struct{ goType reflect.Type }

func shapeOf[T any]() shape { return shape{reflect.TypeFor[T]()} }

func shapeOfKind(kind schema.GroupKind) shape {
	switch kind {
	case JobKind:
		return shapeOf[batchv1.Job]()
	case SparkKind:
		return shapeOf[v1beta2.SparkApplication]()
	case schema.GroupKind{Kind: "Pod"}:
		return shapeOf[corev1.Pod]()
	}
	return shape{}
}

// integerFields are the integers of Kubeflow's training kinds, whose Go types we do not import.
var integerFields = sets.New("replicas", "minReplicas", "maxReplicas", "maxRestarts", "numNodes", "nProcPerNode",
	"slotsPerWorker", "minAvailable", "backoffLimit", "activeDeadlineSeconds", "ttlSecondsAfterFinished")

// member returns the shape of an object's member, and false if the object is known to have none of that name.
func (s shape) member(key string, value any) (shape, bool) {
	switch {
	case s.goType == nil && key == "template" && isPod(value):
		return shapeOf[corev1.PodTemplateSpec](), true
	case s.goType == nil && integerFields.Has(key):
		return shapeOf[int64](), true
	case s.is(reflect.Map):
		return s.element(), true
	case s.is(reflect.Struct):
		member, ok := goshape.Fields(s.goType)[key]
		if !ok {
			return shape{}, false
		}
		// Spark's types keep a pod template raw.
		if key == "template" && deref(member) == shapeOf[runtime.RawExtension]() {
			return shapeOf[corev1.PodTemplateSpec](), true
		}
		return deref(member), true
	}
	return shape{}, true
}

func (s shape) element() shape {
	if s.is(reflect.Map) || s.is(reflect.Slice) {
		return deref(s.goType.Elem())
	}
	return shape{}
}

// is reports whether the node is laid out as its Go kind suggests, which a type that decodes itself is not.
func (s shape) is(kind reflect.Kind) bool {
	return s.goType != nil && s.goType.Kind() == kind &&
		!reflect.PointerTo(s.goType).Implements(reflect.TypeFor[json.Unmarshaler]())
}

func (s shape) isInteger() bool {
	return s.is(reflect.Int) || s.is(reflect.Int32) || s.is(reflect.Int64)
}

func deref(t reflect.Type) shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return shape{t}
}

// isPod reports whether node is a pod or a pod template.
func isPod(node any) bool {
	object, _ := node.(map[string]any)
	containers, _, _ := unstructured.NestedFieldNoCopy(object, "spec", "containers")
	_, ok := containers.([]any)
	return ok
}

// Conform compares a filled job, which is at path, with the types that we know its fields to have.
// It returns the first fields that the types lack, and the values of the wrong type, which it removes so that the rest decodes.
func Conform(job *unstructured.Unstructured, path *field.Path) (unknown, mistyped field.ErrorList) {
	var walk func(node any, s shape, path *field.Path) any
	walk = func(node any, s shape, path *field.Path) any {
		object, isObject := node.(map[string]any)
		list, isList := node.([]any)
		switch {
		case isObject && (s.goType == nil || s.is(reflect.Struct) || s.is(reflect.Map)):
			for _, key := range slices.Sorted(maps.Keys(object)) {
				if member, ok := s.member(key, object[key]); ok {
					object[key] = walk(object[key], member, s.pathTo(path, key))
				} else if len(unknown) < fielderrors.Max {
					near := goshape.DidYouMean(key, slices.Sorted(maps.Keys(goshape.Fields(s.goType))))
					unknown = append(unknown, field.Forbidden(path.Child(key), "unknown field: "+cmp.Or(near, "remove it, or check its indentation")))
				}
			}
		case isList && (s.goType == nil || s.is(reflect.Slice)):
			for i, element := range list {
				list[i] = walk(element, s.element(), path.Index(i))
			}
		case s.goType != nil && !s.holds(node):
			if isObject || isList {
				node = field.OmitValueType{}
			}
			if len(mistyped) < fielderrors.Max {
				mistyped = append(mistyped, field.TypeInvalid(path, node, s.rule(node)))
			}
			return nil
		}
		return node
	}
	walk(job.Object, shapeOfKind(job.GroupVersionKind().GroupKind()), path)
	return unknown, mistyped
}

func (s shape) pathTo(parent *field.Path, key string) *field.Path {
	if s.is(reflect.Map) {
		return parent.Key(key)
	}
	return parent.Child(key)
}

// isExpensive reports whether value is a quantity past the limit. A decoded number is always within it.
func (s shape) isExpensive(value any) bool {
	text, _ := value.(string)
	return s == shapeOf[resource.Quantity]() && quantity.IsTooLarge(text)
}

// rule says why a node of this shape does not take value.
func (s shape) rule(value any) string {
	if s.isExpensive(value) {
		return quantity.ErrTooLarge.Error()
	}
	return "must be " + s.String()
}

func (s shape) holds(value any) bool {
	if s.isExpensive(value) {
		return false
	}
	data, err := json.Marshal(value)
	return err == nil && json.Unmarshal(data, reflect.New(s.goType).Interface()) == nil
}

// String describes the values that a node of this shape takes.
func (s shape) String() string {
	switch {
	case s == shapeOf[resource.Quantity]():
		return "a quantity, such as 500m or 2Gi"
	case s == shapeOf[intstr.IntOrString]():
		return "a whole number or a name"
	case s == shapeOf[metav1.Time]():
		return "a time in RFC 3339"
	case s.isInteger():
		return fmt.Sprintf("a whole number that fits in %d bits", s.goType.Bits())
	case s.is(reflect.Float64):
		return "a number"
	case s.is(reflect.Bool):
		return "true or false"
	case s.is(reflect.String):
		return "a string: put it in quotes"
	case s.is(reflect.Slice):
		return "a list"
	}
	return "an object"
}
