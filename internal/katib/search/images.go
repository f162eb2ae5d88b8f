package search

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// maxNameBytes leaves room for the name of an experiment, in that of a pod.
const maxNameBytes = 22

// Images maps the name of an algorithm to the image of its service. It is a flag's value.
type Images map[string]string

// ImagesUsage describes that flag.
const ImagesUsage = "The algorithms that run as Katib's suggestion services, each as NAME=IMAGE; one replaces a built-in algorithm of its name"

// DefaultImages has the one algorithm of Katib's that is not built in.
func DefaultImages() Images { return Images{"enas": "ghcr.io/kubeflow/katib/suggestion-enas:v0.19.0"} }

// For returns the image of an experiment's algorithm, or "" if no service runs it.
func (images Images) For(spec *v1beta1.ExperimentSpec) string {
	if spec.Algorithm == nil {
		return ""
	}
	return images[spec.Algorithm.AlgorithmName]
}

// Set replaces all the images.
func (images *Images) Set(text string) error {
	*images = Images{}
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		name, image, _ := strings.Cut(strings.TrimSpace(entry), "=")
		if image == "" || len(name) > maxNameBytes || len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("%q must be NAME=IMAGE, with a name of at most %d of a-z, 0-9 and -", entry, maxNameBytes)
		}
		(*images)[name] = image
	}
	return nil
}

func (images *Images) String() string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(*images)) {
		entries = append(entries, name+"="+(*images)[name])
	}
	return strings.Join(entries, ",")
}

// Type names the value in the help.
func (*Images) Type() string { return "images" }
