//go:build live && peers

package live

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/trialmetrics"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// buildPython adds TensorFlow, Katib's source and its SDK to an image with glibc. It lays the SDK out as Katib's setup.py does.
const buildPython = `set -eu
root=$3 stubs=$USHER_KATIB_SOURCE/pkg/apis/manager/v1beta1/python
mkdir -p "$root/opt/katib" "$root/opt/sdk"
cp -R --no-preserve=mode "$USHER_KATIB_SOURCE"/pkg "$USHER_KATIB_SOURCE"/cmd "$root/opt/katib"
cp -R --no-preserve=mode "$USHER_TRAINING_SOURCE/sdk/python/kubeflow" "$USHER_KATIB_SOURCE/sdk/python/v1beta1/kubeflow" "$root/opt/sdk"
cat "$stubs/api_pb2.py" >"$root/opt/sdk/kubeflow/katib/katib_api_pb2.py"
sed s/api_pb2/kubeflow.katib.katib_api_pb2/g "$stubs/api_pb2_grpc.py" >"$root/opt/sdk/kubeflow/katib/katib_api_pb2_grpc.py"
tar -c --owner 0 --group 0 --mode a+rX,g+w --exclude include --exclude '*.a' -C "$root" opt \
  -C "${USHER_TENSORFLOW%/bin/*}" --transform 's,^\./,opt/tensorflow/,S' ./bin ./lib | gzip -1 >"$root/layer.tgz"
crane append --new_layer "$root/layer.tgz" --base "$USHER_SPARK_IMAGE" --new_tag "$1"
crane mutate "$1" --entrypoint python --workdir /tmp --user 0 --env PATH=/opt/tensorflow/bin:/opt/python/bin:/bin --env TF_CPP_MIN_LOG_LEVEL=3 \
  --env PYTHONPATH=/opt/sdk:/opt/katib:/opt/katib/pkg/apis/manager/v1beta1/python:/opt/katib/pkg/apis/manager/health/python
crane mutate "$1" --tag "$2" --entrypoint python,main.py --workdir /opt/katib/cmd/suggestion/nas/enas/v1beta1`

func TestPeerKatib(t *testing.T) {
	python, enas := registryHost+"/katib-python:latest", registryHost+"/katib-enas:latest"
	_, err := runCommand(t.Context(), "bash", "-c", buildPython, "build", python, enas, t.TempDir())
	noError(t, err)
	goptuna := readProgram(t, "USHER_GOPTUNA")
	kubeflow := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "kubeflow"}}
	noError(t, client.IgnoreAlreadyExists(kube.Create(t.Context(), kubeflow)))
	installUsher(t, values{
		"experiments.dbManager":  map[string]any{"enabled": true, "serviceNamespace": kubeflow.Name},
		"experiments.algorithms": map[string]string{"enas": enas, "cmaes": pushImage(t, "goptuna", "/goptuna", map[string][]byte{"goptuna": goptuna})},
	})
	t.Run("TensorFlow writes the events", func(t *testing.T) { checkEventWriters(t, python) })
	t.Run("the SDK tunes through a rolling restart", func(t *testing.T) { checkSDK(t, python) })
	t.Run("a custom collector reports after the training", func(t *testing.T) { checkCustomCollector(t, python) })
	t.Run("goptuna searches through a change of leader", checkGoptuna)
	t.Run("enas searches in a restricted namespace", checkENAS)
}

// writeEvents writes a curve as tensors and one as values. The second trial does badly, and would never end by itself.
const writeEvents = `
import os, time, tensorflow as tf
scale, v1 = 10 ** int(os.environ["INDEX"]), tf.compat.v1
with tf.summary.create_file_writer("/logs/test").as_default():
    tf.summary.scalar("loss_scale", 1024, 0)
    tf.summary.image("picture", tf.random.uniform([1, 1000, 1000, 3]), 0)
    for step in range(4):
        tf.summary.scalar("loss", scale * (4 - step) / 10, step)
        tf.summary.flush()
with tf.Graph().as_default(), v1.summary.FileWriter("/logs/train") as writer:
    for step in range(3):
        writer.add_summary(v1.Summary(value=[v1.Summary.Value(tag="Accuracy/train", simple_value=step / 10), v1.Summary.Value(tag="loss", simple_value=7)]), step)
time.sleep(3600 if scale > 1 else 0)
`

