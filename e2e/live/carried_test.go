//go:build live

package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// This file has the work that tests carry across a change of controller, and the checks that nothing happened to it.

// awaitRelease is shell code that waits until release is called for its pod.
const awaitRelease = "until [ -e /tmp/released ]; do sleep 0.3; done"

// release lets a pod's first container go on to its end.
func release(ctx context.Context, pod *corev1.Pod) error {
	_, err := runCommand(ctx, "kubectl", "exec", "--namespace", pod.Namespace, pod.Name, "--container", pod.Spec.Containers[0].Name, "--", "touch", "/tmp/released")
	return err
}

// heldProgram needs its volume in an executor, both before and after it is released.
const heldProgram = `
import os, time
from pyspark import SparkContext
tasks = SparkContext().parallelize([1], 1).map(lambda _: os.path.exists("/job/held.py"))
assert tasks.collect() == [True]
print("HELD", flush=True)
while not os.path.exists("/tmp/released"):
    time.sleep(0.3)
assert tasks.collect() == [True]
`

// startHeldApplication creates a real Spark application that runs until finishApplication is called.
func startHeldApplication(t *testing.T, namespace, name, account string) *spark.SparkApplication {
	t.Helper()
	app := &spark.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: sparkPi(t)}
	program := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "held"}, Data: map[string]string{"held.py": heldProgram}}
	noError(t, client.IgnoreAlreadyExists(kube.Create(t.Context(), program)))
	spec, mounts := &app.Spec, []corev1.VolumeMount{{Name: "job", MountPath: "/job"}}
	spec.MainApplicationFile, spec.Executor.Instances = new("local:///job/held.py"), new(int32(1))
	spec.Volumes = []corev1.Volume{{Name: "job", VolumeSource: corev1.VolumeSource{
		ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: program.Name}},
	}}}
	spec.Driver.VolumeMounts, spec.Executor.VolumeMounts = mounts, mounts
	spec.Driver.ServiceAccount, spec.Executor.ServiceAccount = &account, &account
	noError(t, kube.Create(t.Context(), app))
	return app
}

// awaitHeld returns the driver, once it has used an executor.
func awaitHeld(t *testing.T, app *spark.SparkApplication) *corev1.Pod {
	t.Helper()
	awaitObject(t, app, "is held", func() bool {
		return app.Status.AppState.State == spark.RunningState && strings.Contains(sparkLog(t, app.Namespace, app.Status.DriverInfo.PodName), "HELD")
	})
	return podNamed(t, app.Namespace, app.Status.DriverInfo.PodName)
}

// finishApplication checks that the driver is the application's first, and has it run to its end.
func finishApplication(t *testing.T, app *spark.SparkApplication, driver *corev1.Pod) {
	t.Helper()
	wantSamePods(t, driver)
	noError(t, release(t.Context(), driver))
	awaitSparkEnd(t, app, spark.CompletedState)
	if wantSamePods(t, driver); app.Status.ExecutionAttempts != 1 {
		t.Errorf("%s ran %d times", app.Name, app.Status.ExecutionAttempts)
	}
}

func podNamed(t *testing.T, namespace, name string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{}
	noError(t, kube.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, pod))
	return pod
}

// wantSamePods fails if one of the pods has been replaced, or has restarted.
func wantSamePods(t *testing.T, pods ...*corev1.Pod) {
	t.Helper()
	for _, pod := range pods {
		now := podNamed(t, pod.Namespace, pod.Name)
		if now.UID != pod.UID || now.DeletionTimestamp != nil || now.Status.ContainerStatuses[0].RestartCount > 0 {
			t.Errorf("%s has been replaced or has restarted: %+v", pod.Name, now.Status)
		}
	}
}

// sleeperSpec is an application whose driver only sleeps, which spares the node a JVM.
func sleeperSpec(t *testing.T, account string, seconds int) spark.SparkApplicationSpec {
	spec := sparkPi(t)
	spec.Image = new(pushImage(t, fmt.Sprint("sleep-", seconds), "/driver", map[string][]byte{"driver": fmt.Append(nil, "#!/bin/sh\nexec sleep ", seconds)}))
	spec.Driver.ServiceAccount, spec.Executor.ServiceAccount, spec.Driver.TerminationGracePeriodSeconds = &account, &account, new(int64(1))
	return spec
}

