package tenants_test

import (
	"sync"
	"syscall"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/internal/testing/testenv"
)

func TestALeaderThatWasFrozenPastItsLeaseWritesNothing(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--mirroring=opt-in", "--leader-elect=true", "--leader-elect-lease-duration=6s")
	frozen := usher.Replica()
	frozen.AwaitMetric(t, 1, "usher_reconcilers_running")
	next := usher.Add(t)
	testenv.Must(t, syscall.Kill(frozen.PID(), syscall.SIGSTOP))
	thaw := sync.OnceFunc(func() { testenv.Must(t, syscall.Kill(frozen.PID(), syscall.SIGCONT)) })
	defer thaw()
	next.AwaitMetric(t, 1, "usher_leader")

	// With a holder that does nothing, any slice can only be the frozen replica's.
	next.Kill()
	testenv.Must(t, cluster.Client.Patch(t.Context(), &coordinationv1.Lease{ObjectMeta: named(usher.OwnNamespace, server.LeaseName)},
		mergePatch(`{"spec": {"holderIdentity": "another", "leaseDurationSeconds": 3600}}`)))
	mirrored(t, usher.Namespace)
	thaw()
	frozen.AwaitMetric(t, 0, "usher_leader")

	var slices discoveryv1.EndpointSliceList
	testenv.Must(t, cluster.Client.List(t.Context(), &slices, client.InNamespace(usher.Namespace)))
	if len(slices.Items) > 0 {
		t.Errorf("the old leader wrote %s", slices.Items[0].Name)
	}
	testenv.Must(t, cluster.Client.Patch(t.Context(), &coordinationv1.Lease{ObjectMeta: named(usher.OwnNamespace, server.LeaseName)},
		mergePatch(`{"spec": {"holderIdentity": ""}}`)))
	await(t, &corev1.Endpoints{ObjectMeta: named(usher.Namespace, "db")}, "metadata.labels", "skip-mirror")
}
