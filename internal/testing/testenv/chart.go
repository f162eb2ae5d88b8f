package testenv

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/testing/builders"
)

// KubeVersion is for `helm template`. A Helm that was built by `go install` assumes a version that the chart rejects.
const KubeVersion = "--kube-version=1.34.0"

var helm = sync.OnceValues(func() (string, error) { return Tool("helm4") })

// valueOfFlag maps the flags that decide an installation's permissions or webhooks to the chart's values.
var valueOfFlag = map[string]string{
	"placement": "placement.mode", "spark": "spark.mode", "experiments": "experiments.mode", "mirroring": "mirroring.mode",
	"global-pull-secret":       "placement.globalPullSecret",
	"spark-ingress-url-format": "spark.ingress.urlFormat",
	"spark-gateway":            "spark.ingress.gateway",
}

// valueOfSwitch does the same for the flags that are true or false.
var valueOfSwitch = map[string]string{
	"spark-driver-ingress": "spark.ingress.driverPorts",
	"spark-driver-logs":    "spark.readDriverLogs",
	"spark-network-policy": "spark.networkPolicy",
	"db-manager":           "experiments.dbManager.enabled",
	"authorize-submitter":  "experiments.authorizeSubmitter",
}

// chart is what the chart renders for one installation, without hooks and CRDs.
type chart []*manifest.Object

// renderChart gives the chart the values that a user would set to get the flags.
func renderChart(ownNamespace string, namespaces, flags []string) (chart, error) {
	program, err := helm()
	if err != nil {
		return nil, err
	}
	args := []string{"template", "usher", "deploy/webhook", "--namespace=" + ownNamespace, KubeVersion, "--no-hooks"}
	for path, value := range valuesFor(namespaces, flags) {
		args = append(args, "--set-json="+path+"="+string(builders.Must(json.Marshal(value))))
	}
	text, err := output(program, args...)
	if err != nil {
		return nil, fmt.Errorf("rendering the chart: %w", err)
	}
	return manifest.Parse("the chart", strings.NewReader(text))
}

// valuesFor returns the chart's values by their dotted paths.
func valuesFor(namespaces, flags []string) map[string]any {
	values := map[string]any{
		"image.repository": "registry.invalid/usher",
		"crds.install":     false,
		// A busy test machine is slower than any cluster.
		"webhooks.timeoutSeconds":  30,
		"placement.timeoutSeconds": 30,
	}
	for _, component := range []string{"placement", "spark", "experiments", "mirroring"} {
		values[component+".mode"] = "off"
		values[component+".namespaces"] = append([]string{}, namespaces...)
	}
	for _, flag := range flags {
		switch name, value := splitFlag(flag); {
		case valueOfFlag[name] != "":
			values[valueOfFlag[name]] = value
		case valueOfSwitch[name] != "":
			values[valueOfSwitch[name]] = value != "false"
		case name == "architectures" && value == "all":
			values["placement.architectures"] = value
		case name == "architectures":
			values["placement.architectures"] = strings.Split(value, ",")
		case name == "trial-kinds":
			values["experiments.trialKinds"] = trialKinds(value)
		}
	}
	return values
}

func trialKinds(list string) (kinds []any) {
	for name := range strings.SplitSeq(list, ",") {
		kind := schema.ParseGroupKind(name)
		resource, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
		kinds = append(kinds, map[string]any{"group": kind.Group, "kind": kind.Kind, "resource": resource.Resource})
	}
	return kinds
}

func splitFlag(flag string) (name, value string) {
	name, value, _ = strings.Cut(strings.TrimPrefix(flag, "--"), "=")
	return name, value
}

// overridden returns flags, followed by more, which replace those of the same name. Repeatable flags would otherwise accumulate.
func overridden(flags []string, more ...string) []string {
	return append(slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		name, _ := splitFlag(flag)
		return slices.ContainsFunc(more, func(other string) bool {
			otherName, _ := splitFlag(other)
			return otherName == name
		})
	}), more...)
}

// decodeAll returns the chart's objects of the kinds, which must all have the layout of T.
func decodeAll[T any](c chart, kinds ...string) (typed []T) {
	for _, object := range c {
		if slices.Contains(kinds, object.GetKind()) {
			var one T
			utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &one))
			typed = append(typed, one)
		}
	}
	return typed
}
