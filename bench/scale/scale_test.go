// Package scale_test measures what unrelated objects cost Usher.
package scale_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

const (
	// admissions warm the process up to its normal memory use.
	admissions = 500
	mebibyte   = 1 << 20
)

var payload = strings.Repeat("x", 1024)

// BenchmarkUnrelatedObjects starts Usher, with every component on, in a cluster of more and more pods, ConfigMaps and Secrets.
func BenchmarkUnrelatedObjects(b *testing.B) {
	cluster := testenv.New(b, testenv.Options{})
	registry, flags := testregistry.StartForExamples()
	defer registry.Close()
	namespace, existing := cluster.Namespace(b), 0
	for _, count := range []int{0, 1000, 10000} {
		b.Run(fmt.Sprintf("each=%d", count), func(b *testing.B) {
			testenv.Must(b, inParallel(count-existing, func() error { return createUnrelated(b, cluster, namespace) }))
			existing = count
			usher := cluster.UsherIn(b, nil, append(append(flags, "--leader-elect=true"), testenv.AllComponents...)...)
			for b.Loop() {
				testenv.Must(b, usher.Replica().Stop())
				measure(b, cluster, usher, namespace)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func measure(b *testing.B, cluster *testenv.Cluster, usher *testenv.Usher, namespace string) {
	start := time.Now()
	replica := usher.Add(b)
	b.ReportMetric(float64(time.Since(start).Milliseconds()), "ms-to-ready")
	testenv.Eventually(b, func() error {
		metrics, err := replica.Metrics(b.Context())
		if running := metrics.Sum("usher_reconcilers_running"); err == nil && int(running) < len(testenv.AllComponents) {
			return fmt.Errorf("%v components are running", running)
		}
		return err
	})
	b.ReportMetric(float64(time.Since(start).Milliseconds()), "ms-to-reconciling")

	testenv.Must(b, inParallel(admissions, func() error { return cluster.Client.Create(b.Context(), newPod(namespace), client.DryRunAll) }))
	metrics, err := replica.Metrics(b.Context())
	testenv.Must(b, err)
	if reviewed := metrics.Sum("usher_placement_reviews_total"); reviewed < admissions {
		b.Fatalf("only %v pods reached Usher", reviewed)
	}
	b.ReportMetric(metrics.Sum("process_resident_memory_bytes")/mebibyte, "MiB-resident")
}

func newPod(namespace string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "other-", Annotations: map[string]string{"payload": payload}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "registry.example/shop/web:1"}}},
	}
}

func createUnrelated(b *testing.B, cluster *testenv.Cluster, namespace string) error {
	meta, data := metav1.ObjectMeta{Namespace: namespace, GenerateName: "other-"}, map[string]string{"payload": payload}
	for _, object := range []client.Object{
		newPod(namespace), &corev1.ConfigMap{ObjectMeta: meta, Data: data}, &corev1.Secret{ObjectMeta: meta, StringData: data},
	} {
		if err := cluster.Client.Create(b.Context(), object.DeepCopyObject().(client.Object)); err != nil {
			return err
		}
	}
	return nil
}

func inParallel(times int, do func() error) error {
	var group errgroup.Group
	group.SetLimit(8)
	for range times {
		group.Go(do)
	}
	return group.Wait()
}
