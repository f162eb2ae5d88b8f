// Package mutate is mutating admission: an object as JSON in, a JSON patch out.
// A patch holds only what we mean to change, so fields unknown to our types survive.
package mutate

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/fielderrors"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// SparkApplication returns the patch that gives an application its defaults.
func SparkApplication(object []byte) ([]jsonpatch.Operation, error) {
	return patchFor(object, spark.SetSparkApplicationDefaults)
}

// ScheduledSparkApplication returns the patch that gives a schedule its defaults.
func ScheduledSparkApplication(object []byte) ([]jsonpatch.Operation, error) {
	return patchFor(object, spark.SetScheduledSparkApplicationDefaults)
}

// SparkConnect returns the patch that gives a Connect server its defaults.
func SparkConnect(object []byte) ([]jsonpatch.Operation, error) {
	return patchFor(object, v1alpha1.SetSparkConnectDefaults)
}

// Experiment returns the patch that gives an experiment its defaults.
func Experiment(object []byte) ([]jsonpatch.Operation, error) {
	return patchFor(object, katib.SetExperimentDefaults)
}

// patchFor compares our type before and after fill, and turns each difference into an operation on the object as it was sent.
// fill may set and remove fields, and append to lists. The removal or the move of a list's item is not detected.
func patchFor[T any](object []byte, fill func(*T)) ([]jsonpatch.Operation, error) {
	typed := new(T)
	if err := fielderrors.Join(decode.JSON(object, typed, nil)); err != nil {
		return nil, err
	}
	var sent map[string]any
	if err := json.Unmarshal(object, &sent); err != nil {
		return nil, err
	}
	before, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return nil, err
	}
	fill(typed)
	after, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return nil, err
	}
	return changes("", before, after, sent), nil
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func changes(path string, before, after, sent any) (patch []jsonpatch.Operation) {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	switch after := after.(type) {
	case map[string]any:
		if sent, isObject := sent.(map[string]any); isObject {
			before, _ := before.(map[string]any)
			for _, key := range slices.Sorted(maps.Keys(before)) {
				if _, kept := after[key]; !kept && sent[key] != nil {
					patch = append(patch, jsonpatch.NewOperation("remove", path+"/"+pointerEscaper.Replace(key), nil))
				}
			}
			for _, key := range slices.Sorted(maps.Keys(after)) {
				patch = append(patch, changes(path+"/"+pointerEscaper.Replace(key), before[key], after[key], sent[key])...)
			}
			return patch
		}
	case []any:
		before, _ := before.([]any)
		if sent, isList := sent.([]any); isList && len(sent) == len(before) {
			for i, item := range after {
				itemPath := path + "/" + strconv.Itoa(i)
				if i < len(sent) {
					patch = append(patch, changesToItem(itemPath, before[i], item, sent[i])...)
				} else {
					patch = append(patch, jsonpatch.NewOperation("add", itemPath, item))
				}
			}
			return patch
		}
	}
	return []jsonpatch.Operation{jsonpatch.NewOperation("add", path, added(before, after))}
}

// changesToItem replaces an item that changed as a whole: in a list, "add" would insert.
func changesToItem(path string, before, after, sent any) []jsonpatch.Operation {
	patch := changes(path, before, after, sent)
	if len(patch) == 1 && patch[0].Path == path {
		patch[0].Operation = "replace"
	}
	return patch
}

// added returns after without the zero values that are in both only because our type encodes them.
func added(before, after any) any {
	old, wasObject := before.(map[string]any)
	now, isObject := after.(map[string]any)
	if !wasObject || !isObject {
		return after
	}
	fields := map[string]any{}
	for key, value := range now {
		if !reflect.DeepEqual(old[key], value) {
			fields[key] = added(old[key], value)
		}
	}
	return fields
}
