//go:build live && peers

package live

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	usherkube "github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/spark/quota"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// installKueue installs Kueue's own chart, with its webhooks and its rights, and makes the queue "team" in a namespace.
func installKueue(t *testing.T, namespace string) {
	t.Helper()
	program := readProgram(t, "USHER_KUEUE")
	repository := strings.TrimSuffix(pushImage(t, "kueue", "/manager", map[string][]byte{"manager": program}), ":latest")
	dumpOnFailure(t, "kueue-system")
	helm(t, "install", "kueue", filepath.Join(requireEnv(t, "USHER_KUEUE_SOURCE"), "charts", "kueue"), "--namespace=kueue-system", "--create-namespace",
		"--values=e2e/live/testdata/kueue-values.yaml", "--set=controllerManager.manager.image.repository="+repository)
	// No namespace can be deleted while these are unavailable.
	kubectl(t, "delete", "apiservice", "v1beta1.visibility.kueue.x-k8s.io", "v1beta2.visibility.kueue.x-k8s.io")
	t.Cleanup(func() {
		// Kueue must still be there to remove its finalizers.
		_, err := runCommand(context.Background(), "kubectl", "delete", "--all", "--namespace", namespace, "experiments,sparkapp,jobs,workloads,localqueues,clusterqueues,resourceflavors")
		noError(t, err)
		_, err = runHelm(context.Background(), "uninstall", "kueue", "--namespace=kueue-system")
		noError(t, err)
	})
	eventually(t, "Kueue admits its queues", func(ctx context.Context) error {
		_, err := runCommand(ctx, "kubectl", "apply", "--namespace", namespace, "--filename=e2e/live/testdata/kueue-queues.yaml")
		return err
	})
}

// watchPeak returns a function that gives the most that a namespace's pods have requested at once, from their creation to their end.
func watchPeak(t *testing.T, namespace string) func() (milliCores, mebibytes int64) {
	t.Helper()
	watcher, err := kube.Watch(t.Context(), &corev1.PodList{}, client.InNamespace(namespace))
	noError(t, err)
	var cpu, memory int64
	var watching sync.WaitGroup
	watching.Go(func() {
		held := map[types.UID]corev1.ResourceList{}
		for event := range watcher.ResultChan() {
			pod, isPod := event.Object.(*corev1.Pod)
			if !isPod {
				continue
			}
			if held[pod.UID] = quota.Requests(pod); event.Type == watch.Deleted || usherkube.Ended(pod.Status.Phase) {
				delete(held, pod.UID)
			}
			var total corev1.ResourceList
			for _, requests := range held {
				total = quota.Add(total, requests, 1)
			}
			t.Logf("%s %s %s is %s, deleted: %t; in all %s of CPU", time.Now().Format(time.TimeOnly), event.Type, pod.Name, pod.Status.Phase, pod.DeletionTimestamp != nil, total.Cpu())
			cpu, memory = max(cpu, total.Cpu().MilliValue()), max(memory, total.Memory().Value()>>20)
		}
	})
	return func() (int64, int64) {
		watcher.Stop()
		watching.Wait()
		return cpu, memory
	}
}

func TestPeerKueue(t *testing.T) {
	namespace := newNamespace(t, "queue")
	installUsher(t, values{"spark.drivers.namespaces": []string{namespace}})
	installKueue(t, namespace)
	peak := watchPeak(t, namespace)

	// Each has its sizes where Kueue does not look, and a selector that Kueue would lose.
	enqueue := func(name, priority string) *spark.SparkApplication {
		app := &spark.SparkApplication{Spec: sparkPi(t, "2")}
		app.Namespace, app.Name, app.Labels = namespace, name, map[string]string{spark.LabelQueueName: "team"}
		if priority != "" {
			app.Labels["kueue.x-k8s.io/priority-class"] = priority
		}
		app.Spec.Executor.CoreRequest, app.Spec.Executor.Memory, app.Spec.NodeSelector = nil, nil, map[string]string{corev1.LabelHostname: "node"}
		app.Spec.SparkConf = map[string]string{"spark.executor.instances": "1", "spark.executor.memory": "512m", "spark.kubernetes.executor.request.cores": "100m"}
		app.Spec.MemoryOverheadFactor = new("0.1")
		noError(t, kube.Create(t.Context(), app))
		return app
	}
	first := enqueue("first", "")
	awaitSpark(t, first, timeout, func(s spark.ApplicationState) bool {
		return s.State == spark.SubmittedState || s.State == spark.RunningState
	})
	second, third := enqueue("second", ""), enqueue("third", "")
	exp := scriptExperiment(t, namespace, "tune", `echo "loss=$N"`, "1")
	exp.Spec.TrialTemplate.TrialSpec.SetLabels(map[string]string{spark.LabelQueueName: "team"})
	trainingContainer(t, exp)["resources"] = map[string]any{"requests": map[string]any{"cpu": "100m"}}
	noError(t, kube.Create(t.Context(), exp))
	awaitWideRow(t, third, spark.SuspendedState, "waiting for Kueue to admit it from the queue team")

	awaitSpark(t, first, sparkTimeout, func(spark.ApplicationState) bool { return len(first.Status.ExecutorState) > 0 })
	urgent := enqueue("urgent", "urgent")
	awaitSparkEnd(t, urgent, spark.CompletedState)

	trials, err := runCommand(t.Context(), "kubectl", "get", "trials", "--namespace", namespace)
	if noError(t, err); !strings.Contains(trials, "Queued") {
		t.Errorf("kubectl does not show the trial as queued:\n%s", trials)
	}
	for _, app := range []*spark.SparkApplication{first, second, third} {
		awaitSparkEnd(t, app, spark.CompletedState)
	}
	awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason)

	for app, want := range map[*spark.SparkApplication]string{first: "Suspended Completed", second: "Completed", third: "Completed", urgent: "Completed"} {
		var reasons []string
		for _, attempt := range app.Status.Attempts {
			reasons = append(reasons, attempt.Reason)
		}
		if got := strings.Join(reasons, " "); got != want || app.Spec.Executor.NodeSelector[corev1.LabelHostname] != "node" {
			t.Errorf("%s has the attempts %q and the selector %v, want %q and its own", app.Name, got, app.Spec.Executor.NodeSelector, want)
		}
	}
	if cpu, memory := peak(); cpu != 200 || memory != 1792 {
		t.Errorf("the pods held up to %dm and %dMi, want exactly the queue's 200m and 1792Mi", cpu, memory)
	}
}
