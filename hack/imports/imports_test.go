// Package imports_test holds the module to the layers of docs/architecture.md.
package imports_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/usher/usher/"

type layer int

// A package may import its own layer and those above it in this list.
const (
	apis layer = iota
	pure
	// clients talk to registries, the cluster or files, for the layers below in this list.
	clients
	admission
	reconcilers
	server
	commands
	tests
)

// layers places each package, with all below its folder.
var layers = map[layer][]string{
	apis: {"pkg/apis"},
	pure: {
		"internal/placement/archfilter", "internal/spark/cronspec", "internal/modes", "internal/admission/routes", "internal/placement/podreview", "internal/katib/search", "internal/kube/shape",
		"internal/mirroring/slicemirror", "internal/spark/sparkaddons", "internal/spark/sparksubmit", "internal/katib/stall", "internal/cli/table",
		"internal/katib/trialspec", "internal/version", "internal/kube/turns", "internal/kube/decode", "internal/kube/fielderrors", "internal/kube/quantity",
	},
	clients: {
		"certs", "internal/placement/cloudauth", "internal/placement/imagearch", "internal/kube/manifest", "internal/kube", "internal/placement/placer",
		"internal/kube", "internal/katib/triallogs", "internal/katib/trialmetrics", "internal/katib/trialmetrics", "internal/cli/workloads",
		"internal/katib/unchecked", "internal/kube/controllers", "internal/kube/stored",
	},
	admission:   {"internal/admission/admit", "internal/admission/probe", "internal/admission/review", "pkg/mutate", "pkg/validate"},
	reconcilers: {"internal/katib/setup", "pkg/reconcilers"},
	server:      {"internal/server"},
	commands:    {"cmd", "internal/cli/archreport", "internal/cli/check", "internal/cli/doctor", "internal/cli/leaderboard"},
	tests: {
		"bench", "e2e", "hack", "internal/testing/sparkcli", "internal/testing/testenv", "internal/testing/testmirror", "internal/testing/testnode",
		"internal/testing/testregistry",
	},
}

// outside are the ways to reach the world, which a pure package has no use for.
var outside = []string{"net/http", "os", "os/exec", "k8s.io/client-go/kubernetes", "k8s.io/client-go/rest", "sigs.k8s.io/controller-runtime/pkg/client"}

func layerOf(pkg string) (layer, bool) {
	for l, folders := range layers {
		if slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(pkg+"/", module+folder+"/") }) {
			return l, true
		}
	}
	return 0, false
}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("listing the packages: %v", err)
	}
	for line := range strings.Lines(string(listing)) {
		names := strings.Fields(line)
		pkg, imports := names[0], names[1:]
		own, placed := layerOf(pkg)
		if !placed {
			t.Errorf("%s is in no layer: add it to one", pkg)
			continue
		}
		for _, imported := range imports {
			if theirs, ours := layerOf(imported); ours && theirs > own {
				t.Errorf("%s imports %s, against the direction of the layers", pkg, imported)
			}
			if own <= pure && slices.Contains(outside, imported) {
				t.Errorf("%s is pure, but imports %s", pkg, imported)
			}
		}
	}
}
