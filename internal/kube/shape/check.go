// Package shape compares decoded JSON with a Go type. Unlike a decoder it finds every misfit, with its whole path.
package shape

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/kube/quantity"
)

// Check returns the fields of tree that t does not have, and the values that t could not decode.
func Check(tree any, t reflect.Type, path *field.Path) (unknown, mistyped field.ErrorList) {
	var c checker
	c.check(tree, t, path)
	return c.unknown, c.mistyped
}

type checker struct{ unknown, mistyped field.ErrorList }

func (c *checker) check(value any, t reflect.Type, path *field.Path) {
	if value == nil || len(c.mistyped) == fielderrors.Max {
		return
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	object, isObject := value.(map[string]any)
	list, isList := value.([]any)
	switch {
	case decodesItself(t):
		if err := decode(value, t); err != nil {
			c.refuse(path, value, fmt.Sprintf("is not a valid %s: %v", t.Name(), err))
		}
	case t.Kind() == reflect.Struct && isObject:
		c.checkStruct(object, t, path)
	case t.Kind() == reflect.Map && isObject:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			c.check(object[key], t.Elem(), path.Key(key))
		}
	case t.Kind() == reflect.Slice && isList:
		for i, item := range list {
			c.check(item, t.Elem(), path.Index(i))
		}
	case decode(value, t) != nil:
		c.refuse(path, value, expectation(value, t))
	}
}

func (c *checker) checkStruct(object map[string]any, t reflect.Type, path *field.Path) {
	fields := Fields(t)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if fieldType, known := fields[name]; known {
			c.check(object[name], fieldType, path.Child(name))
			continue
		}
		if len(c.unknown) == fielderrors.Max {
			continue
		}
		mend := DidYouMean(name, slices.Sorted(maps.Keys(fields)))
		if mend == "" {
			mend = "remove it, or check its indentation"
		}
		c.unknown = append(c.unknown, field.Forbidden(path.Child(name), "unknown field: "+mend))
	}
}

func (c *checker) refuse(path *field.Path, value any, detail string) {
	switch value.(type) {
	case map[string]any, []any:
		value = field.OmitValueType{}
	}
	c.mistyped = append(c.mistyped, field.TypeInvalid(path, value, detail))
}

func decodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

func decode(value any, t reflect.Type) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if t == reflect.TypeFor[resource.Quantity]() && len(quantity.CheckJSON(text, t, nil)) > 0 {
		return quantity.ErrTooLarge
	}
	return json.Unmarshal(text, reflect.New(t).Interface())
}

func expectation(value any, t reflect.Type) string {
	_, isText := value.(string)
	unquoted := ""
	if isText {
		unquoted = ", without quotes"
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "must be an object of keys and values"
	case reflect.Slice:
		return "must be a list"
	case reflect.String:
		return "must be a string: put it in quotes"
	case reflect.Bool:
		return "must be true or false" + unquoted
	case reflect.Float32, reflect.Float64:
		return "must be a number" + unquoted
	}
	return fmt.Sprintf("must be a whole number that fits %s%s", t.Kind(), unquoted)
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
		case name == "" && f.Anonymous:
			maps.Copy(fields, Fields(f.Type))
		case name != "" && name != "-":
			fields[name] = f.Type
		}
	}
	fieldCache.Store(t, fields)
	return fields
}
