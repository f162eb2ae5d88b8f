package experimentadmission_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	registryv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// startWithTrainer runs Usher beside a registry that holds the image of the language model's trainer.
func startWithTrainer(t *testing.T) *testenv.Usher {
	t.Helper()
	registry := testregistry.Start(testregistry.Options{})
	t.Cleanup(registry.Close)
	image, err := mutate.Config(testregistry.Image("linux/amd64"), registryv1.Config{Entrypoint: []string{"torchrun", "train.py"}})
	testenv.Must(t, err)
	registry.Push("trainer:1", image)
	return cluster.Usher(t, "--experiments=full", "--collector-image=registry.example/usher:1", "--insecure-registry="+registry.Host(),
		"--registry-mirror=registry.example="+registry.Host(), "--allowed-registry="+registry.Host())
}

// podFor returns the pod that the training operator would make for a trial, fit for restricted Pod Security.
func podFor(t *testing.T, trial *katib.Trial, role string) *corev1.Pod {
	t.Helper()
	job, err := trialspec.Job(trial, "unused")
	testenv.Must(t, err)
	pod := &corev1.Pod{}
	testenv.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(trialspec.PodTemplates(job, nil)[0].Object, pod))
	pod.Namespace, pod.GenerateName = trial.Namespace, role+"-"
	// The cluster has no training operator, so the Trial stands in for the job that would own the pod.
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(trial, katib.GroupVersion.WithKind("Trial"))}
	pod.Labels["training.kubeflow.org/job-role"] = role
	pod.Spec.Containers[0].SecurityContext = &corev1.SecurityContext{
		RunAsNonRoot:             new(true),
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	return pod
}

func TestTrialPods(t *testing.T) {
	t.Parallel()
	ctx, usher := t.Context(), startWithTrainer(t)
	testenv.Must(t, cluster.Client.Patch(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: usher.Namespace}},
		mergePatch(`{"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`)))
	exp := loadTyped(t, tuneModel, usher.Namespace)
	exp.Spec.MetricsCollectorSpec.Collector = &katib.CollectorSpec{Kind: katib.FileCollector}
	testenv.Must(t, cluster.Client.Create(ctx, exp))
	trial := firstTrial(t, exp)

	t.Run("a primary pod gets its shell and a restricted sidecar", func(t *testing.T) {
		testenv.Eventually(t, func() error {
			lax := podFor(t, trial, "master")
			lax.Spec.Containers[0].SecurityContext = nil
			if err := cluster.Client.Create(ctx, lax, client.DryRunAll); !strings.Contains(fmt.Sprint(err), "violates PodSecurity") {
				return fmt.Errorf("restricted is not yet enforced: %w", err)
			}
			// A lookup that a busy machine makes late falls back on the arguments alone.
			pod := podFor(t, trial, "master")
			script := "torchrun train.py " + strings.Join(pod.Spec.Containers[0].Args, " ")
			testenv.Must(t, cluster.Client.Create(ctx, pod))
			testenv.Contains(t, pod.Spec.InitContainers, trialspec.CollectorContainer, "registry.example/usher:1")
			if got := slices.Concat(pod.Spec.Containers[0].Command, pod.Spec.Containers[0].Args); !slices.Equal(got, []string{"sh", "-c", script}) {
				return fmt.Errorf("the command is %q", got)
			}
			return nil
		})
	})

	t.Run("other pods get neither", func(t *testing.T) {
		worker, stray := podFor(t, trial, "worker"), podFor(t, trial, "master")
		stray.Labels[katib.LabelTrialName] = "gone"
		for _, pod := range []*corev1.Pod{worker, stray} {
			testenv.Must(t, cluster.Client.Create(ctx, pod))
			if len(pod.Spec.InitContainers) > 0 || len(pod.Spec.Containers[0].Command) > 0 {
				t.Errorf("%s became %+v", pod.Name, pod.Spec)
			}
		}
		testenv.Contains(t, worker.Spec.Containers[0].Env, katib.EnvTrialName, trial.Name)
	})

	t.Run("unknown fields survive, and a second call changes nothing", func(t *testing.T) {
		pod := fmt.Appendf(nil, `{"future": 1, "metadata": {"future": 1, "ownerReferences": [{"controller": true, "uid": %q}],
			"labels": {%q: %q, "training.kubeflow.org/job-role": "master"}},
			"spec": {"future": 1, "volumes": [{"future": 1}], "initContainers": [{"future": 1}],
			"containers": [{"future": 1, "name": "pytorch", "command": ["a b"], "env": [{"future": 1}], "volumeMounts": [{"future": 1}]}]}}`,
			trial.UID, katib.LabelTrialName, trial.Name)
		patch, err := jsonpatch.DecodePatch(patchForPod(t, usher, pod))
		testenv.Must(t, err)
		patched, err := patch.Apply(pod)
		testenv.Must(t, err)
		testenv.Contains(t, string(patched), trialspec.CollectorContainer)
		if strings.Count(string(patched), "future") != strings.Count(string(pod), "future") {
			t.Errorf("a field was lost: %s", patched)
		}
		if again := patchForPod(t, usher, patched); again != nil {
			t.Errorf("a second patch: %s", again)
		}
	})

	t.Run("a JobSet that only shares a trial's name is left alone", func(t *testing.T) {
		if patch := patchForPod(t, usher, fmt.Appendf(nil, `{"metadata": {"labels": {"jobset.sigs.k8s.io/jobset-name": %q}}}`, trial.Name)); patch != nil {
			t.Errorf("patched with %s", patch)
		}
	})
}

// patchForPod asks the route directly, since an API server drops the fields that it does not know.
func patchForPod(t *testing.T, usher *testenv.Usher, pod []byte) []byte {
	t.Helper()
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: usher.Authority.Pool()}}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Post(usher.URL()+"/mutate/trial-pods", "application/json", strings.NewReader(fmt.Sprintf(
		`{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request":
			{"operation": "CREATE", "namespace": %q, "kind": {"version": "v1", "kind": "Pod"}, "object": %s}}`, usher.Namespace, pod)))
	testenv.Must(t, err)
	defer response.Body.Close()
	var answer admissionv1.AdmissionReview
	testenv.Must(t, json.NewDecoder(response.Body).Decode(&answer))
	if !answer.Response.Allowed {
		t.Fatalf("refused: %v", answer.Response.Result)
	}
	return answer.Response.Patch
}
