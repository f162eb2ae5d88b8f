package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	// Version 2 reads YAML 1.1, as kubectl does: an unquoted "no" is a boolean.
	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"
)

// document is a decoded value, with the paths of the keys that its text gave twice.
type document struct {
	value    any
	repeated []string
}

// decode tries JSON first: YAML has neither its surrogate pairs nor its streams without separators.
func decode(text []byte) ([]document, error) {
	if documents, err := decodeAll(json.NewDecoder(bytes.NewReader(text)).Decode); err == nil {
		return documents, nil
	}
	documents, err := decodeAll(yaml.NewDecoder(bytes.NewReader(text)).Decode)
	if err != nil {
		return nil, withHint(err)
	}
	return documents, nil
}

// yamlHints are for the decoder's errors that do not say what is wrong.
var yamlHints = map[string]string{
	"cannot start any token":      "indent with spaces, not tabs, remove any ``` fence, and quote a value that starts with @ or %",
	"not allowed in this context": "check the indent here and above, and that a plain space, not a no-break one, follows each colon",
}

func withHint(err error) error {
	for ending, hint := range yamlHints {
		if strings.HasSuffix(err.Error(), ending) {
			return fmt.Errorf("%w: %s", err, hint)
		}
	}
	return err
}

func decodeAll(next func(any) error) ([]document, error) {
	var documents []document
	for {
		var d document
		switch err := next(&d); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, err
		}
		documents = append(documents, d)
	}
}

// UnmarshalJSON implements json.Unmarshaler.
func (d *document) UnmarshalJSON(text []byte) error {
	repeats, err := strictjson.UnmarshalStrict(text, &d.value, strictjson.DisallowDuplicateFields)
	for _, repeat := range repeats {
		if repeat, ok := errors.AsType[strictjson.FieldError](repeat); ok {
			d.repeated = append(d.repeated, repeat.FieldPath())
		}
	}
	return err
}

// UnmarshalYAML implements yaml.Unmarshaler. The decoder's strict mode cannot be used:
// it reports a key that overrides a merged one as a duplicate.
func (d *document) UnmarshalYAML(unmarshal func(any) error) error {
	if err := unmarshal(&d.value); err != nil {
		return err
	}
	if _, isObject := d.value.(map[any]any); !isObject {
		return nil
	}
	var written yaml.MapSlice
	err := unmarshal(&written)
	d.findRepeats(written, nil)
	return err
}

// maxRepeats matches the JSON decoder's own bound.
const maxRepeats = 100

func (d *document) findRepeats(value any, path *field.Path) {
	switch value := value.(type) {
	case yaml.MapSlice:
		seen := make(map[string]bool, len(value))
		for _, item := range value {
			key := fmt.Sprint(item.Key)
			if seen[key] && len(d.repeated) < maxRepeats {
				d.repeated = append(d.repeated, path.Child(key).String())
			}
			seen[key] = true
			d.findRepeats(item.Value, path.Child(key))
		}
	case []any:
		for i, item := range value {
			d.findRepeats(item, path.Index(i))
		}
	}
}
