package testenv

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/usher/usher/internal/kube/manifest"
)

// KubeVersion is for `helm template`. A Helm that was built by `go install` assumes one that the chart refuses.
const KubeVersion = "--kube-version=1.34.0"

var helm = sync.OnceValues(func() (string, error) { return Tool("helm4") })

// valueOfFlag maps the flags that decide an installation's rights or webhooks to the chart's values.
var valueOfFlag = map[string]string{
	"placement": "placement.mode", "spark": "spark.mode", "experiments": "experiments.mode", "mirroring": "mirroring.mode",
	"global-pull-secret":       "placement.globalPullSecret",
	"spark-ingress-url-format": "spark.ingress.urlFormat",
}

// chart is what the chart renders for one installation, without hooks and CRDs.
type chart []*manifest.Object

// renderChart gives the chart the values that a user would set to get the flags.
func renderChart(ownNamespace string, namespaces, flags []string) (chart, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	program, err := helm()
	if err != nil {
		return nil, err
	}
	values, err := json.Marshal(valuesFor(namespaces, flags))
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	command := exec.Command(program, "template", "usher", filepath.Join(root, "deploy", "webhook"),
		"--namespace="+ownNamespace, KubeVersion, "--no-hooks", "--values=-")
	command.Stdin, command.Stderr = bytes.NewReader(values), &stderr
	text, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("rendering the chart: %w\n%s", err, &stderr)
	}
	return manifest.Parse("the chart", bytes.NewReader(text))
}

func valuesFor(namespaces, flags []string) map[string]any {
	values := map[string]any{}
	set := func(path string, value any) {
		// This fails only for a path through a value that is no object.
		_ = unstructured.SetNestedField(values, value, strings.Split(path, ".")...)
	}
	set("image.repository", "registry.invalid/usher")
	set("crds.install", false)
	// A busy test machine is slower than any cluster.
	set("webhooks.timeoutSeconds", int64(30))
	set("placement.timeoutSeconds", int64(30))
	for _, job := range jobs {
		set(job+".mode", "off")
		set(job+".namespaces", anyList(namespaces))
	}
	for _, flag := range flags {
		switch name, value := splitFlag(flag); {
		case valueOfFlag[name] != "":
			set(valueOfFlag[name], value)
		case name == "spark-driver-ingress":
			set("spark.ingress.driverPorts", value != "false")
		case name == "authorize-submitter":
			set("experiments.authorizeSubmitter", value != "false")
		case name == "architectures" && value == "all":
			set("placement.architectures", value)
		case name == "architectures":
			set("placement.architectures", anyList(strings.Split(value, ",")))
		case name == "trial-kinds":
			set("experiments.trialKinds", trialKinds(value))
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

func anyList(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

func splitFlag(flag string) (name, value string) {
	name, value, _ = strings.Cut(strings.TrimPrefix(flag, "--"), "=")
	return name, value
}

// overridden returns flags, followed by more, which replace those of the same name. Some flags would otherwise add up.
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
func decodeAll[T any](c chart, kinds ...string) ([]T, error) {
	var typed []T
	for _, object := range c {
		if slices.Contains(kinds, object.GetKind()) {
			var one T
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &one); err != nil {
				return nil, fmt.Errorf("%s: %w", object, err)
			}
			typed = append(typed, one)
		}
	}
	return typed, nil
}

// serverFlags returns the arguments of the chart's Deployment.
func (c chart) serverFlags() ([]string, error) {
	deployments, err := decodeAll[appsv1.Deployment](c, "Deployment")
	if err != nil {
		return nil, err
	}
	return deployments[0].Spec.Template.Spec.Containers[0].Args, nil
}
