// Package experiments measures the Experiment and Trial reconcilers: the real program behind a real
// API server, with testnode running Jobs that end at once.
package experiments

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// timeout bounds the wait for a benchmark's experiments.
const timeout = 15 * time.Minute

// BenchmarkFirstJob times a new Experiment until a watch shows its first Job. The baseline creates the Job by hand.
func BenchmarkFirstJob(b *testing.B) {
	const samples = 30
	cluster := testenv.New(b, testenv.Options{})
	namespace := cluster.Usher(b, "--experiments=full").Namespace
	jobs := watchJobs(b, cluster, namespace)
	made := 0
	untilJob := func(object func(name string) client.Object) time.Duration {
		made++
		began := time.Now()
		testenv.Must(b, cluster.Client.Create(b.Context(), object(fmt.Sprintf("e%d", made))))
		next(b, jobs, func(e watch.Event) bool { return e.Type == watch.Added })
		return time.Since(began)
	}
	experiment := func(name string) client.Object { return builders.Experiment(namespace, name, 1, 1) }
	// The first one waits for the caches, and the API server answers the first watch of a kind with Retry-After: 1.
	cold := untilJob(experiment)

	var withUsher, byHand []time.Duration
	for b.Loop() {
		for range samples {
			withUsher = append(withUsher, untilJob(experiment))
			byHand = append(byHand, untilJob(func(name string) client.Object { return plainJob(b, namespace, name) }))
		}
	}
	slices.Sort(withUsher)
	slices.Sort(byHand)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cold.Seconds()*1000, "cold-ms")
	b.ReportMetric(withUsher[len(withUsher)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(slices.Max(withUsher).Seconds()*1000, "max-ms")
	b.ReportMetric(byHand[len(byHand)/2].Seconds()*1000, "baseline-median-ms")
}

// BenchmarkHundredExperiments runs 100 experiments of 20 trials, 3 at a time each, with six algorithms among them.
// The baseline creates, awaits and deletes as many Jobs by hand, as many at a time.
func BenchmarkHundredExperiments(b *testing.B) {
	const experiments, trials, parallel = 100, 20, 3
	algorithms := []string{"random", "sobol", "tpe", "multivariate-tpe", "cmaes", "bayesianoptimization"}
	b.Run("usher", func(b *testing.B) {
		run(b, func(namespace string) (all []*v1beta1.Experiment) {
			for i := range experiments {
				exp := builders.Experiment(namespace, fmt.Sprintf("e%d", i), trials, parallel)
				exp.Spec.Algorithm.AlgorithmName = algorithms[i%len(algorithms)]
				all = append(all, exp)
			}
			return all
		})
	})
	b.Run("baseline", func(b *testing.B) { runByHand(b, experiments*trials, experiments*parallel) })
}

// BenchmarkTwoThousandTrials runs one TPE experiment, 100 trials at a time, and reports the largest object of each kind.
func BenchmarkTwoThousandTrials(b *testing.B) {
	cluster := run(b, func(namespace string) []*v1beta1.Experiment {
		// The status names every trial, so the longest name allowed is the worst case.
		exp := builders.Experiment(namespace, strings.Repeat("e", 40), 2000, 100)
		exp.Spec.Algorithm.AlgorithmName = "tpe"
		return []*v1beta1.Experiment{exp}
	})
	// Each of these only grows while the experiment runs.
	for _, kind := range []string{"Experiment", "Suggestion", "Trial"} {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(v1beta1.GroupVersion.WithKind(kind + "List"))
		testenv.Must(b, cluster.Client.List(b.Context(), list))
		largest := 0
		for _, object := range list.Items {
			encoded, err := object.MarshalJSON()
			testenv.Must(b, err)
			largest = max(largest, len(encoded))
		}
		if b.ReportMetric(float64(largest)/(1<<10), kind+"-KiB"); largest == 0 || largest >= 1<<20 {
			b.Errorf("the largest %s has %d bytes, want some and under 1 MiB", kind, largest)
		}
	}
}

// run times experiments from their creation until all have spent their budgets, on a cluster of their own.
func run(b *testing.B, experiments func(namespace string) []*v1beta1.Experiment) *testenv.Cluster {
	cluster := testenv.New(b, testenv.Options{})
	usher := cluster.Usher(b, "--experiments=full")
	node := testnode.Start(b, cluster.Config, usher.Namespace, testnode.Bowl)
	all := experiments(usher.Namespace)
	scrape := func() testenv.Metrics {
		metrics, err := usher.Replica().Metrics(b.Context())
		testenv.Must(b, err)
		return metrics
	}
	metrics := scrape()
	idle := metrics.Sum("process_resident_memory_bytes")

	began, budget := time.Now(), 0
	for _, exp := range all {
		budget += int(*exp.Spec.MaxTrialCount)
		testenv.Must(b, cluster.Client.Create(b.Context(), exp))
	}
	peak := idle
	for metrics.Sum("katib_experiment_succeeded_total") < float64(len(all)) {
		if time.Since(began) > timeout {
			b.Fatalf("%d of %d Jobs have started", len(node.Started()), budget)
		}
		time.Sleep(500 * time.Millisecond)
		metrics = scrape()
		peak = max(peak, metrics.Sum("process_resident_memory_bytes"))
	}
	reportPace(b, began, budget)
	b.ReportMetric(idle/(1<<20), "idle-MiB")
	b.ReportMetric(peak/(1<<20), "peak-MiB")
	b.ReportMetric(metrics.Sum("process_cpu_seconds_total"), "usher-cpu-s")
	b.ReportMetric(metrics.Sum("rest_client_requests_total")/float64(budget), "requests/trial")
	if ran, succeeded := len(node.Started()), metrics.Sum("katib_trial_succeeded_total"); ran != budget || int(succeeded) != budget {
		b.Errorf("%d Jobs ran and %v trials succeeded, want %d", ran, succeeded, budget)
	}
	return cluster
}

func runByHand(b *testing.B, total, parallel int) {
	cluster := testenv.New(b, testenv.Options{})
	namespace := cluster.Namespace(b)
	testnode.Start(b, cluster.Config, namespace, testnode.Bowl)
	jobs := watchJobs(b, cluster, namespace)
	began := time.Now()
	for i := range total + parallel {
		if i >= parallel {
			ended := next(b, jobs, func(e watch.Event) bool {
				return e.Type == watch.Modified && e.Object.(*batchv1.Job).Status.Succeeded > 0
			})
			testenv.Must(b, cluster.Client.Delete(b.Context(), ended, client.PropagationPolicy(metav1.DeletePropagationBackground)))
		}
		if i < total {
			testenv.Must(b, cluster.Client.Create(b.Context(), plainJob(b, namespace, fmt.Sprintf("j%d", i))))
		}
	}
	reportPace(b, began, total)
}

func reportPace(b *testing.B, began time.Time, jobs int) {
	elapsed := time.Since(began).Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(elapsed, "s")
	b.ReportMetric(float64(jobs)/elapsed, "jobs/s")
}

// plainJob is the Job of builders.Experiment, with numbers for its placeholders.
func plainJob(b *testing.B, namespace, name string) client.Object {
	template, err := builders.Experiment(namespace, name, 1, 1).Spec.TrialTemplate.TrialSpec.MarshalJSON()
	testenv.Must(b, err)
	job := &unstructured.Unstructured{}
	testenv.Must(b, job.UnmarshalJSON([]byte(strings.NewReplacer("${trialParameters.x}", "0.5", "${trialParameters.y}", "0.5").Replace(string(template)))))
	job.SetNamespace(namespace)
	job.SetName(name)
	return job
}

// watchJobs buffers events, since the API server drops a watcher that falls behind.
func watchJobs(b *testing.B, cluster *testenv.Cluster, namespace string) <-chan watch.Event {
	jobs, err := cluster.Clientset.BatchV1().Jobs(namespace).Watch(b.Context(), metav1.ListOptions{ResourceVersion: "0"})
	testenv.Must(b, err)
	events := make(chan watch.Event, 10_000)
	go func() {
		for event := range jobs.ResultChan() {
			events <- event
		}
	}()
	return events
}

func next(b *testing.B, jobs <-chan watch.Event, wanted func(watch.Event) bool) *batchv1.Job {
	for timeout := time.After(testenv.Timeout); ; {
		select {
		case event := <-jobs:
			if wanted(event) {
				return event.Object.(*batchv1.Job)
			}
		case <-timeout:
			b.Fatal("no Job came")
		}
	}
}