func checkEventWriters(t *testing.T, image string) {
	exp := scriptExperiment(t, newNamespace(t, "events"), "events", writeEvents, "a", "b")
	container := trainingContainer(t, exp)
	container["image"], container["command"], container["resources"] = image, []any{"python", "-c"}, nil
	exp.Spec.Objective.ObjectiveMetricName, exp.Spec.Objective.AdditionalMetricNames = "test/loss", []string{"Accuracy/train"}
	exp.Spec.MetricsCollectorSpec = eventsIn("/logs")
	exp.Spec.EarlyStopping = &katib.EarlyStoppingSpec{AlgorithmName: "medianstop", AlgorithmSettings: []katib.EarlyStoppingSetting{{Name: "min_trials_required", Value: "1"}}}
	noError(t, kube.Create(t.Context(), exp))
	var got []string
	for _, trial := range awaitExperimentEnd(t, exp, 3*timeout, katib.ExperimentMaxTrialsReachedReason) {
		state := trialmetrics.State(&trial)
		if got = append(got, fmt.Sprint(state, ": ", curveOf(&trial, "test/loss"), trial.Status.Collection.Gaps)); state == katib.TrialSucceeded {
			got = append(got, curveOf(&trial, "Accuracy/train"))
		}
	}
	if slices.Sort(got); !slices.Equal(got, []string{"0 0.1 0.2", "EarlyStopped: 4 3 2 1[]", "Succeeded: 0.4 0.3 0.2 0.1[]"}) {
		t.Errorf("got %q", got)
	}
}

// tune is a notebook's code. It leaves every address at its default.
const tune = `
import sys
import kubeflow.katib as katib

def objective(parameters):
    import time
    import kubeflow.katib as katib
    for step in range(150):
        katib.report_metrics({"score": int(parameters["a"]) * 1000 + step, "extra": step / 4})
        time.sleep(0.4)

client = katib.KatibClient()
client.tune(name="sdk", objective=objective, parameters={"a": katib.search.int(min=1, max=2)}, base_image=sys.argv[1], algorithm_name="grid",
            objective_metric_name="score", max_trial_count=2, parallel_trial_count=2, metrics_collector_config={"kind": "Push"})
client.wait_for_experiment_condition("sdk", polling_interval=2)
for trial in client.list_trials("sdk"):
    rows, a = client.get_trial_metrics(trial.metadata.name), int(trial.spec.parameter_assignments[0].value)
    for name, want in [("score", [a * 1000 + step for step in range(150)]), ("extra", [step / 4 for step in range(150)])]:
        got = [float(row.metric.value) for row in rows if row.metric.name == name]
        assert got == want, got
print("RESULT", client.get_optimal_hyperparameters("sdk").observation.metrics[0].max)
`

// intrude tries the same on a trial of another namespace.
const intrude = `
import os, sys
import kubeflow.katib as katib
namespace, os.environ["KATIB_TRIAL_NAME"] = sys.argv[1:]
try:
    katib.report_metrics({"score": 9999})
except RuntimeError as error:
    print("RESULT", "PERMISSION_DENIED" in str(error), len(katib.KatibClient().get_trial_metrics(sys.argv[2], namespace)))
`

func checkSDK(t *testing.T, image string) {
	namespace := newNamespace(t, "sdk")
	noError(t, kube.Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "notebook"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "edit"}, Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: "default"}},
	}))
	notebook := startPython(t, namespace, image, tune, image)
	var trials katib.TrialList
	eventuallyWithin(t, 2*timeout, "both trials report", func(ctx context.Context) error {
		noError(t, kube.List(ctx, &trials, client.InNamespace(namespace)))
		if len(trials.Items) != 2 || slices.ContainsFunc(trials.Items, func(trial katib.Trial) bool { return trial.Status.History == nil }) {
			return fmt.Errorf("there are %d trials", len(trials.Items))
		}
		return nil
	})
	intruder := startPython(t, newNamespace(t, "intruder"), image, intrude, namespace, trials.Items[0].Name)
	for _, step := range []string{"restart", "status"} {
		_, err := runCommand(t.Context(), "kubectl", "rollout", step, "deployment/usher", "--namespace", usherNamespace)
		noError(t, err)
	}
	awaitUsher(t)
	trial := &trials.Items[0]
	if noError(t, kube.Get(t.Context(), client.ObjectKeyFromObject(trial), trial)); trial.Status.Collection.Metrics[0].Reports == 150 {
		t.Error("the trial had reported everything before the restart was over")
	}
	wantResult(t, intruder, "True 0")
	wantResult(t, notebook, "2149")
}

// startPython runs a program from a file, as the SDK reads the source of the objective.
func startPython(t *testing.T, namespace, image, program string, args ...string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "python"}, Spec: corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers: []corev1.Container{{
			Name: "python", Image: image, Env: []corev1.EnvVar{{Name: "PROGRAM", Value: program}},
			Command: []string{"sh", "-c", `printf %s "$PROGRAM" >main.py; exec python main.py "$@"`, "sh"}, Args: args,
		}},
	}}
	noError(t, kube.Create(t.Context(), pod))
	return pod
}

