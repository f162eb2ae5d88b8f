package decode

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestJSONNamesTheFieldsThatDoNotDecode(t *testing.T) {
	var manyKeys strings.Builder
	for i := range maxValues {
		fmt.Fprintf(&manyKeys, `"%d":"",`, i)
	}
	for want, spec := range map[string]string{
		"[]": `{"containers": [{"name": "a"}], "unknown": ` + strings.Repeat("[", maxDepth-1) + strings.Repeat("]", maxDepth-1) + `}`,
		"spec.a[0][0][0][0][0][0]: Forbidden: is nested more than 200 levels": `{"a": ` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + `}`,
		"spec.containers[30000]: Forbidden: takes the object past 30000 list": `{"containers": [` + strings.Repeat("{},", maxItems) + `{}]}`,
		"spec.nodeSelector.299997: Forbidden: takes the object past 300000":   `{"nodeSelector": {` + manyKeys.String() + `"a":""}}`,
		"spec.nodeSelector: Forbidden: has a key of more than 2048 bytes":     `{"nodeSelector": {"` + strings.Repeat("k", maxKeyBytes+1) + `": ""}}`,
		"spec.overhead[cpu]: Invalid value: must have at most 63 characters":  `{"overhead": {"cpu": "1e-9999"}}`,
		"spec.priority: Invalid value: 3000000000: must be a whole number":    `{"priority": 3000000000}`,
		"object: Invalid value: is not valid JSON":                            `{"priority": `,
	} {
		if got := fmt.Sprint(JSON([]byte(`{"spec": `+spec+`}`), &corev1.Pod{}, nil)); !strings.Contains(got, want) {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
}
