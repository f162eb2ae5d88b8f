// Package spark_test measures how fast applications become driver pods, beside the real spark-submit.
package spark_test

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/usher/usher/internal/testing/sparkcli"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	image = "registry.example/spark:4.1.2"
	// creators is how many clients create applications at once.
	creators = 8
)

func BenchmarkSubmission(b *testing.B) {
	cluster := testenv.New(b, testenv.Options{})
	registry, flags := testregistry.StartForExamples()
	defer registry.Close()
	registry.PushIndex("spark:4.1.2", "linux/amd64", "linux/arm64")

	var baseline float64
	b.Run("spark-submit", func(b *testing.B) {
		for b.Loop() {
			baseline = measureSparkSubmit(b, cluster)
		}
		b.ReportMetric(0, "ns/op")
	})
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprintf("usher/apps=%d", count), func(b *testing.B) {
			for b.Loop() {
				usher := cluster.Usher(b, append(flags, "--spark=full", "--placement=on")...)
				if rate := measureUsher(b, cluster, usher, count); baseline > 0 {
					b.ReportMetric(rate/baseline, "x-spark-submit")
				}
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// measureSparkSubmit keeps every core busy, as the Spark operator does, and returns the drivers a second.
func measureSparkSubmit(b *testing.B, cluster *testenv.Cluster) float64 {
	submitter := sparkcli.New(b, cluster, "4.1")
	namespace, count := cluster.Namespace(b), 3*runtime.NumCPU()
	// The first reads the jars from disk.
	_, err := submitter.Submit(b.Context(), newApplication(cluster.Namespace(b), 0))
	testenv.Must(b, err)

	var cpu atomic.Int64
	rate := timeToDrivers(b, cluster, namespace, count, runtime.NumCPU(), func(app *v1beta2.SparkApplication) error {
		state, err := submitter.Submit(b.Context(), app)
		if err == nil {
			cpu.Add(int64(state.UserTime() + state.SystemTime()))
		}
		return err
	})
	b.ReportMetric(time.Duration(cpu.Load()).Seconds()*1000/float64(count), "cpu-ms/app")
	return rate
}

// measureUsher returns the drivers a second. The CPU is all that the process used, admission included.
func measureUsher(b *testing.B, cluster *testenv.Cluster, usher *testenv.Usher, count int) float64 {
	probes := newProbes(b, cluster, usher)
	probes.during("idle", func() { time.Sleep(idleTime) })

	before := scrape(b, usher).Sum("process_cpu_seconds_total")
	var rate float64
	probes.during("busy", func() {
		rate = timeToDrivers(b, cluster, usher.Namespace, count, creators, func(app *v1beta2.SparkApplication) error {
			return cluster.Client.Create(b.Context(), app)
		})
	})
	testenv.Eventually(b, func() error {
		if recorded := scrape(b, usher).Sum("spark_application_submit_count"); int(recorded) < count {
			return fmt.Errorf("%v applications are SUBMITTED", recorded)
		}
		return nil
	})
	b.ReportMetric((scrape(b, usher).Sum("process_cpu_seconds_total")-before)*1000/float64(count), "cpu-ms/app")
	b.ReportMetric(usher.Replica().PeakMebibytes(b), "MiB-peak")
	return rate
}

// timeToDrivers submits count applications, so many at once, and returns their rate up to the last driver pod.
func timeToDrivers(b *testing.B, cluster *testenv.Cluster, namespace string, count, atOnce int, submit func(*v1beta2.SparkApplication) error) float64 {
	drivers, err := cluster.Clientset.CoreV1().Pods(namespace).Watch(b.Context(), metav1.ListOptions{
		ResourceVersion: "0", LabelSelector: v1beta2.LabelSparkRole + "=" + v1beta2.RoleDriver,
	})
	testenv.Must(b, err)
	defer drivers.Stop()

	var next atomic.Int64
	group, failed := errgroup.WithContext(b.Context())
	start := time.Now()
	for range atOnce {
		group.Go(func() (err error) {
			for n := int(next.Add(1)); n <= count && err == nil; n = int(next.Add(1)) {
				err = submit(newApplication(namespace, n))
			}
			return err
		})
	}
	for seen := 0; seen < count; {
		select {
		case event, open := <-drivers.ResultChan():
			if !open {
				b.Fatal("the watch of drivers ended")
			}
			if event.Type == watch.Added {
				seen++
			}
		case <-failed.Done():
			b.Fatal(group.Wait())
		case <-time.After(testenv.Timeout):
			b.Fatalf("only %d of %d drivers were created", seen, count)
		}
	}
	rate := float64(count) / time.Since(start).Seconds()
	testenv.Must(b, group.Wait())
	b.ReportMetric(rate*60, "apps/min")
	return rate
}

func newApplication(namespace string, number int) *v1beta2.SparkApplication {
	app := &v1beta2.SparkApplication{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("pi-", number)},
		Spec: v1beta2.SparkApplicationSpec{
			Type: v1beta2.PythonApplicationType, SparkVersion: "4.1.2", Image: new(image),
			MainApplicationFile: new("local:///opt/spark/examples/src/main/python/pi.py"), Arguments: []string{"10"},
		},
	}
	app.Spec.Driver.ServiceAccount, app.Spec.Executor.Instances = new("spark"), new(int32(2))
	return app
}

func scrape(b *testing.B, usher *testenv.Usher) testenv.Metrics {
	metrics, err := usher.Replica().Metrics(b.Context())
	testenv.Must(b, err)
	return metrics
}
