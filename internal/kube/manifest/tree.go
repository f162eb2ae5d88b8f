package manifest

import (
	"errors"
	"fmt"
	"math"
)

// MaxDepth is several times the nesting of the deepest schemas.
const MaxDepth = 200

// treeBuilder turns decoded YAML or JSON into the types that an unstructured object holds, within the limits.
type treeBuilder struct{ bytesLeft int }

func (b *treeBuilder) build(value any, depth int) (_ any, err error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("nests deeper than the limit of %d levels", MaxDepth)
	}
	text, _ := value.(string)
	if b.bytesLeft -= 1 + len(text); b.bytesLeft < 0 {
		return nil, fmt.Errorf("with its aliases expanded %w", errTooLarge)
	}
	switch value := value.(type) {
	case map[any]any:
		return buildObject(b, value, depth)
	case map[string]any:
		return buildObject(b, value, depth)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			if list[i], err = b.build(item, depth+1); err != nil {
				return nil, err
			}
		}
		return list, nil
	case int:
		return int64(value), nil
	case uint64:
		return float64(value), nil
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, errors.New("has .nan or .inf, which no object can hold: put it in quotes")
		}
		return value, nil
	case nil, bool, int64, string:
		return value, nil
	}
	return nil, fmt.Errorf("has the value %v, which no object can hold: remove its tag", value)
}

func buildObject[K comparable](b *treeBuilder, fields map[K]any, depth int) (_ map[string]any, err error) {
	object := make(map[string]any, len(fields))
	for key, value := range fields {
		name := fmt.Sprint(key)
		b.bytesLeft -= len(name)
		if object[name], err = b.build(value, depth+1); err != nil {
			return nil, err
		}
	}
	return object, nil
}
