package check

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/cli/table"
)

// WriteMessages writes each denial and warning on a line of its own, and returns how many objects were denied.
func WriteMessages(w io.Writer, results []Result) (denied int, err error) {
	buffer := bufio.NewWriter(w)
	for _, result := range results {
		say := func(level, text string) {
			fmt.Fprintln(buffer, table.Printable(fmt.Sprintf("%s: %s: %s", result.Object, level, text)))
		}
		for _, denial := range result.Denial {
			say("denied", denial.Error())
		}
		for _, warning := range result.Warnings {
			say("warning", warning)
		}
		if len(result.Denial) > 0 {
			denied++
		}
	}
	return denied, buffer.Flush()
}

// WriteJSON writes the admitted objects as one List.
func WriteJSON(w io.Writer, results []Result) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(map[string]any{"apiVersion": "v1", "kind": "List", "items": admitted(results)})
}

// WriteYAML writes the admitted objects as a stream of documents.
func WriteYAML(w io.Writer, results []Result) error {
	separator := ""
	for _, object := range admitted(results) {
		text, err := yaml.Marshal(object)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "%s%s", separator, text); err != nil {
			return err
		}
		separator = "---\n"
	}
	return nil
}

func admitted(results []Result) []map[string]any {
	objects := []map[string]any{}
	for _, result := range results {
		if len(result.Denial) == 0 {
			objects = append(objects, result.Object.Object)
		}
	}
	return objects
}
