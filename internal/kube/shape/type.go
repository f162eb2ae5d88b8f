// Package shape compares JSON with a Go type. Unlike a decoder, it finds every error and gives its whole path.
package shape

import (
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/quantity"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Type is the Go type that a JSON value decodes to, without pointers. The zero Type is unknown and accepts any value.
type Type struct{ Go reflect.Type }

// For returns the Type of T.
func For[T any]() Type { return Of(reflect.TypeFor[T]()) }

// Of returns the Type of a Go type.
func Of(t reflect.Type) Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return Type{t}
}

// Is reports whether t has one of the kinds. A type that decodes itself has none, as its JSON can take any form.
func (t Type) Is(kinds ...reflect.Kind) bool {
	return t.Go != nil && slices.Contains(kinds, t.Go.Kind()) && !reflect.PointerTo(t.Go).Implements(reflect.TypeFor[stdjson.Unmarshaler]())
}

// IsInteger reports whether t is one of the integer types that Kubernetes APIs use.
func (t Type) IsInteger() bool { return t.Is(reflect.Int, reflect.Int32, reflect.Int64) }

// Element returns the type of the items of a list or the values of a map.
func (t Type) Element() Type {
	if t.Is(reflect.Map, reflect.Slice) {
		return Of(t.Go.Elem())
	}
	return Type{}
}

// Member returns the type of an object's member, and false if t is a struct that has no such field.
func (t Type) Member(key string) (Type, bool) {
	switch {
	case t.Is(reflect.Map):
		return t.Element(), true
	case !t.Is(reflect.Struct):
		return Type{}, true
	}
	if member, known := Fields(t.Go)[key]; known {
		return Of(member), true
	}
	return Type{}, false
}

// MemberPath returns the path of a member of the object at parent.
func (t Type) MemberPath(parent *field.Path, key string) *field.Path {
	if t.Is(reflect.Map) {
		return parent.Key(key)
	}
	return parent.Child(key)
}

// Accepts reports whether value decodes to t.
func (t Type) Accepts(value any) bool {
	if t.Go == nil {
		return true
	}
	data, err := json.Marshal(value)
	return err == nil && !t.isTooLarge(value) && json.Unmarshal(data, reflect.New(t.Go).Interface()) == nil
}

func (t Type) isTooLarge(value any) bool {
	return t == For[resource.Quantity]() && len(CheckQuantitiesIn(value, t.Go, nil)) > 0
}

// Rule says why t does not accept value. It never quotes the value, which may be from a ConfigMap.
func (t Type) Rule(value any) string {
	_, isList := value.([]any)
	_, isObject := value.(map[string]any)
	switch {
	case t == For[katib.Distribution]() && isList:
		return "must be one word, and the values belong in list. Katib's SDK puts them here by mistake in search.categorical: in its place, write " +
			`V1beta1ParameterSpec(parameter_type="categorical", feasible_space=V1beta1FeasibleSpace(list=[...]))`
	case t.Is(reflect.String) && (isList || isObject):
		return "must be one string, and not a list or an object"
	case t.isTooLarge(value):
		return quantity.ErrTooLarge.Error()
	case t == For[resource.Quantity]():
		return "must be a quantity, such as 500m or 2Gi"
	case t == For[intstr.IntOrString]():
		return "must be a whole number or a name"
	case t == For[metav1.Time]():
		return "must be a time in RFC 3339"
	case t.IsInteger():
		return fmt.Sprintf("must be a whole number that fits in %d bits", t.Go.Bits())
	case t.Is(reflect.Float64):
		return "must be a number"
	case t.Is(reflect.Bool):
		return "must be true or false"
	case t.Is(reflect.String):
		return "must be a string: put it in quotes"
	case t.Is(reflect.Slice):
		return "must be a list"
	case t.Is(reflect.Struct, reflect.Map):
		return "must be an object of keys and values"
	}
	return "must be a valid " + t.Go.Name()
}

var fieldCache sync.Map

// Fields returns a struct's fields by JSON name, with those of the structs that it inlines.
// The map is shared: do not change it.
func Fields(t reflect.Type) map[string]reflect.Type {
	if cached, found := fieldCache.Load(t); found {
		return cached.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous && Of(f.Type).Go.Kind() == reflect.Struct:
			maps.Copy(fields, Fields(Of(f.Type).Go))
		case name != "-" && f.IsExported():
			fields[cmp.Or(name, f.Name)] = f.Type
		}
	}
	fieldCache.Store(t, fields)
	return fields
}
