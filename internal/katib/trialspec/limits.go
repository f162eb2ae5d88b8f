package trialspec

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Limits on a template.
const (
	// MaxTemplateBytes applies both before and after filling, because each Trial stores its job.
	MaxTemplateBytes = 256 << 10
	MaxTemplateDepth = 64
	// maxPathBytes bounds the keys that lead to a value, since every message about that value repeats them.
	maxPathBytes = 512
	// Each label of an Experiment is copied into each pod template.
	maxPodTemplates = 64
	maxLabels       = 256
)

var (
	errTooLarge = fmt.Errorf("is larger than %d KiB: move scripts and data into the image or a volume", MaxTemplateBytes>>10)
	errTooDeep  = fmt.Errorf("is nested more than %d levels deep", MaxTemplateDepth)
	errLongPath = fmt.Errorf("has a field whose name, with those of its parents, is longer than %d bytes: shorten it", maxPathBytes)
)

// measure returns about how large a manifest is in JSON.
// It refuses one that is over the limits, before anything more expensive walks it.
func measure(manifest map[string]any, maxBytes int) (size int, err error) {
	var walk func(node any, depth, pathBytes int) error
	walk = func(node any, depth, pathBytes int) error {
		text, _ := literal(node)
		switch size += len(text) + len(`"",`); {
		case size > maxBytes:
			return errTooLarge
		case depth > MaxTemplateDepth:
			return errTooDeep
		case pathBytes > maxPathBytes:
			return errLongPath
		}
		object, _ := node.(map[string]any)
		// The keys are sorted so that a manifest over two limits always gets the same message.
		for _, key := range slices.Sorted(maps.Keys(object)) {
			size += len(key) + len(`"":`)
			if err := walk(object[key], depth+1, pathBytes+len(key)); err != nil {
				return err
			}
		}
		list, _ := node.([]any)
		for _, element := range list {
			if err := walk(element, depth+1, pathBytes); err != nil {
				return err
			}
		}
		return nil
	}
	err = walk(manifest, 0, 0)
	return size, err
}

// checkLimits measures a manifest, which is at path, and counts its pod templates.
func checkLimits(manifest map[string]any, path *field.Path, maxBytes int) (size int, _ *field.Error) {
	size, err := measure(manifest, maxBytes)
	if err == nil && len(PodTemplates(&unstructured.Unstructured{Object: manifest}, nil)) > maxPodTemplates {
		err = fmt.Errorf("has more than %d pod templates: use replicas of fewer", maxPodTemplates)
	}
	if err != nil {
		return 0, field.Invalid(path, field.OmitValueType{}, err.Error())
	}
	return size, nil
}

// checkLabels refuses an Experiment or a Trial that has more than limit labels.
func checkLabels(labels map[string]string, limit int) field.ErrorList {
	if len(labels) <= limit {
		return nil
	}
	return field.ErrorList{field.Forbidden(field.NewPath("metadata", "labels"),
		fmt.Sprintf("there are %d, and every pod of a trial gets them: keep at most %d", len(labels), limit))}
}