// startMinutely creates a schedule whose runs overlap, so that one is always under way.
func startMinutely(t *testing.T, namespace, account string) *spark.ScheduledSparkApplication {
	t.Helper()
	schedule := &spark.ScheduledSparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "minutely"}, Spec: spark.ScheduledSparkApplicationSpec{
		Schedule: "* * * * *", ConcurrencyPolicy: spark.ConcurrencyAllow, Template: sleeperSpec(t, account, 75),
		SuccessfulRunHistoryLimit: new(int32(100)), FailedRunHistoryLimit: new(int32(100)),
	}}
	noError(t, kube.Create(t.Context(), schedule))
	return schedule
}

// awaitNextRun waits until a run that is newer than the schedule's last has a running driver.
func awaitNextRun(t *testing.T, schedule *spark.ScheduledSparkApplication) {
	t.Helper()
	noError(t, kube.Get(t.Context(), client.ObjectKeyFromObject(schedule), schedule))
	last := schedule.Status.LastRunName
	awaitObject(t, schedule, "starts a run", func() bool { return schedule.Status.LastRunName != last })
	run := &spark.SparkApplication{ObjectMeta: metav1.ObjectMeta{Namespace: schedule.Namespace, Name: schedule.Status.LastRunName}}
	awaitObject(t, run, "runs", func() bool { return run.Status.AppState.State == spark.RunningState })
}

// wantOneRunEachMinute fails if a tick was doubled or lost, or if a run failed or ran again.
func wantOneRunEachMinute(t *testing.T, schedule *spark.ScheduledSparkApplication) {
	t.Helper()
	var runs spark.SparkApplicationList
	noError(t, kube.List(t.Context(), &runs, client.InNamespace(schedule.Namespace), client.MatchingLabels{spark.LabelScheduledAppName: schedule.Name}))
	var first int64
	for i, run := range runs.Items {
		nanoseconds, err := strconv.ParseInt(strings.TrimPrefix(run.Name, schedule.Name+"-"), 10, 64)
		noError(t, err)
		minute, status := nanoseconds/int64(time.Minute), run.Status
		t.Logf("the run of %s is %s", time.Unix(0, nanoseconds).Format(time.StampMilli), status.AppState.State)
		if first = cmp.Or(first, minute); minute != first+int64(i) || status.ExecutionAttempts > 1 || strings.Contains(string(status.AppState.State), "FAIL") {
			t.Errorf("run %d is that of minute %d, with %+v", i, minute-first, status)
		}
	}
	if len(runs.Items) < 2 {
		t.Errorf("there are %d runs", len(runs.Items))
	}
}

// heldExperiment runs two trials at a time, each until it is released. A trial's loss is its parameter.
func heldExperiment(t testing.TB, namespace, name string, budget int32) *katib.Experiment {
	t.Helper()
	exp := scriptExperiment(t, namespace, name, awaitRelease+"; echo loss=$N")
	spec := &exp.Spec
	spec.Algorithm.AlgorithmName, spec.MaxTrialCount, spec.ParallelTrialCount = "random", &budget, new(min(2, budget))
	spec.Parameters[0] = katib.ParameterSpec{Name: "n", ParameterType: katib.ParameterTypeInt, FeasibleSpace: katib.FeasibleSpace{Min: "1", Max: "1000000"}}
	return exp
}

