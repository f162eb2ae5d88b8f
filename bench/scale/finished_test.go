package scale_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/usher/usher/internal/testing/samples"
	"github.com/usher/usher/internal/testing/testenv"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// BenchmarkFinishedObjects starts a leader in a cluster that holds work which has ended, and reports its memory once it has looked at all of it.
func BenchmarkFinishedObjects(b *testing.B) {
	b.Run("10000 applications and 10000 trials", func(b *testing.B) {
		cluster := testenv.New(b, testenv.Options{})
		namespace := cluster.Namespace(b)
		measureLeader(b, cluster, "empty", 0, 0)
		apps := storeApplications(b, cluster, samples.Applications(namespace, 10000))
		for i := range 100 {
			exp := samples.Tuning(namespace, fmt.Sprint("tuning-", i), 100)
			katib.SetExperimentDefaults(exp)
			testenv.Must(b, cluster.Client.Create(b.Context(), exp))
			samples.Store(b, cluster, withSummaries(samples.Trials(exp, 100, samples.Learning(50)))...)
		}
		// The first leader adds to each status what the samples lack, as it would after a move.
		measureLeader(b, cluster, "first", 10000, 10000)
		measureLeader(b, cluster, "next", 10000, 10000)
		storeDrivers(b, cluster, apps)
		measureLeader(b, cluster, "with-drivers", 10000, 10000)
	})
	b.Run("1000 applications of 500 KiB", func(b *testing.B) {
		cluster := testenv.New(b, testenv.Options{})
		apps := samples.Applications(cluster.Namespace(b), 1000)
		conf := map[string]string{}
		for i := range 500 {
			conf[fmt.Sprint("spark.team.setting", i)] = payload
		}
		for _, app := range apps {
			app.Spec.SparkConf = conf
		}
		storeDrivers(b, cluster, storeApplications(b, cluster, apps))
		measureLeader(b, cluster, "first", 1000, 0)
		measureLeader(b, cluster, "next", 1000, 0)
		b.Setenv("KUBE_FEATURE_WatchListClient", "false")
		measureLeader(b, cluster, "unstreamed", 1000, 0)
	})
}

// withSummaries adds what Usher keeps about the reports of a trial that it has run.
func withSummaries(trials []*katib.Trial) []*katib.Trial {
	for _, trial := range trials {
		saved := &katib.MetricsCollection{}
		for _, metric := range trial.Status.Observation.Metrics {
			saved.Metrics = append(saved.Metrics, katib.MetricSummary{
				Name: metric.Name, Reports: 50, Min: metric.Min, Max: metric.Max, Latest: metric.Latest, LatestTime: time.Now().UTC().Format(time.RFC3339Nano),
			})
		}
		trial.Status.Collection = saved
	}
	return trials
}

// storeApplications returns the applications without their specs, which would otherwise fill this process.
func storeApplications(b *testing.B, cluster *testenv.Cluster, apps []*spark.SparkApplication) []*spark.SparkApplication {
	for batch := range slices.Chunk(apps, 50) {
		for _, app := range batch {
			app.Spec = *app.Spec.DeepCopy()
		}
		samples.Store(b, cluster, batch...)
		for _, app := range batch {
			app.Spec, app.ManagedFields = spark.SparkApplicationSpec{}, nil
		}
	}
	return apps
}

// storeDrivers adds the pod that an application keeps for its log.
func storeDrivers(b *testing.B, cluster *testenv.Cluster, apps []*spark.SparkApplication) {
	var drivers []*corev1.Pod
	for _, app := range apps {
		pod := newPod(app.Namespace)
		pod.Name, pod.Spec.Containers[0].Name = app.Status.DriverInfo.PodName, spark.DriverContainerName
		pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(app, spark.GroupVersion.WithKind(spark.SparkApplicationKind))}
		pod.Labels = map[string]string{
			spark.LabelLaunchedByOperator: "true", spark.LabelSparkRole: spark.RoleDriver, spark.LabelAppName: app.Name,
			spark.LabelSubmissionID: app.Status.SubmissionID, spark.LabelSparkAppSelector: app.Status.SparkApplicationID,
		}
		exit := &corev1.ContainerStateTerminated{Reason: "Completed", FinishedAt: app.Status.TerminationTime, ContainerID: "containerd://" + payload[:64]}
		pod.Status = corev1.PodStatus{
			Phase: corev1.PodSucceeded, StartTime: app.Status.StartTime,
			ContainerStatuses: []corev1.ContainerStatus{{Name: spark.DriverContainerName, State: corev1.ContainerState{Terminated: exit}}},
		}
		drivers = append(drivers, pod)
	}
	samples.Store(b, cluster, drivers...)
}

func measureLeader(b *testing.B, cluster *testenv.Cluster, label string, apps, trials float64) {
	usher, err := cluster.Install(b.Context(), nil, testenv.AllComponents...)
	testenv.Must(b, err)
	start := time.Now()
	replica := usher.Add(b)
	var metrics testenv.Metrics
	testenv.Must(b, wait.PollUntilContextTimeout(b.Context(), time.Second, 15*time.Minute, false, func(ctx context.Context) (_ bool, err error) {
		metrics, err = replica.Metrics(ctx)
		return int(metrics.Sum("usher_reconcilers_running")) == len(testenv.AllComponents) &&
			metrics.Sum("controller_runtime_reconcile_total", "controller=sparkapp") >= apps && metrics.Sum("katib_trials_current") == trials &&
			metrics.Sum("workqueue_depth")+metrics.Sum("controller_runtime_active_workers") == 0, err
	}))
	b.ReportMetric(time.Since(start).Seconds(), label+"-s")
	b.ReportMetric(metrics.Sum("process_resident_memory_bytes")/mebibyte, label+"-MiB")
	b.ReportMetric(replica.PeakMebibytes(b), label+"-peak-MiB")
	b.ReportMetric(0, "ns/op")
	testenv.Must(b, usher.Uninstall(b.Context()))
}