func wantResult(t *testing.T, pod *corev1.Pod, want string) {
	t.Helper()
	eventuallyWithin(t, 2*timeout, "the program has ended", func(ctx context.Context) error {
		err := kube.Get(ctx, client.ObjectKeyFromObject(pod), pod)
		if phase := pod.Status.Phase; err == nil && phase != corev1.PodSucceeded && phase != corev1.PodFailed {
			err = fmt.Errorf("it is %s", phase)
		}
		return err
	})
	if log := sparkLog(t, pod.Namespace, pod.Name); !strings.Contains(log, "RESULT "+want+"\n") {
		t.Errorf("want the result %s, and the log is:\n%s", want, log)
	}
}

// collect waits until the training's process has gone, and then for longer than any other container may outlive it.
const collect = `
import glob, os, time
import kubeflow.katib as katib
def training():
    return any(open(name).read() == "sh\n" for name in glob.glob("/proc/*/comm"))
while not os.path.exists("/katib/log") or training():
    time.sleep(0.2)
time.sleep(15)
katib.report_metrics({"loss": open("/katib/log").read()})
`

func checkCustomCollector(t *testing.T, image string) {
	exp := scriptExperiment(t, newNamespace(t, "custom"), "custom", "echo 9 >/katib/log; sleep 5; echo $N >/katib/log; true", "0.25")
	name := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['" + katib.LabelTrialName + "']"}}
	exp.Spec.MetricsCollectorSpec = &katib.MetricsCollectorSpec{
		Source: &katib.SourceSpec{FileSystemPath: &katib.FileSystemPath{Path: "/katib/log", Kind: katib.FileKind}},
		Collector: &katib.CollectorSpec{Kind: katib.CustomCollector, CustomCollector: &corev1.Container{
			Name: "collector", Image: image, Args: []string{"-c", collect}, Env: []corev1.EnvVar{{Name: katib.EnvTrialName, ValueFrom: name}},
		}},
	}
	noError(t, kube.Create(t.Context(), exp))
	if got := awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason)[0].Status.ObjectiveValue; got != "0.25" {
		t.Errorf("got %s, want 0.25", got)
	}
}

func checkGoptuna(t *testing.T) {
	exp := exampleExperiment(t, "experiment-tpe.yaml", newNamespace(t, "goptuna"), shellImage(t))
	exp.Spec.Algorithm, exp.Spec.Objective.Goal, exp.Spec.MaxTrialCount = &katib.AlgorithmSpec{AlgorithmName: "cmaes"}, nil, new(int32(16))
	noError(t, kube.Create(t.Context(), exp))
	awaitExperiment(t, exp, timeout, "it is midway", func() bool { return exp.Status.TrialsSucceeded >= 4 })
	service, holder := &corev1.Pod{}, leaseHolder(t)
	noError(t, kube.Get(t.Context(), client.ObjectKey{Namespace: exp.Namespace, Name: exp.Name + "-cmaes"}, service))
	abort(t, leaderPod(t))
	if awaitExperimentEnd(t, exp, 2*timeout, katib.ExperimentMaxTrialsReachedReason); exp.Status.TrialsSucceeded != 16 || leaseHolder(t) == holder {
		t.Errorf("got %+v, want 16 trials that succeeded under two leaders", exp.Status)
	}
	eventually(t, "the service has gone", func(ctx context.Context) error {
		if err := kube.Get(ctx, client.ObjectKeyFromObject(service), service); !apierrors.IsNotFound(err) {
			return fmt.Errorf("its pod is left (%w)", err)
		}
		return nil
	})
	awaitUsher(t)
}

func checkENAS(t *testing.T) {
	namespace := newNamespace(t, "enas")
	_, err := runCommand(t.Context(), "kubectl", "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
	noError(t, err)
	exp := architectureExperiment(t, namespace, "enas", `case $1 in --value={\'num_layers\':\ 2,*) echo loss=0.5;; esac`, "nn_config")
	exp.Spec.MaxTrialCount, exp.Spec.Algorithm.AlgorithmSettings = new(int32(3)), []katib.AlgorithmSetting{{Name: "controller_train_steps", Value: "5"}}
	trainingContainer(t, exp)["securityContext"] = map[string]any{
		"runAsNonRoot": true, "runAsUser": int64(1000), "allowPrivilegeEscalation": false,
		"capabilities": map[string]any{"drop": []any{"ALL"}}, "seccompProfile": map[string]any{"type": "RuntimeDefault"},
	}
	noError(t, kube.Create(t.Context(), exp))
	trials := awaitExperimentEnd(t, exp, 3*timeout, katib.ExperimentMaxTrialsReachedReason)
	if t.Log(trials[0].Spec.ParameterAssignments); exp.Status.TrialsSucceeded != 3 {
		t.Errorf("got %+v, want three trials that succeeded", exp.Status)
	}
}
