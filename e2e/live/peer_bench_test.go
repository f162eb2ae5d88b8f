//go:build live && peers

package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// BenchmarkSparkOperator gives the Spark operator and Usher the same applications, whose drivers are never scheduled.
func BenchmarkSparkOperator(b *testing.B) {
	b.Run("operator", func(b *testing.B) {
		withoutUsher(b)
		namespace := newNamespace(b, "bench")
		// For speed, its documentation advises no webhook and 20 workers. With that many on a few cores, spark-submit times out.
		installSparkOperator(b, namespace, fmt.Sprint("--set=webhook.enable=false,controller.workers=", runtime.NumCPU()))
		measureSubmissions(b, namespace, operatorAccount, operatorName, "spark-operator")
	})
	b.Run("usher", func(b *testing.B) {
		withoutUsher(b)
		namespace := newNamespace(b, "bench")
		installUsher(b, values{"spark.drivers.namespaces": []string{namespace}})
		measureSubmissions(b, namespace, "spark", usherNamespace, "webhook")
	})
}

func measureSubmissions(b *testing.B, namespace, account, system, program string) {
	const count = 20
	submit := func(count int) {
		var apps []*spark.SparkApplication
		for range count {
			app := idleApplication(b, namespace)
			app.Spec.Driver.ServiceAccount, app.Spec.Driver.SchedulerName = &account, nil
			app.Spec.Mode = spark.ClusterMode
			app.Spec.SparkConf = map[string]string{"spark.kubernetes.scheduler.name": nobody}
			noError(b, kube.Create(b.Context(), app))
			apps = append(apps, app)
		}
		for _, app := range apps {
			eventuallyWithin(b, 2*timeout, "it is submitted", func(ctx context.Context) error { return checkSubmitted(ctx, app) })
		}
	}
	// The first one waits for the leader, and reads the jars from disk.
	submit(1)
	before := cpuSeconds(b, system)
	reportFootprint(b, "idle", []string{system}, program)
	start := time.Now()
	submit(count)
	b.ReportMetric(count/time.Since(start).Minutes(), "apps/min")
	b.ReportMetric(1000*(cpuSeconds(b, system)-before)/count, "cpu-ms/app")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkKatib gives Katib and Usher the same experiments, with real pods.
func BenchmarkKatib(b *testing.B) {
	b.Run("katib", func(b *testing.B) {
		withoutUsher(b)
		installKatib(b)
		measureExperiments(b, katibNamespace, "katib-controller", "katib-db-manager", "postgres", "suggestion", "file-metrics-collector")
	})
	b.Run("usher", func(b *testing.B) {
		withoutUsher(b)
		installUsher(b, nil)
		measureExperiments(b, usherNamespace, "webhook")
	})
}

func measureExperiments(b *testing.B, system string, programs ...string) {
	const experiments, trials, parallel = 10, 200, 10
	namespace := katibsNamespace(b)
	eventually(b, "experiments are admitted", func(ctx context.Context) error {
		return kube.Create(ctx, heldExperiment(b, namespace, "probe", 1), client.DryRunAll)
	})
	reportFootprint(b, "idle", []string{system}, programs...)

	var waits []float64
	for i := range experiments {
		exp, start := heldExperiment(b, namespace, fmt.Sprint("held-", i), 1), time.Now()
		noError(b, kube.Create(b.Context(), exp))
		awaitPods(b, namespace, i+1, func(corev1.Pod) bool { return true })
		waits = append(waits, time.Since(start).Seconds())
	}
	b.ReportMetric(slices.Sorted(slices.Values(waits))[experiments/2], "first-trial-s")
	awaitPods(b, namespace, experiments, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning })
	reportFootprint(b, "busy", []string{system, namespace}, programs...)
	// Under foreground deletion, Katib would keep creating what the experiment owns.
	kubectl(b, "delete", "experiments", "--all", "--namespace", namespace)
	awaitPods(b, namespace, 0, func(corev1.Pod) bool { return true })

	exp, start := heldExperiment(b, namespace, "short", trials), time.Now()
	trainingContainer(b, exp)["args"], exp.Spec.ParallelTrialCount = []any{"sleep 2; echo loss=$N"}, new(int32(parallel))
	exp.Spec.MaxFailedTrialCount = new(int32(trials))
	noError(b, kube.Create(b.Context(), exp))
	awaitExperiment(b, exp, 10*timeout, "it has ended", exp.IsCompleted)
	b.ReportMetric(time.Since(start).Seconds(), "200-trials-s")
	b.ReportMetric(float64(exp.Status.TrialsSucceeded), "succeeded")
	b.ReportMetric(0, "ns/op")
}

// awaitPods waits until so many pods of Jobs pass a test.
func awaitPods(b *testing.B, namespace string, want int, test func(corev1.Pod) bool) {
	noError(b, wait.PollUntilContextTimeout(b.Context(), 20*time.Millisecond, timeout, true, func(ctx context.Context) (bool, error) {
		var pods corev1.PodList
		err := kube.List(ctx, &pods, client.InNamespace(namespace), client.HasLabels{batchv1.JobNameLabel})
		return len(slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return !test(pod) })) == want, err
	}))
}

// reportFootprint counts the running pods that belong to no Job, and adds up the resident memory of the programs' processes.
// A page that several of them share is counted once. It needs hack/cluster, whose processes the test can see.
func reportFootprint(b *testing.B, label string, namespaces []string, programs ...string) {
	pods, kibibytes := 0, 0.0
	for _, namespace := range namespaces {
		pods += strings.Count(kubectl(b, "get", "pods", "--namespace", namespace, "--selector=!"+batchv1.JobNameLabel, "--field-selector=status.phase=Running", "--output=name"), "\n")
	}
	processes, err := filepath.Glob("/proc/[0-9]*")
	noError(b, err)
	for _, process := range processes {
		// A process may have ended since.
		program, _ := os.Readlink(process + "/exe")
		usage, _ := os.ReadFile(process + "/smaps_rollup")
		if size := regexp.MustCompile(`(?m)^Pss:\s*(\d+)`).FindSubmatch(usage); size != nil && slices.Contains(programs, filepath.Base(program)) {
			kibibytes += builders.Must(strconv.ParseFloat(string(size[1]), 64))
		}
	}
	b.ReportMetric(float64(pods), label+"-pods")
	b.ReportMetric(kibibytes/1024, label+"-MiB")
}

// cpuSeconds is what the pods of a namespace have used until now, by the kubelet's next count.
func cpuSeconds(b *testing.B, namespace string) (seconds float64) {
	now := time.Now()
	eventually(b, "the kubelet has counted", func(ctx context.Context) error {
		summary, err := clientset.CoreV1().RESTClient().Get().AbsPath("/api/v1/nodes/node/proxy/stats/summary").DoRaw(ctx)
		seconds = 0
		for _, cpu := range gjson.GetBytes(summary, fmt.Sprintf(`pods.#(podRef.namespace==%q)#.cpu`, namespace)).Array() {
			if seconds += cpu.Get("usageCoreNanoSeconds").Float() / 1e9; cpu.Get("time").Time().Before(now) {
				return fmt.Errorf("it has %s", cpu.Raw)
			}
		}
		if seconds == 0 {
			return errors.Join(err, errors.New("it has no figure"))
		}
		return nil
	})
	return seconds
}
