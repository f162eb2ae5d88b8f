package mirroring

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testmirror"
)

func TestModeAllReplacesTheBuiltInController(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	large, gone, skipped := create(t, fleet(namespace, "large", 1200)), create(t, fleet(namespace, "gone", 1)), create(t, fleet(namespace, "skipped", 1))
	for _, e := range []*corev1.Endpoints{large, gone, skipped} {
		awaitBuiltIn(t, e)
	}
	testenv.Must(t, cluster.Client.Delete(t.Context(), gone))
	skip := map[string]string{discoveryv1.LabelSkipMirror: "true"}
	update(t, skipped, func() { skipped.Labels = map[string]string{discoveryv1.LabelSkipMirror: "true"} })
	testenv.Must(t, cluster.Client.Create(t.Context(), &discoveryv1.EndpointSlice{
		AddressType: discoveryv1.AddressTypeIPv4,
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "foreign", Labels: map[string]string{
			discoveryv1.LabelServiceName: "large", discoveryv1.LabelManagedBy: "someone-else",
		}},
	}))
	watcher := testmirror.Watch(t, cluster.Client, namespace)
	watcher.Guard(large.Subsets[0].Addresses[:1000])

	usher := cluster.UsherIn(t, []string{namespace}, "--mirroring=all")
	testenv.Eventually(t, func() error {
		if left := slicesOf(t, testmirror.BuiltIn, testmirror.Endpoints(namespace, "")); len(left) > 0 {
			return fmt.Errorf("%d of the built-in controller's slices are left", len(left))
		}
		return nil
	})
	awaitMirrored(t, large)
	awaitReleased(t, skipped, skip)
	if writes := watcher.Take(t); len(writes) != 12+3 || len(slicesOf(t, "someone-else", large)) != 1 {
		t.Errorf("the writes were %v; want 12 creations, and the deletion of 3 leftovers", writes)
	}
	awaitMetrics(t, usher.Replica(), map[string]float64{"changes": 15, "num_endpoint_slices": 12, "endpoints_desired": 1200})

	service := testmirror.Service(large)
	update(t, service, func() { service.Spec.Selector = map[string]string{"app": "db"} })
	awaitReleased(t, large, nil)
	update(t, service, func() { service.Spec.Selector = nil })
	awaitMirrored(t, large)
}

func TestOnlyTheLeaderMirrors(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--mirroring=all", "--leader-elect=true")
	leader := usher.Replica()
	e := create(t, fleet(usher.Namespace, "db", 150))
	awaitMirrored(t, e)
	follower := usher.Add(t)
	update(t, e, func() { e.Subsets[0].Addresses[0].IP = "10.9.0.1" })
	awaitMetrics(t, leader, map[string]float64{"changes": 3, "num_endpoint_slices": 2})
	awaitMetrics(t, follower, map[string]float64{"changes": 0, "num_endpoint_slices": 0})

	testenv.Must(t, leader.Stop())
	update(t, e, func() { e.Subsets[0].Addresses[0].IP = "10.9.0.2" })
	awaitMirrored(t, e)
	awaitMetrics(t, follower, map[string]float64{"changes": 1, "num_endpoint_slices": 2})
}
