package placer

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/tidwall/gjson"
)

func TestObject(t *testing.T) {
	var flags Flags
	if err := flags.Policy.Overrides.Set("web=arm64"); err != nil {
		t.Fatal(err)
	}
	placer, err := flags.ForCommandLine(true, nil)
	if err != nil {
		t.Fatal(err)
	}
	const (
		spec     = `"spec":{"future":1,"containers":[{"image":"web"}]}`
		template = `"spec":{"template":{` + spec + `}}`
	)
	for _, test := range []struct{ apiVersion, kind, rest, placedAt, warning string }{
		{"v1", "Pod", spec, "spec", ""},
		{"apps/v1", "Deployment", template, "spec.template.spec", ""},
		{"batch/v1", "CronJob", `"spec":{"jobTemplate":{` + template + `}}`, "spec.jobTemplate.spec.template.spec", ""},
		// Parsing this quantity would take hours.
		{"v1", "Pod", `"spec":{"future":1,"containers":[{"image":"web","resources":{"limits":{"cpu":"1e-999999999"}}}]}`, "spec", ""},
		{"apps/v1", "DaemonSet", template, "", ""},
		{"batch.volcano.sh/v1alpha1", "Job", template, "", ""},
		{"apps/v1", "Deployment", `"spec":{}`, "", ""},
		{"v1", "Pod", `"spec":{"containers":[{"image":"other"}]}`, "", `"other" is unknown (offline)`},
		{"v1", "Pod", `"spec":{"containers":{}}`, "", "spec.containers"},
	} {
		object := fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,%s}`, test.apiVersion, test.kind, test.rest)
		operations, warnings := placer.Object(t.Context(), object)
		if got := strings.Join(warnings, "\n"); !strings.Contains(got, test.warning) || (got == "") != (test.warning == "") {
			t.Errorf("%s: the warnings are %q, want %q", object, got, test.warning)
		}
		if test.placedAt == "" {
			if len(operations) > 0 {
				t.Errorf("%s is patched: %v", object, operations)
			}
			continue
		}
		encoded, _ := json.Marshal(operations)
		patch, err := jsonpatch.DecodePatch(encoded)
		if err == nil {
			object, err = patch.Apply(object)
		}
		if placed := gjson.GetBytes(object, test.placedAt); err != nil || !strings.Contains(placed.Get("affinity").Raw, `["arm64"]`) || !placed.Get("future").Exists() {
			t.Errorf("%s gives %s, %v", encoded, object, err)
		}
		if again, _ := placer.Object(t.Context(), object); len(again) > 0 {
			t.Errorf("%s is patched again: %v", object, again)
		}
	}
}
