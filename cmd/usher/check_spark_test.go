package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestCheckMergesAndPlacesSparkApplications(t *testing.T) {
	const (
		requires = ".affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.0.matchExpressions.#.values|@ugly"
		onArm    = "  nodeSelector: {kubernetes.io/arch: arm64}\n"
		amdImage = "image: registry.example/vendor/agent:3"
	)
	imageless := strings.Replace(checkedApplication, "  image: registry.example/spark:4.1.2\n", "", 1)
	amdOnly := imageless + "  " + amdImage + "\n"
	configMap := func(namespace, text string) string {
		return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: usher-spark-defaults, namespace: '" + namespace + "'}, data: {defaults.yaml: '" + text + "'}}\n"
	}
	for name, c := range map[string]struct {
		input, defaults, flags string
		fails                  bool
		says                   string
		holds                  map[string]string
	}{
		"no image": {input: imageless, fails: true, says: "denied: spec.image"},
		"defaults are not stored": {
			input: imageless, defaults: amdImage + "\ndriver: {memory: 3g}",
			holds: map[string]string{"spec.image": "", "spec.driver.memory": "", "spec.driver.affinity": ""},
		},
		"defaults are placed":         {input: imageless + onArm, defaults: amdImage, says: "warning: spec.executor: "},
		"the ConfigMap outranks them": {input: imageless + onArm + configMap("team", "image: registry.example/spark:4.1.2"), defaults: amdImage},
		"neither names a namespace":   {input: strings.Replace(imageless, ", namespace: team", "", 1) + configMap("", amdImage)},
		"another namespace's":         {input: imageless + configMap("other", amdImage), fails: true, says: "denied: spec.image"},
		"a bad ConfigMap":             {input: checkedApplication + configMap("team", "imag: a"), fails: true, says: `did you mean "image"`},
		"a bad ConfigMap alone":       {input: configMap("team", "imag: a"), says: "warning: data: the ConfigMap usher-spark-defaults"},
		"the operator applies none":   {input: imageless, defaults: amdImage, flags: "--spark=admission", fails: true, says: "denied: spec.image"},
		"each role is placed": {
			input: strings.Replace(checkedApplication, "instances: 2", amdImage, 1), flags: "--fail-on-warning",
			holds: map[string]string{"spec.driver.affinity": "", "spec.executor" + requires: `[["amd64"]]`},
		},
		"a schedule is placed": {
			input: "{apiVersion: sparkoperator.k8s.io/v1beta2, kind: ScheduledSparkApplication, metadata: {name: a}, spec: {schedule: '@daily', template: " +
				"{sparkVersion: 4.1.2, mainApplicationFile: 'local:///pi.py', driver: {serviceAccount: spark}, " + amdImage + "}}}",
			holds: map[string]string{"spec.template.driver" + requires: `[["amd64"]]`, "spec.template.executor" + requires: `[["amd64"]]`},
		},
		"a Connect server is placed": {
			input: "{apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, metadata: {name: a}, spec: " +
				"{sparkVersion: 4.1.2, server: {template: {spec: {serviceAccountName: spark}}}, " + amdImage + "}}",
			holds: map[string]string{"spec.server.template.spec" + requires: `[["amd64"]]`, "spec.executor.template.spec" + requires: `[["amd64"]]`},
		},
		"audit":                  {input: amdOnly, flags: "--placement=audit", says: "spec.driver: audit: would add", holds: map[string]string{"spec.driver.affinity": ""}},
		"a conflict":             {input: amdOnly + onArm, says: "warning: spec.driver: "},
		"a conflict that fails":  {input: amdOnly + onArm, flags: "--fail-on-warning", fails: true, says: "vendor/agent:3", holds: map[string]string{"metadata.name": `"pi"`}},
		"as does any workload's": {input: checkedCronJob, flags: "--architectures=arm64 --fail-on-warning", fails: true, says: "vendor/agent:3"},
	} {
		t.Run(name, func(t *testing.T) {
			stdout, stderr, err := checkWith(t, c.input, append(strings.Fields(c.flags), "--spark-defaults", fileWith(t, c.defaults), "-o", "json", "-")...)
			if errors.Is(err, errFindings) != c.fails || (err != nil && !c.fails) || !strings.Contains(stderr, c.says) || (c.says == "" && stderr != "") {
				t.Fatalf("got %v and %s", err, stderr)
			}
			for path, want := range c.holds {
				if got := gjson.Get(stdout, "items.0."+path).Raw; got != want {
					t.Errorf("%s is %s, want %s", path, got, want)
				}
			}
		})
	}
}

func TestCheckTakesDefaultsAlone(t *testing.T) {
	if stdout, stderr, err := checkWith(t, "", "--spark-defaults", fileWith(t, "driver: {memory: 2g}")); err != nil || stdout+stderr != "" {
		t.Errorf("sound defaults gave %v, %q and %q", err, stdout, stderr)
	}
	if _, _, err := checkWith(t, "", "--spark-defaults", fileWith(t, "driver: {memory: 2Gi}")); err == nil || !strings.Contains(err.Error(), `driver.memory: Invalid value: "2Gi"`) {
		t.Errorf("bad defaults gave %v", err)
	}
}

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "defaults.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
