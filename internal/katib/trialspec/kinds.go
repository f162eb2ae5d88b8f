package trialspec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds that are handled specially.
var (
	JobKind      = schema.GroupKind{Group: "batch", Kind: "Job"}
	SparkKind    = schema.GroupKind{Group: "sparkoperator.k8s.io", Kind: "SparkApplication"}
	TrainJobKind = schema.GroupKind{Group: "trainer.kubeflow.org", Kind: "TrainJob"}

	workflowKind = schema.GroupKind{Group: "argoproj.io", Kind: "Workflow"}
)

// Kinds lists the kinds that a trial may run. As a flag it is written Kind.group, separated by commas.
type Kinds []schema.GroupKind

// DefaultKinds returns the kinds that have default conditions.
func DefaultKinds() Kinds {
	kinds := Kinds{JobKind}
	for _, kind := range []string{"TFJob", "PyTorchJob", "XGBoostJob", "MPIJob"} {
		kinds = append(kinds, schema.GroupKind{Group: "kubeflow.org", Kind: kind})
	}
	return append(kinds, TrainJobKind, SparkKind)
}

// Allows reports whether kind is in the list.
func (k Kinds) Allows(kind schema.GroupKind) bool { return slices.Contains(k, kind) }

// String returns the list as Set takes it.
func (k Kinds) String() string {
	names := make([]string, len(k))
	for i, kind := range k {
		names[i] = kind.String()
	}
	return strings.Join(names, ",")
}

// Set replaces the list.
func (k *Kinds) Set(list string) error {
	var kinds Kinds
	for name := range strings.SplitSeq(list, ",") {
		kind := schema.ParseGroupKind(strings.TrimSpace(name))
		if kind.Kind == "" || !unicode.IsUpper(rune(kind.Kind[0])) || strings.Contains(name, "/") || versioned.MatchString(kind.Group) {
			return fmt.Errorf("%q is not a kind: write Kind.group with no version, as in Job.batch", name)
		}
		kinds = append(kinds, kind)
	}
	*k = kinds
	return nil
}

// Type names the flag's value in help.
func (*Kinds) Type() string { return "kinds" }

// versioned matches the group of Kind.version.group, which is how Katib's own flag is written.
var versioned = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?(\.|$)`)
