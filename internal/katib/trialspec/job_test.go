package trialspec

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	applypatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func jobWith(container string) string {
	return "{apiVersion: batch/v1, kind: Job, spec: {template: {spec: {containers: [{name: main, image: fit, " + container + "}]}}}}"
}

func trialFor(runSpec *v1beta1.Manifest) *v1beta1.Trial {
	trial := &v1beta1.Trial{Spec: v1beta1.TrialSpec{RunSpec: runSpec, PrimaryContainerName: "main", Labels: map[string]string{v1beta1.LabelTrialIndex: "0"}}}
	trial.Name, trial.Namespace, trial.Labels = "trial", "team", map[string]string{v1beta1.LabelExperimentName: "search"}
	return trial
}

func readingFile(trial *v1beta1.Trial) *v1beta1.Trial {
	trial.Spec.MetricsCollector = v1beta1.MetricsCollectorSpec{
		Collector: &v1beta1.CollectorSpec{Kind: v1beta1.FileCollector},
		Source:    &v1beta1.SourceSpec{FileSystemPath: &v1beta1.FileSystemPath{Path: "/out/metrics.log"}},
	}
	return trial
}

func decodePod(data []byte) *corev1.PodTemplateSpec {
	pod := &corev1.PodTemplateSpec{}
	return must(pod, json.Unmarshal(data, pod))
}

func podOf(job *unstructured.Unstructured) *corev1.PodTemplateSpec {
	return decodePod(must(json.Marshal(PodTemplates(job, nil)[0].Object)))
}

func patched(trial *v1beta1.Trial, pod *corev1.PodTemplateSpec, opts PodOptions) (*corev1.PodTemplateSpec, error) {
	ops, err := PodPatch(trial, pod, opts)
	if err != nil || len(ops) == 0 {
		return pod, err
	}
	return decodePod(must(must(applypatch.DecodePatch(must(json.Marshal(ops)))).Apply(must(json.Marshal(pod))))), nil
}

func TestAJobsPodsNeedNoWebhook(t *testing.T) {
	trial := readingFile(trialFor(must(render(jobWith("args: [%v], novelty: kept"), "1"))))
	job := must(Job(trial, "usher:1"))
	pod := podOf(job)
	want := map[string]string{v1beta1.LabelExperimentName: "search", v1beta1.LabelTrialName: "trial"}
	if diff := cmp.Diff(want, job.GetLabels()) + cmp.Diff(want, pod.Labels); diff != "" {
		t.Errorf("labels:\n%s", diff)
	}
	main, sidecar := pod.Spec.Containers[0], pod.Spec.InitContainers[0]
	if !slices.Contains(main.Env, corev1.EnvVar{Name: v1beta1.EnvTrialName, Value: "trial"}) || main.VolumeMounts[0].MountPath != "/out" {
		t.Errorf("the primary container is %+v", main)
	}
	if sidecar.Name != ReportingContainer(trial) || sidecar.Image != "usher:1" || sidecar.VolumeMounts[0].Name != main.VolumeMounts[0].Name ||
		!slices.Equal(sidecar.Args, []string{"collect", sidecar.VolumeMounts[0].MountPath + "/metrics.log"}) {
		t.Errorf("the sidecar is %+v", sidecar)
	}
	if unknown, _ := Conform(job, nil); len(unknown) != 1 {
		t.Errorf("want the one unknown field to survive, got %v", unknown)
	}
	if again := must(PodPatch(trial, pod, PodOptions{})); len(again) > 0 {
		t.Errorf("a second patch: %v", again)
	}
	if _, err := Job(trial, ""); !errors.Is(err, errNoCollectorImage) {
		t.Errorf("with no image: %v", err)
	}
}

// A Trial may have been stored with no admission.
func TestJobRefusesAnExpensiveTrial(t *testing.T) {
	const pod = `{"template": {"spec": {"containers": [{"name": "main", "resources": {"limits": {"cpu": "%s"}}}]}}}`
	const cpu = "spec.runSpec.spec.template.spec.containers[0].resources.limits[cpu]: "
	for name, tc := range map[string]struct {
		spec   string
		labels int
		want   string
	}{
		"an exponent":            {spec: fmt.Sprintf(pod, "1e-9999"), want: cpu},
		"after a no-break space": {spec: fmt.Sprintf(pod, "\u00a01e-9999"), want: cpu},
		"many pod templates":     {spec: "[" + strings.Repeat(fmt.Sprintf(pod, "1")+",", 65) + "0]", want: "more than 64 pod templates"},
		"many labels":            {spec: fmt.Sprintf(pod, "1"), labels: 513, want: "metadata.labels: "},
	} {
		trial := trialFor(&v1beta1.Manifest{})
		if err := json.Unmarshal([]byte(`{"apiVersion": "batch/v1", "kind": "Job", "spec": `+tc.spec+"}"), trial.Spec.RunSpec); err != nil {
			t.Fatal(err)
		}
		for i := range tc.labels {
			trial.Labels[fmt.Sprint(i)] = ""
		}
		if _, err := Job(trial, ""); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", name, err, tc.want)
		}
	}
}