// finishTrials releases trials until so many have succeeded, and the next ones, if any, have started.
func finishTrials(t *testing.T, exp *katib.Experiment, count int32) {
	t.Helper()
	released, running := sets.New[string](), min(*exp.Spec.ParallelTrialCount, *exp.Spec.MaxTrialCount-count)
	awaitObject(t, exp, fmt.Sprintf("has %d results", count), func() bool {
		released.Insert(exp.Status.SucceededTrialList...)
		var pods corev1.PodList
		noError(t, kube.List(t.Context(), &pods, client.InNamespace(exp.Namespace), client.MatchingLabels{katib.LabelExperimentName: exp.Name}, client.HasLabels{katib.LabelTrialName}))
		held := int32(0)
		for _, pod := range pods.Items {
			switch trial := pod.Labels[katib.LabelTrialName]; {
			case released.Has(trial), pod.Status.Phase != corev1.PodRunning, pod.DeletionTimestamp != nil:
			case released.Len() >= int(count):
				held++
			case release(t.Context(), &pod) == nil:
				released.Insert(trial)
			}
		}
		return exp.Status.TrialsSucceeded == count && exp.Status.TrialsRunning == running && held == running
	})
}

// resultsOf returns the loss of each trial that has succeeded, by its UID. It fails if one is not the trial's parameter.
func resultsOf(t *testing.T, exp *katib.Experiment) map[types.UID]string {
	t.Helper()
	var trials katib.TrialList
	noError(t, kube.List(t.Context(), &trials, client.InNamespace(exp.Namespace), client.MatchingLabels{katib.LabelExperimentName: exp.Name}))
	results := map[types.UID]string{}
	for _, trial := range trials.Items {
		if !trial.Status.Conditions.IsTrue(katib.TrialSucceeded) {
			continue
		}
		if results[trial.UID] = trial.Status.Observation.Metrics[0].Latest; results[trial.UID] != trial.Spec.ParameterAssignments[0].Value {
			t.Errorf("%s has %+v for %+v", trial.Name, trial.Status.Observation, trial.Spec.ParameterAssignments)
		}
	}
	return results
}

// finishExperiment runs an experiment to its end, which must have used the whole budget and the earlier results.
func finishExperiment(t *testing.T, exp *katib.Experiment, earlier map[types.UID]string) {
	t.Helper()
	budget := *exp.Spec.MaxTrialCount
	finishTrials(t, exp, budget)
	trials, results := awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason), resultsOf(t, exp)
	for uid, loss := range earlier {
		if results[uid] != loss {
			t.Errorf("a trial had the loss %s, and now has %q", loss, results[uid])
		}
	}
	best := slices.MinFunc(slices.Collect(maps.Values(results)), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	if got := exp.Status.CurrentOptimalTrial.Observation.Metrics[0].Latest; len(trials) != int(budget) || len(results) != int(budget) || got != best {
		t.Errorf("%d trials gave %v, of which %s is named the best; want %d and %s", len(trials), results, got, budget, best)
	}
}

// snapshot returns the objects that kubectl get prints for the arguments.
func snapshot(t *testing.T, namespace string, args ...string) []unstructured.Unstructured {
	t.Helper()
	var list unstructured.UnstructuredList
	noError(t, list.UnmarshalJSON([]byte(kubectl(t, append([]string{"get", "--namespace", namespace, "--output=json"}, args...)...))))
	return list.Items
}

// wantKept fails if a field of the objects' parts, such as "spec", has since been lost or changed. New fields are allowed.
func wantKept(t *testing.T, objects []unstructured.Unstructured, parts ...string) {
	t.Helper()
	var compare func(path string, before, after any)
	compare = func(path string, before, after any) {
		if fields, isObject := before.(map[string]any); isObject {
			now, _ := after.(map[string]any)
			for name, value := range fields {
				compare(path+"."+name, value, now[name])
			}
		} else if before != nil && !reflect.DeepEqual(before, after) {
			t.Errorf("%s was %v, and is %v", path, before, after)
		}
	}
	for _, before := range objects {
		after := before.DeepCopy()
		noError(t, kube.Get(t.Context(), client.ObjectKeyFromObject(after), after))
		for _, part := range append(parts, "metadata.uid", "metadata.labels", "metadata.annotations") {
			was, _, _ := unstructured.NestedFieldNoCopy(before.Object, strings.Split(part, ".")...)
			is, _, _ := unstructured.NestedFieldNoCopy(after.Object, strings.Split(part, ".")...)
			compare(before.GetKind()+" "+before.GetName()+": "+part, was, is)
		}
	}
}
