package experiments

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func manifest(t *testing.T, text string) *v1beta1.Manifest {
	t.Helper()
	object := &v1beta1.Manifest{}
	testenv.Must(t, yaml.Unmarshal([]byte(text), object))
	return object
}

func ownedBy(owner client.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GetObjectKind().GroupVersionKind())}
}

// podOf creates a pod as owner's controller would.
func podOf(t *testing.T, owner client.Object, labels map[string]string, container string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: owner.GetName() + "-0", Labels: labels, OwnerReferences: ownedBy(owner)},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: container, Image: "registry.example/train:1"}}},
	}
	create(t, pod)
	return pod
}

func jobOf(t *testing.T, trial *v1beta1.Trial) *unstructured.Unstructured {
	t.Helper()
	job := &unstructured.Unstructured{}
	job.SetGroupVersionKind(trial.Spec.RunSpec.GroupVersionKind())
	testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(trial), job))
	return job
}

// An MPIJob's launcher is the pod of a Job, so the log to read is two owners below the trial's job.
func TestAKindThatIsInstalledLaterRunsAndIsReadThroughItsOwners(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	exp := builders.Experiment(namespace, "mpi", 1, 1)
	template := exp.Spec.TrialTemplate.TrialSpec.Object["spec"]
	exp.Spec.TrialTemplate.TrialSpec.Object = map[string]any{
		"apiVersion": "kubeflow.org/v2beta1", "kind": "MPIJob",
		"spec": map[string]any{"mpiReplicaSpecs": map[string]any{"Launcher": template}},
	}
	create(t, exp)
	cluster.UsherIn(t, []string{namespace}, "--experiments=full")
	testnode.Start(t, cluster.Config, namespace, testnode.Bowl)
	testenv.Contains(t, awaitStall(t, exp, stall.KindNotServed), "MPIJob")

	create(t, &manifest(t, testenv.LooseCRD("kubeflow.org", "v2beta1", "MPIJob", "status: {}")).Unstructured)
	job := jobOf(t, firstTrial(t, exp))
	spec, _, err := unstructured.NestedMap(job.Object, "spec", "mpiReplicaSpecs", "Launcher")
	testenv.Must(t, err)
	testenv.Must(t, unstructured.SetNestedField(spec, "launcher", "template", "metadata", "labels", "training.kubeflow.org/job-role"))
	launcher := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "batch/v1", "kind": "Job", "spec": spec}}
	launcher.SetNamespace(namespace)
	launcher.SetName(job.GetName() + "-launcher")
	launcher.SetOwnerReferences(ownedBy(job))
	create(t, launcher)
	launched := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: launcher.GetName()}}
	await(t, launched, "success", func() bool { return launched.Status.Succeeded == 1 })
	patchStatus(t, job, `{"conditions":[{"type":"Succeeded","status":"True"}]}`)

	awaitEnd(t, exp, budgetSpent)
	if exp.Status.TrialsSucceeded != 1 {
		t.Errorf("the trial ended as %+v", trialsOf(t, exp)[0].Status)
	}
}

func TestASparkApplicationIsEvaluatedByItsState(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--experiments=full")
	exp := builders.Experiment(usher.Namespace, "spark", 2, 2)
	exp.Spec.Parameters = []v1beta1.ParameterSpec{{Name: "executors", ParameterType: v1beta1.ParameterTypeInt, FeasibleSpace: v1beta1.FeasibleSpace{Min: "1", Max: "2"}}}
	exp.Spec.Algorithm.AlgorithmName = "grid"
	exp.Spec.TrialTemplate = &v1beta1.TrialTemplate{
		TrialParameters: []v1beta1.TrialParameterSpec{{Name: "executors", Reference: "executors"}},
		TrialSource: v1beta1.TrialSource{TrialSpec: manifest(t, `
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
spec:
  type: Python
  sparkVersion: 4.1.2
  image: registry.example/spark:4.1.2
  mainApplicationFile: local:///job.py
  driver: {serviceAccount: spark}
  executor: {instances: "${trialParameters.executors}"}
`)},
	}
	create(t, exp)
	await(t, exp, "two running", func() bool { return exp.Status.TrialsRunning == 2 })
	trials := trialsOf(t, exp)
	var executors int64
	for i, state := range []string{`{"state":"COMPLETED"}`, `{"state":"FAILED","errorMessage":"driver container failed"}`} {
		app := jobOf(t, trials[i])
		instances, _, err := unstructured.NestedInt64(app.Object, "spec", "executor", "instances")
		testenv.Must(t, err)
		executors += instances
		patchStatus(t, app, `{"applicationState":`+state+`}`)
	}
	awaitEnd(t, exp, "Failed/ExperimentFailed")
	trials = trialsOf(t, exp)
	if executors != 1+2 || exp.Status.TrialMetricsUnavailable != 1 || exp.Status.TrialsFailed != 1 {
		t.Fatalf("%d executors in all; status: %+v", executors, exp.Status)
	}
	testenv.Contains(t, trials[0].Status.Conditions.Get(v1beta1.TrialMetricsUnavailable).Message, "no primary pod", "spark-kubernetes-driver")
	testenv.Contains(t, trials[1].Status.Conditions.Get(v1beta1.TrialFailed).Message, "driver container failed")
}