func TestTheCollectorSharesAMountAndAUser(t *testing.T) {
	for user, want := range map[string]int64{"1000": 1000, "0": 65532} {
		manifest := jobWith("securityContext: {runAsUser: %v}, volumeMounts: [{name: data, mountPath: /out/, subPath: a}]")
		pod := podOf(must(Job(readingFile(trialFor(must(render(manifest, user)))), "usher:1")))
		sidecar := pod.Spec.InitContainers[0]
		if mount := sidecar.VolumeMounts[0]; len(pod.Spec.Volumes) > 0 || mount.Name != "data" || mount.SubPath != "a" || *sidecar.SecurityContext.RunAsUser != want {
			t.Errorf("beside user %s the sidecar is %+v", user, sidecar)
		}
	}
}

func TestOtherKindsSendTheirPodsToTheWebhook(t *testing.T) {
	for manifest, path := range map[string][]string{
		"{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, spec: {image: %v}}":                  {"spec", "driver"},
		"{apiVersion: argoproj.io/v1alpha1, kind: Workflow, spec: {entrypoint: %v}}":                             {"spec", "podMetadata"},
		"{apiVersion: tekton.dev/v1, kind: PipelineRun, spec: %v}":                                               {"metadata"},
		"{apiVersion: kubeflow.org/v1, kind: TFJob, spec: {Chief: {template: {spec: {containers: [{a: %v}]}}}}}": {"spec", "Chief", "template", "metadata"},
	} {
		job := must(Job(trialFor(must(render(manifest, "a"))), ""))
		labels, _, _ := unstructured.NestedStringMap(job.Object, append(path, "labels")...)
		if labels[LabelTrialPod] == "" || labels[v1beta1.LabelTrialName] != "trial" {
			t.Errorf("%s: the labels at %v are %v", job.GetKind(), path, labels)
		}
	}
}

func TestOnlyAPrimaryPodGetsTheCollector(t *testing.T) {
	trial := readingFile(trialFor(nil))
	trial.Spec.PrimaryPodLabels = map[string]string{"role": "chief"}
	for role, want := range map[string]int{"chief": 1, "worker": 0} {
		pod := decodePod([]byte(`{"metadata": {"labels": {"role": "` + role + `"}}, "spec": {"containers": [{"name": "main"}]}}`))
		if got := must(patched(trial, pod, PodOptions{CollectorImage: "usher:1"})); len(got.Spec.InitContainers) != want {
			t.Errorf("a %s has %d sidecars, want %d", role, len(got.Spec.InitContainers), want)
		}
	}
}

func TestArgumentsWithNoCommand(t *testing.T) {
	const quoted, piped = `args: ["'{\"r\": %v}'"]`, `args: [%v, "|", cat]`
	for _, tc := range []struct {
		container        string
		entrypoint, want []string
	}{
		{quoted, []string{"python", "fit.py"}, []string{"sh", "-c", `python fit.py '{"r": 8}'`}},
		{`args: ["fit %v"]`, []string{"bash", "-c"}, []string{"bash", "-c", "fit 8"}},
		{quoted, nil, []string{`{"r": 8}`}},
		{piped, nil, nil},
	} {
		trial := trialFor(must(render(jobWith(tc.container), "8")))
		pod := podOf(must(Job(trial, "")))
		if pod.Labels[LabelTrialPod] == "" {
			t.Errorf("%s: the pod would not reach the webhook", tc.container)
		}
		pod, err := patched(trial, pod, PodOptions{Entrypoint: func(string) ([]string, error) {
			if tc.entrypoint == nil {
				return nil, errors.New("the registry is down")
			}
			return tc.entrypoint, nil
		}})
		if tc.want == nil {
			if !errors.Is(err, ErrNeedEntrypoint) {
				t.Errorf("%s: got %v, want %v", tc.container, err, ErrNeedEntrypoint)
			}
		} else if got := slices.Concat(pod.Spec.Containers[0].Command, pod.Spec.Containers[0].Args); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", tc.container, got, tc.want)
		}
	}
}

func TestATrainJobsLauncherIsItsPrimaryPod(t *testing.T) {
	trial := trialFor(must(render("{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, spec: {trainer: {image: %v}}}", "fit")))
	trial.Spec.PrimaryPodLabels = map[string]string{labelReplicatedJob: "node"}
	var pods []*corev1.Pod
	for _, step := range []struct{ job, want string }{{"node", "node"}, {"dataset-initializer", "node"}, {"launcher", "launcher"}} {
		pods = append(pods, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: step.job, Labels: map[string]string{labelReplicatedJob: step.job}}})
		if got := PrimaryPods(trial, pods); len(got) != 1 || got[0].Name != step.want {
			t.Errorf("once there is a pod of %s: got %v, want that of %s", step.job, got, step.want)
		}
	}
}
