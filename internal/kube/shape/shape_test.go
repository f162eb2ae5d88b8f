package shape

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestCheckFindsEveryTypeError(t *testing.T) {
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
		`spec.containers[0].resources.limits[cpu]: Invalid value: "lots": must be a quantity`,
		`spec.hostNetwork: Invalid value: "true": must be true or false, without quotes`,
		`spec.priority: Invalid value: 1.5: must be a whole number that fits in 32 bits`,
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

func TestCheckFindsQuantitiesByTheirType(t *testing.T) {
	for spec, want := range map[string][]string{
		`{"overhead": {"cpu": "1e-9999", "memory": "1Gi"}}`:                              {"overhead[cpu]"},
		`{"overhead": {"cpu": 1e-9999}}`:                                                 {"overhead[cpu]"},
		`{"overhead": {"cpu": "1e-9999", "cpu": "1"}, "overhead": {}}`:                   {"overhead[cpu]"},
		`{"\u006fverhead": {"cpu": "\u00a01e-9999"}}`:                                    {"overhead[cpu]"},
		`{"volumes": [{}, {"emptyDir": {"sizeLimit": "1e9999"}}]}`:                       {"volumes[1].emptyDir.sizeLimit"},
		`{"containers": [{"args": ["1e-9999"]}], "nodeSelector": {"limits": "1e-9999"}}`: nil,
		`{"overhead": [1], "volumes": 1, "containers": [null]}`:                          nil,
	} {
		var got []string
		for _, err := range CheckQuantities([]byte(spec), reflect.TypeFor[corev1.PodSpec](), nil) {
			got = append(got, err.Field)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has errors at %q, want %q", spec, got, want)
		}
	}
	errs := CheckQuantitiesIn(map[string]any{"cpu": "1e9999"}, reflect.TypeFor[corev1.ResourceList](), field.NewPath("limits"))
	if len(errs) != 1 || errs[0].Field != "limits[cpu]" {
		t.Errorf("a tree has the errors %v, want one at limits[cpu]", errs)
	}
}
