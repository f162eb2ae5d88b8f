//go:build live && peers

package live

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const katibNamespace = "kubeflow"

// buildPostgres puts PostgreSQL at the path that it was built for, in an image that has glibc.
const buildPostgres = `set -euo pipefail
tar -c --owner 0 --group 0 --mode a+rX --exclude include --exclude '*.a' "${USHER_POSTGRES%/bin/*}" | crane append --new_layer - --base "$USHER_SPARK_IMAGE" --new_tag "$1"
crane mutate "$1" --env "PATH=${USHER_POSTGRES%/*}:/bin"`

const startPostgres = `#!/bin/sh -e
initdb --username "$POSTGRES_USER" --auth trust
echo "create database $POSTGRES_DB" | postgres --single postgres
echo "host all all all trust" >>"$PGDATA/pg_hba.conf"
exec postgres -h '*'
`

// installKatib applies Katib's own manifests for PostgreSQL. Its UI is left out, and goptuna serves every algorithm.
func installKatib(t testing.TB) {
	t.Helper()
	images := map[string]string{}
	for name, variable := range map[string]string{
		"katib-controller": "USHER_KATIB_CONTROLLER", "katib-db-manager": "USHER_KATIB_DB_MANAGER", "file-metrics-collector": "USHER_KATIB_COLLECTOR", "suggestion": "USHER_GOPTUNA",
	} {
		images[name] = pushImage(t, name, "/"+name, map[string][]byte{name: readProgram(t, variable)})
	}
	base := registryHost + "/postgres-base:latest"
	_, err := runCommand(t.Context(), "bash", "-c", buildPostgres, "build", base)
	noError(t, err)
	postgres := pushImageOn(t, base, "postgres", "/start", map[string][]byte{"start": []byte(startPostgres)})

	manifests := kubectl(t, "kustomize", filepath.Join(requireEnv(t, "USHER_KATIB_SOURCE"), "manifests", "v1beta1", "installs", "katib-standalone-postgres"))
	var kept []string
	for manifest := range strings.SplitSeq(manifests, "\n---\n") {
		if !strings.Contains(manifest, "name: katib-ui") && !strings.Contains(manifest, "kind: PersistentVolumeClaim\n") {
			kept = append(kept, manifest)
		}
	}
	manifests = regexp.MustCompile(`ghcr.io/kubeflow/katib/[a-z-]+:v[0-9.]+`).ReplaceAllStringFunc(strings.Join(kept, "\n---\n"), func(image string) string {
		name, _, _ := strings.Cut(path.Base(image), ":")
		return cmp.Or(images[name], images["suggestion"])
	})
	manifests = regexp.MustCompile(`image: postgres:\S+`).ReplaceAllLiteralString(manifests, "image: "+postgres)
	manifests = regexp.MustCompile(`persistentVolumeClaim:\s+claimName: katib-postgres`).ReplaceAllLiteralString(manifests, "emptyDir: {}")
	file := filepath.Join(t.TempDir(), "katib.yaml")
	noError(t, os.WriteFile(file, []byte(manifests), 0o600))
	t.Cleanup(func() {
		// Katib's controller must still be there to remove its finalizers, unless Usher has taken over.
		kubectl(t, "delete", "experiments,trials", "--all", "--all-namespaces", "--timeout", timeout.String())
		kubectl(t, "delete", "--ignore-not-found", "--filename", file)
	})
	dumpOnFailure(t, katibNamespace)
	kubectl(t, "apply", "--filename", file)
	kubectl(t, "wait", "--namespace", katibNamespace, "--for=condition=Available", "deployments", "--all", "--timeout", timeout.String())
}

// katibsNamespace creates a namespace whose trials get Katib's collector.
func katibsNamespace(t testing.TB) string {
	return createNamespace(t, metav1.ObjectMeta{GenerateName: "tune-", Labels: map[string]string{"katib.kubeflow.org/metrics-collector-injection": "enabled"}})
}

func TestPeerKatibController(t *testing.T) {
	withoutUsher(t)
	installKatib(t)
	namespace, steps := katibsNamespace(t), stepsOf(t, "katib-migration.md", "Move to Usher", 5)

	flawed := heldExperiment(t, namespace, "flawed", 1)
	flawed.Spec.Parameters[0].FeasibleSpace = katib.FeasibleSpace{Min: "9", Max: "1"}
	running := heldExperiment(t, namespace, "running", 8)
	checkBeside(t, "experiments", heldExperiment(t, namespace, "valid", 1), flawed, "spec.parameters[0].feasibleSpace.min", func(mode string) {
		exp := heldExperiment(t, namespace, mode, 2)
		noError(t, kube.Create(t.Context(), exp))
		if mode == "audit" {
			noError(t, kube.Create(t.Context(), running))
		}
		finishExperiment(t, exp, nil)
		finishTrials(t, running, running.Status.TrialsSucceeded+2)
	})
	results, work := resultsOf(t, running), snapshot(t, namespace, "experiments,trials")
	final := snapshot(t, namespace, "experiments,trials", "--selector", katib.LabelExperimentName+"=audit")
	final = append(final, snapshot(t, namespace, "experiment/audit", "experiment/admission")...)

	for i, step := range steps {
		if step(); i == 1 {
			recordObjects(t, "e2e/experiments/testdata/katib.jsonl", namespace, "experiments,suggestions,trials,jobs")
		}
	}
	awaitUsher(t)
	finishExperiment(t, running, results)
	wantKept(t, work, "spec")
	wantKept(t, final, "status")
	eventually(t, "nothing of Katib's is left, and each experiment has a Suggestion", func(context.Context) error {
		left, suggestions := kubectl(t, "get", "deployments,services,pods,jobs", "--namespace", namespace, "--output=name"), snapshot(t, namespace, "suggestions")
		if left != "" || len(suggestions) != 3 {
			return fmt.Errorf("there are %d Suggestions, and:\n%s", len(suggestions), left)
		}
		return nil
	})
	// Katib's finalizers would block this.
	kubectl(t, "delete", "experiments", "--all", "--namespace", namespace, "--cascade=foreground", "--timeout", timeout.String())
}