func TestADeletedJobRunsAgainUnlessItHadEnded(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--experiments=full")
	exp := builders.Experiment(usher.Namespace, "deleted", 1, 1)
	create(t, exp)
	trial := firstTrial(t, exp)
	background := client.PropagationPolicy(metav1.DeletePropagationBackground)
	testenv.Must(t, cluster.Client.Delete(t.Context(), jobOf(t, trial), background))
	job := &awaitJobs(t, exp.Namespace, 1)[0]

	// As ttlSecondsAfterFinished: 0 does.
	patchStatus(t, job, `{"startTime":"2026-01-01T00:00:00Z","conditions":[{"type":"FailureTarget","status":"True"},{"type":"Failed","status":"True"}]}`)
	testenv.Must(t, client.IgnoreNotFound(cluster.Client.Delete(t.Context(), job, background)))
	await(t, trial, "failure", func() bool { return trial.Status.Conditions.IsTrue(v1beta1.TrialFailed) })
	awaitJobs(t, exp.Namespace, 0)
}

// No webhook has given this pod the trial's label, and it is the launcher of an MPI runtime.
func TestATrainJobsPodIsFoundByItsJobSet(t *testing.T) {
	t.Parallel()
	create(t, &manifest(t, testenv.LooseCRD("trainer.kubeflow.org", "v1alpha1", "TrainJob", "status: {}")).Unstructured)
	usher, node := start(t, testnode.Bowl)
	exp := builders.Experiment(usher.Namespace, "train", 1, 1)
	exp.Spec.TrialTemplate.PrimaryContainerName = "node"
	exp.Spec.TrialTemplate.TrialSpec = manifest(t, `
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
spec: {runtimeRef: {name: deepspeed}, trainer: {command: [train, "${trialParameters.x}", "${trialParameters.y}"]}}
`)
	testenv.Eventually(t, func() error { return cluster.Client.Create(t.Context(), exp) })
	job := jobOf(t, firstTrial(t, exp))
	pod := podOf(t, job, map[string]string{
		"jobset.sigs.k8s.io/jobset-name": job.GetName(), "jobset.sigs.k8s.io/replicatedjob-name": "launcher", "batch.kubernetes.io/job-completion-index": "0",
	}, "node")
	patch(t, pod, `{"metadata":{"labels":{"`+v1beta1.LabelTrialName+`":null}}}`)
	testenv.Must(t, cluster.Client.SubResource("binding").Create(t.Context(), pod, &corev1.Binding{Target: corev1.ObjectReference{Name: node.Name()}}))
	log := node.LogOf(pod.Name)
	log.Printf("loss=2")
	log.Close()
	patchStatus(t, pod, `{"phase":"Succeeded","containerStatuses":[{"name":"node","state":{"terminated":{"exitCode":0}}}]}`)
	patchStatus(t, job, `{"conditions":[{"type":"Complete","status":"True"}]}`)
	awaitEnd(t, exp, budgetSpent)
	if got := trialsOf(t, exp)[0].Status.ObjectiveValue; got != "2" {
		t.Errorf("the value is %q", got)
	}
}
