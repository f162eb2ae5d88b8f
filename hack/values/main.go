// Command values writes the chart's schema and its reference page from the
// comments in values.yaml. Run it from the module's root.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

const (
	valuesFile    = "deploy/webhook/values.yaml"
	schemaFile    = "deploy/webhook/values.schema.json"
	referenceFile = "docs/reference/values.md"
)

// definitions are what a value's @schema line may refer to.
const definitions = `{
	"duration": {"type": "string", "pattern": "^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$"},
	"namespaces": {"type": "array", "uniqueItems": true, "items": {"type": "string", "pattern": "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"}},
	"strings": {"type": "object", "additionalProperties": {"type": "string"}},
	"workloadMode": {"enum": ["full", "admission", "audit", "off", false]}
}`

func main() {
	log.SetFlags(0)
	files, err := generate(".")
	if err != nil {
		log.Fatal("values: ", err)
	}
	for name, content := range files {
		if err := os.WriteFile(name, content, 0o644); err != nil {
			log.Fatal("values: ", err)
		}
	}
}

// generate returns the content of each generated file, by its path below root.
func generate(root string) (map[string][]byte, error) {
	source, err := os.ReadFile(filepath.Join(root, valuesFile))
	if err != nil {
		return nil, err
	}
	values, err := parse(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", valuesFile, err)
	}
	top := groupSchema(values)
	top["$schema"] = "http://json-schema.org/draft-07/schema#"
	top["definitions"] = json.RawMessage(definitions)
	// Helm passes these to a chart that is a dependency of another chart.
	top["patternProperties"] = schema{"^global$": schema{"type": "object"}, "^enabled$": schema{"type": "boolean"}}
	encoded, err := json.MarshalIndent(top, "", "  ")
	if err != nil {
		return nil, err
	}
	return map[string][]byte{schemaFile: append(encoded, '\n'), referenceFile: reference(values)}, nil
}

// groupSchema rejects unknown keys, so that Helm reports a misspelled value.
func groupSchema(values []value) schema {
	properties := schema{}
	for _, v := range values {
		if v.children != nil {
			properties[v.name] = groupSchema(v.children)
		} else {
			properties[v.name] = v.schema
		}
	}
	return schema{"type": "object", "additionalProperties": false, "properties": properties}
}

func reference(values []value) []byte {
	var page, general strings.Builder
	page.WriteString("# Chart values\n\n<!-- Written by `make generate` from " + valuesFile + ". -->\n\n" +
		"The chart rejects a value that is not listed here. [Operations](../operations.md) shows them in use.\n")
	const header = "\n## %s\n\n| Value | Default | Meaning |\n|---|---|---|\n"
	for _, v := range values {
		if v.children == nil {
			writeRows(&general, "", v)
			continue
		}
		fmt.Fprintf(&page, header, v.name)
		writeRows(&page, "", v)
	}
	fmt.Fprintf(&page, header, "The Deployment")
	return []byte(page.String() + general.String())
}

func writeRows(page *strings.Builder, prefix string, v value) {
	for _, child := range v.children {
		writeRows(page, prefix+v.name+".", child)
	}
	if v.children == nil {
		cell := strings.NewReplacer("|", `\|`)
		fmt.Fprintf(page, "| `%s` | `%s` | %s |\n", prefix+v.name, cell.Replace(v.defaultText), cell.Replace(v.meaning))
	}
}
