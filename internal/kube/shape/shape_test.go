package shape

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestCheckFindsEveryMisfit(t *testing.T) {
	var tree any
	err := json.Unmarshal([]byte(`{"kind": "Pod", "metadata": {"labels": {"version": 3}}, "spec": {
		"hostNetwork": "true", "nodeSelecter": {}, "priority": 1.5, "volumes": {}, "zzz": 1, "overhead": null,
		"containers": [{"name": "a", "Image": "b", "resources": {"limits": {"cpu": "lots", "memory": "1Gi"}}}]}}`), &tree)
	if err != nil {
		t.Fatal(err)
	}
	unknown, mistyped := Check(tree, reflect.TypeFor[corev1.Pod](), nil)
	expect(t, unknown,
		`spec.containers[0].Image: Forbidden: unknown field: did you mean "image"?`,
		`spec.nodeSelecter: Forbidden: unknown field: did you mean "nodeSelector"?`,
		`spec.zzz: Forbidden: unknown field: remove it`)
	expect(t, mistyped,
		`metadata.labels[version]: Invalid value: 3: must be a string: put it in quotes`,
		`spec.containers[0].resources.limits[cpu]: Invalid value: "lots": is not a valid Quantity`,
		`spec.hostNetwork: Invalid value: "true": must be true or false, without quotes`,
		`spec.priority: Invalid value: 1.5: must be a whole number that fits int32`,
		`spec.volumes: Invalid value: must be a list`)
}

func expect(t *testing.T, got field.ErrorList, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %v, want %q", got, want)
	}
	for i, err := range got {
		if !strings.HasPrefix(err.Error(), want[i]) {
			t.Errorf("got %q, want %q", err, want[i])
		}
	}
}

func TestDidYouMean(t *testing.T) {
	candidates := []string{"cores", "coreLimit", "memory", "serviceAccount"}
	for word, want := range map[string]string{
		"croes": "cores", "MEMORY": "memory", "serviceAccountName": "serviceAccount", "corelimits": "coreLimit",
		"replicas": "", strings.Repeat("memory", 50): "",
	} {
		if got := DidYouMean(word, candidates); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
