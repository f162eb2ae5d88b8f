// Package decode reads JSON that a tenant wrote, at a cost in proportion to its size.
package decode

import (
	"cmp"
	"math"
	"reflect"
	"strconv"

	applier "github.com/evanphx/json-patch/v5"
	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/shape"
)

// JSON decodes data into a pointer, as the API server would, or returns the fields that prevent it.
// The path is that of data in its object, and nil for a whole object.
func JSON(data []byte, into any, path *field.Path) field.ErrorList {
	if errs := CheckLimits(data, path); len(errs) > 0 {
		return errs
	}
	t := reflect.TypeOf(into).Elem()
	if errs := shape.CheckQuantities(data, t, path); len(errs) > 0 {
		return errs
	}
	err := json.Unmarshal(data, into)
	if err == nil {
		return nil
	}
	// The decoder stops at one error, and seldom gives its whole path.
	var tree map[string]any
	if json.Unmarshal(data, &tree) == nil {
		if _, mistyped := shape.Check(tree, t, path); len(mistyped) > 0 {
			return mistyped
		}
	}
	return field.ErrorList{field.TypeInvalid(orObject(path), field.OmitValueType{}, "is not a "+cmp.Or(t.Name(), "valid object")+": "+err.Error())}
}

func orObject(path *field.Path) *field.Path { return cmp.Or(path, field.NewPath("object")) }

// Float parses a finite number, as JSON can hold no other. For any other text it returns 0 and false.
func Float(text string) (float64, bool) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return 0, false
	}
	return number, true
}

// Patched returns an object after a JSON patch, as the API server applies a webhook's.
func Patched(object []byte, operations []jsonpatch.Operation) (tree map[string]any, err error) {
	encoded, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	patch, err := applier.DecodePatch(encoded)
	if err == nil && len(patch) > 0 {
		object, err = patch.Apply(object)
	}
	if err == nil {
		err = json.Unmarshal(object, &tree)
	}
	return tree, err
}
