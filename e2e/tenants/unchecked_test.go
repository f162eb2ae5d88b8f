package tenants_test

import (
	"os/exec"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestTheMoveToFullReportsUncheckedObjects(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	other := create(t, example(t, "experiment-spark.yaml", namespace, "other-kind", "{}"))
	plain := create(t, builders.Experiment(namespace, "plain-job", 1, 1))
	bare := create(t, &katib.Trial{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "bare"}, Spec: katib.TrialSpec{
		Objective: plain.Spec.Objective, RunSpec: plain.Spec.TrialTemplate.TrialSpec, PrimaryContainerName: "train",
		MetricsCollector: katib.MetricsCollectorSpec{Collector: &katib.CollectorSpec{Kind: katib.StdOutCollector}},
	}})

	program, err := testenv.UsherProgram()
	testenv.Must(t, err)
	// Other tests' installations are findings too, so the exit code says nothing here.
	output, _ := exec.CommandContext(t.Context(), program, "doctor", "--kubeconfig", cluster.Kubeconfig, "--before-install",
		"--experiments-namespaces", namespace).CombinedOutput()
	testenv.Contains(t, string(output), "Experiment "+namespace+"/other-kind (SparkApplication)")
	checkAbsent(t, string(output), "plain-job")

	cluster.UsherIn(t, []string{namespace}, "--experiments=full")
	testenv.Contains(t, await(t, bare, "status.conditions.1", "").Get("status.conditions"), "NoExperiment")
	awaitWarning(t, other, "RightsNotChecked")
	await(t, plain, "status.trialsRunning", "1")
}
