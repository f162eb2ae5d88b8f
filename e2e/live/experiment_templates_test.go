//go:build live

package live

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/testing/testenv"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// clientShapes is where the Python client's Experiments are kept, from examples/.
const clientShapes = "../e2e/experimentadmission/testdata/"

func TestExperimentTemplates(t *testing.T) {
	installUsher(t, nil)
	namespace, image := newNamespace(t, "templates"), pushTrainerImage(t)

	for format, script := range map[katib.FileFormat]string{
		katib.TextFormat: `echo loss=0; echo loss=$N > /out/metrics; sleep 1; printf loss=7 >> /out/metrics`,
		katib.JSONFormat: `umask 077; printf '{"loss": "%s"}\n{"a": NaN, "loss": 7}\n' $N > /out/metrics`,
	} {
		t.Run("File collector under restricted Pod Security, "+string(format), func(t *testing.T) {
			t.Parallel()
			exp := scriptExperiment(t, restrictedNamespace(t), "file", script, "5")
			exp.Spec.MetricsCollectorSpec = &katib.MetricsCollectorSpec{
				Collector: &katib.CollectorSpec{Kind: katib.FileCollector},
				Source:    &katib.SourceSpec{FileSystemPath: &katib.FileSystemPath{Path: "/out/metrics", Format: format}},
			}
			trainingContainer(t, exp)["securityContext"] = map[string]any{
				"runAsUser": int64(1000), "runAsNonRoot": true, "allowPrivilegeEscalation": false,
				"capabilities": map[string]any{"drop": []any{"ALL"}}, "seccompProfile": map[string]any{"type": "RuntimeDefault"},
			}
			noError(t, kube.Create(t.Context(), exp))
			got := awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason)[0].Status.Observation.Metrics
			if want := []katib.Metric{{Name: "loss", Min: "5", Max: "7", Latest: "7"}}; !slices.Equal(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}

	t.Run("tune() with a function", func(t *testing.T) {
		t.Parallel()
		exp := exampleExperiment(t, clientShapes+"tune-function.yaml", namespace, image)
		noError(t, kube.Create(t.Context(), exp))
		awaitExperimentEnd(t, exp, timeout, katib.ExperimentGoalReachedReason)
		best := exp.Status.CurrentOptimalTrial
		a, err := strconv.Atoi(best.ParameterAssignments[0].Value)
		if err != nil || best.Observation.Metrics[0].Max != strconv.Itoa(4*a) {
			t.Errorf("got %+v, want a result of four times a", best)
		}
	})

	t.Run("tune() with a language model", func(t *testing.T) {
		t.Parallel()
		installPyTorchJobKind(t)
		exp := exampleExperiment(t, clientShapes+"tune-language-model.yaml", namespace, image)
		noError(t, kube.Create(t.Context(), exp))
		awaitExperiment(t, exp, timeout, "a trial runs", func() bool { return exp.Status.TrialsRunning > 0 })
		if pod := runPyTorchMaster(t, namespace, exp.Status.RunningTrialList[0]); !slices.Equal(pod.Spec.Containers[0].Command, []string{"sh", "-c"}) {
			t.Errorf("the entrypoint was not joined under a shell: %+v", pod.Spec.Containers[0])
		}
		trial := awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason)[0]
		if got, want := trial.Status.Observation.Metrics[0].Latest, trial.Spec.ParameterAssignments[1].Value; got != want {
			t.Errorf("the trainer read r as %s, want %s", got, want)
		}
	})
}

func restrictedNamespace(t *testing.T) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: newNamespace(t, "restricted")}}
	noError(t, kube.Patch(t.Context(), namespace, client.RawPatch(types.MergePatchType,
		[]byte(`{"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`))))
	return namespace.Name
}

// pushTrainerImage adds to the shell image a bash, and an entrypoint that reports the r of its JSON argument as its loss.
func pushTrainerImage(t *testing.T) string {
	t.Helper()
	script := func(line string) []byte { return []byte("#!/bin/sh\n" + line + "\n") }
	return pushImage(t, "trainer", "/train", map[string][]byte{
		"bin/bash": script(`exec sh "$@"`),
		"train":    script(`echo "$4" | sed -n "s/^{\"r\": \"\([0-9]*\)\".*}$/{'train_loss': \1}/p"`),
	})
}

// installPyTorchJobKind serves the kind with no operator behind it.
func installPyTorchJobKind(t *testing.T) {
	t.Helper()
	crd := &unstructured.Unstructured{}
	noError(t, yaml.Unmarshal([]byte(testenv.LooseCRD("kubeflow.org", "v1", "PyTorchJob")), crd))
	noError(t, client.IgnoreAlreadyExists(kube.Create(t.Context(), crd)))
}

// runPyTorchMaster does the training operator's part: it runs a job's master pod, and reports its success.
func runPyTorchMaster(t *testing.T, namespace, name string) *corev1.Pod {
	t.Helper()
	job, pod := &unstructured.Unstructured{}, &corev1.Pod{}
	job.SetAPIVersion("kubeflow.org/v1")
	job.SetKind("PyTorchJob")
	noError(t, kube.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, job))
	noError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(trialspec.PodTemplates(job, nil)[0].Object, pod))
	pod.Namespace, pod.Name, pod.Spec.RestartPolicy = namespace, name+"-master-0", corev1.RestartPolicyNever
	pod.Labels["training.kubeflow.org/job-role"] = "master"
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, job.GroupVersionKind())}
	noError(t, kube.Create(t.Context(), pod))
	eventually(t, "the master has succeeded", func(ctx context.Context) error {
		if err := kube.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil || pod.Status.Phase == corev1.PodSucceeded {
			return err
		}
		return fmt.Errorf("it is %s", pod.Status.Phase)
	})
	noError(t, kube.Patch(t.Context(), job, client.RawPatch(types.MergePatchType,
		[]byte(`{"status": {"conditions": [{"type": "Succeeded", "status": "True"}]}}`))))
	return pod
}
