package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
)

// longestLine is the longest value that is shown on its field's line.
const longestLine = 60

type example struct {
	*manifest.Object
	// baseline is what the API server stores when Usher is not there. It is nil for a broken example.
	baseline *unstructured.Unstructured
}

// readExamples must run before Usher is installed, so that its changes can be distinguished from the API server's own.
func readExamples(ctx context.Context, kube client.Client) ([]example, error) {
	objects, err := manifest.Read([]string{"examples"}, os.Stdin)
	if err != nil {
		return nil, err
	}
	examples := make([]example, len(objects))
	for i, object := range objects {
		examples[i].Object = object
		if strings.Contains(filepath.Base(object.Source), "broken") {
			continue
		}
		examples[i].baseline = object.DeepCopy()
		examples[i].baseline.SetNamespace(metav1.NamespaceDefault)
		if err := kube.Create(ctx, examples[i].baseline, client.DryRunAll); err != nil {
			return nil, fmt.Errorf("%s: %w", object, err)
		}
	}
	return examples, nil
}

// applyExamples fails unless the examples with "broken" in their names are denied, and no others.
func applyExamples(ctx context.Context, cluster *testenv.Cluster, examples []example) error {
	kube, warnings := cluster.WarnedClient(cluster.Config)
	for _, example := range examples {
		fmt.Printf("\n%s\n", example)
		broken, stored := example.baseline == nil, example.DeepCopy()
		stored.SetNamespace(metav1.NamespaceDefault)
		switch err := kube.Create(ctx, stored, client.FieldValidation(metav1.FieldValidationStrict)); {
		case broken && apierrors.IsInvalid(err):
			showDenial(err)
		case err != nil:
			return err
		case broken:
			return fmt.Errorf("%s should have been denied", example)
		default:
			showChanges(example.baseline, stored)
		}
		for warning := range strings.Lines(warnings.Take()) {
			fmt.Println("  warning:", strings.TrimSpace(warning))
		}
	}
	return nil
}

func showDenial(err error) {
	for _, cause := range err.(apierrors.APIStatus).Status().Details.Causes {
		fmt.Printf("  denied: %s: %s\n", cause.Field, cause.Message)
	}
}

func showChanges(baseline, stored *unstructured.Unstructured) {
	// Decoded JSON always encodes.
	specOf := func(object *unstructured.Unstructured) []byte {
		return builders.Must(json.Marshal(map[string]any{"spec": object.Object["spec"]}))
	}
	changes := builders.Must(jsonpatch.CreatePatch(specOf(baseline), specOf(stored)))
	if len(changes) == 0 {
		fmt.Println("  admitted unchanged")
	}
	slices.SortFunc(changes, func(a, b jsonpatch.Operation) int { return strings.Compare(a.Path, b.Path) })
	for _, change := range changes {
		value, _ := json.Marshal(change.Value)
		if len(value) > longestLine && value[0] != '"' {
			block := builders.Must(yaml.JSONToYAML(value))
			value = []byte(strings.ReplaceAll("\n"+strings.TrimSpace(string(block)), "\n", "\n      "))
		} else {
			value = append([]byte(" "), value...)
		}
		fmt.Printf("  + %s:%s\n", strings.ReplaceAll(change.Path[1:], "/", "."), value)
	}
}
