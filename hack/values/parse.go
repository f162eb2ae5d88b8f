package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// schema is a JSON Schema, or a part of one.
type schema map[string]any

// value is a key of values.yaml: a group with children, or a setting.
type value struct {
	name     string
	children []value

	meaning     string
	defaultText string
	schema      schema
}

var typeOfTag = map[string]string{
	"!!str": "string", "!!int": "integer", "!!float": "number", "!!bool": "boolean", "!!seq": "array", "!!map": "object",
}

func parse(source []byte) ([]value, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(source, &document); err != nil {
		return nil, err
	}
	if len(document.Content) != 1 || document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("the file is not one mapping")
	}
	return parseGroup(document.Content[0])
}

// parseGroup treats a mapping without a comment as a group, and everything else as a setting.
func parseGroup(mapping *yaml.Node) ([]value, error) {
	var values []value
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, node := pair[0], pair[1]
		v := value{name: key.Value}
		var err error
		if key.HeadComment == "" && node.Kind == yaml.MappingNode && len(node.Content) > 0 {
			v.children, err = parseGroup(node)
		} else if err = v.describe(key.HeadComment, node); err != nil {
			err = fmt.Errorf("line %d: %s: %w", key.Line, key.Value, err)
		}
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

func (v *value) describe(comment string, node *yaml.Node) error {
	constraints := map[string]any{}
	var sentences []string
	for line := range strings.Lines(comment) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "#"))
		if text, found := strings.CutPrefix(line, "@schema "); !found {
			sentences = append(sentences, line)
		} else if err := yaml.Unmarshal([]byte(text), constraints); err != nil {
			return fmt.Errorf("its @schema is not a YAML mapping: %w", err)
		}
	}
	if v.meaning = strings.Join(sentences, " "); v.meaning == "" {
		return errors.New("say what it means in a comment above it")
	}
	v.schema = constraints
	v.schema["description"] = v.meaning
	if v.schema["type"] == nil && v.schema["$ref"] == nil {
		v.schema["type"] = typeOfTag[node.ShortTag()]
	}

	flow := *node
	flow.Style |= yaml.FlowStyle
	text, err := yaml.Marshal(&flow)
	v.defaultText = strings.Join(strings.Fields(string(text)), " ")
	return err
}
