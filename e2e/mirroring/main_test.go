// Package mirroring tests the webhook program's mirroring on a real API server. That has no built-in mirroring
// controller: e2e/live has the tests beside the real one.
package mirroring

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testmirror"
)

const (
	metricPrefix = "endpoint_slice_mirroring_controller_"
	optInLabel   = "usher.dev/mirror"
	defaultSize  = 100
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{WithoutCRDs: true}) }

func fleet(namespace, name string, n int) *corev1.Endpoints {
	return testmirror.Endpoints(namespace, name, testmirror.HTTP(testmirror.Fleet("10.1.0.1", n)))
}

func create(t *testing.T, e *corev1.Endpoints) *corev1.Endpoints {
	t.Helper()
	testenv.Must(t, testmirror.Create(t.Context(), cluster.Client, e))
	return e
}

func update(t *testing.T, object client.Object, change func()) {
	t.Helper()
	testenv.Must(t, testmirror.Update(t.Context(), cluster.Client, object, change))
}

func slicesOf(t *testing.T, manager string, e *corev1.Endpoints) []discoveryv1.EndpointSlice {
	t.Helper()
	found, err := testmirror.Slices(t.Context(), cluster.Client, manager, e)
	testenv.Must(t, err)
	return found
}

func awaitMirrored(t *testing.T, e *corev1.Endpoints) {
	t.Helper()
	testenv.Eventually(t, func() error { return testmirror.CheckMirrored(t.Context(), cluster.Client, e, defaultSize) })
}

func awaitHeld(t *testing.T, e *corev1.Endpoints) {
	t.Helper()
	testenv.Eventually(t, func() error { return testmirror.CheckHeld(t.Context(), cluster.Client, e, defaultSize) })
}

func awaitReleased(t *testing.T, e *corev1.Endpoints, labels map[string]string) {
	t.Helper()
	testenv.Eventually(t, func() error { return testmirror.CheckReleased(t.Context(), cluster.Client, e, labels) })
}

func awaitEvent(t *testing.T, e *corev1.Endpoints, reason, text string) {
	t.Helper()
	testenv.Eventually(t, func() error { return testmirror.CheckEvent(t.Context(), cluster.Client, e, reason, text) })
}

func awaitMetrics(t *testing.T, replica *testenv.Replica, want map[string]float64) {
	t.Helper()
	testenv.Eventually(t, func() error {
		metrics, err := replica.Metrics(t.Context())
		for name, value := range want {
			if got := metrics.Sum(metricPrefix + name); err == nil && got != value {
				return fmt.Errorf("%s is %v; want %v", name, got, value)
			}
		}
		return err
	})
}

// awaitBuiltIn plays the built-in controller once skip-mirror is gone.
func awaitBuiltIn(t *testing.T, e *corev1.Endpoints) {
	t.Helper()
	testenv.Eventually(t, func() error {
		testenv.Must(t, testmirror.MirrorAsBuiltIn(t.Context(), cluster.Client, e))
		if len(slicesOf(t, testmirror.BuiltIn, e)) == 0 {
			return fmt.Errorf("the labels are %v", e.Labels)
		}
		return nil
	})
}
