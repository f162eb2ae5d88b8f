// Package imports_test holds the module to the layers of docs/architecture.md.
package imports_test

import (
	"cmp"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/usher/usher/"

// layers lists folders in the order of their imports. A package may import its own line and the lines before it.
// It belongs to the longest folder that holds it.
var layers = [][]string{
	{"pkg/apis", "internal/modes", "internal/version"},
	{"internal/kube", "internal/admission", "certs"},
	subjects,
	{"pkg/mutate", "pkg/validate", "internal/admission/admit", "internal/admission/probe", "internal/spark/defaults", "internal/spark/sparkpod"},
	{"pkg/reconcilers", "internal/katib/setup"},
	{"internal/server", "internal/cli"},
	{"cmd"},
	{"internal/testing", "e2e", "bench", "hack"},
}

// subjects never import each other.
var subjects = []string{"internal/placement", "internal/spark", "internal/katib", "internal/mirroring"}

// lastLine is, for the folders that may not use all the lines before their own, the last that they may. The first is 1.
var lastLine = map[string]int{"internal/server": 2, "internal/cli": 4}

// pure are the folders that do no I/O, and so import nothing of outside and none of our packages that are not pure.
var pure = []string{
	"pkg/apis", "pkg/validate", "internal/modes", "internal/version", "internal/admission/routes", "internal/cli/table",
	"internal/kube/decode", "internal/kube/eventnote", "internal/kube/fielderrors", "internal/kube/quantity", "internal/kube/shape", "internal/kube/turns",
	"internal/placement/archfilter", "internal/placement/podreview", "internal/mirroring",
	"internal/spark/cronspec", "internal/spark/driverlog", "internal/spark/kueue", "internal/spark/quota", "internal/spark/sparkaddons", "internal/spark/sparksubmit",
	"internal/katib/collector", "internal/katib/earlystop", "internal/katib/search", "internal/katib/stall", "internal/katib/trialmetrics", "internal/katib/trialspec",
}

var outside = []string{"net/http", "os", "os/exec", "k8s.io/client-go/kubernetes", "k8s.io/client-go/rest", "sigs.k8s.io/controller-runtime/pkg/client"}

func within(pkg, folder string) bool { return strings.HasPrefix(pkg+"/", module+folder+"/") }

func isPure(pkg string) bool {
	return slices.ContainsFunc(pure, func(folder string) bool { return within(pkg, folder) })
}

// placeOf returns a package's line and folder in layers, or 0.
func placeOf(pkg string) (line int, folder string) {
	for i, folders := range layers {
		for _, candidate := range folders {
			if within(pkg, candidate) && len(candidate) > len(folder) {
				line, folder = i+1, candidate
			}
		}
	}
	return line, folder
}

// whyNot returns the rule that an import breaks, or "".
func whyNot(pkg, imported string) string {
	line, folder := placeOf(pkg)
	theirLine, theirFolder := placeOf(imported)
	switch {
	case isPure(pkg) && (slices.Contains(outside, imported) || theirLine > 0 && !isPure(imported)):
		return "a pure package does no I/O"
	case folder == theirFolder:
		return ""
	case theirLine > cmp.Or(lastLine[folder], line):
		return "that is against the order of the layers"
	case slices.Contains(subjects, folder) && slices.Contains(subjects, theirFolder):
		return "one subject does not import another"
	}
	return ""
}

func TestEachRuleCanBeBroken(t *testing.T) {
	for pkg, imported := range map[string]string{
		"internal/kube/stored":      module + "internal/spark/cronspec",
		"internal/katib/search":     module + "internal/spark/cronspec",
		"internal/admission/review": module + "pkg/validate",
		"internal/server":           module + "internal/katib/stall",
		"internal/cli/check":        module + "pkg/reconcilers/trial",
		"internal/katib/triallogs":  module + "internal/katib/setup",
		"internal/katib/stall":      module + "internal/kube/controllers",
		"internal/spark/cronspec":   "os",
	} {
		if whyNot(module+pkg, imported) == "" {
			t.Errorf("%s may import %s", pkg, imported)
		}
	}
}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{len .Doc}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("listing the packages: %v", err)
	}
	for entry := range strings.Lines(string(listing)) {
		words := strings.Fields(entry)
		pkg, documented, imports := words[0], words[1] != "0", words[2:]
		if line, _ := placeOf(pkg); line == 0 {
			t.Errorf("%s is in no layer: add it to one", pkg)
			continue
		}
		if !documented && within(pkg, "internal") {
			t.Errorf("%s has no package comment: say what belongs there", pkg)
		}
		for _, imported := range imports {
			if why := whyNot(pkg, imported); why != "" {
				t.Errorf("%s imports %s, but %s", pkg, imported, why)
			}
		}
	}
}
