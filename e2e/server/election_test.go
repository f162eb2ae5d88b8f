package server_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/internal/testing/testenv"
)

const (
	leader  = "usher_leader"
	running = "usher_reconcilers_running"
)

func electing(t *testing.T, flags ...string) (*testenv.Usher, *testenv.Replica) {
	t.Helper()
	usher := cluster.Usher(t, append([]string{"--placement=on", "--leader-elect=true", "--leader-elect-lease-duration=4s"}, flags...)...)
	usher.Replica().AwaitMetric(t, 1, running, "name=placement")
	return usher, usher.Replica()
}

func leaseOf(usher *testenv.Usher) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: usher.OwnNamespace, Name: server.LeaseName}}
}

func TestAFollowerServesAndTakesOverFromAKilledLeader(t *testing.T) {
	t.Parallel()
	usher, first := electing(t)
	second := usher.Add(t)
	testenv.Must(t, callAdmission(t.Context(), usher, second))
	second.AwaitMetric(t, 0, running)

	first.Kill()
	second.AwaitMetric(t, 1, running, "name=placement")
}

func TestLosingTheLeaseStopsTheReconcilersAndNotAdmission(t *testing.T) {
	t.Parallel()
	usher, replica := electing(t)
	giveLease := func(holder string) {
		patch := fmt.Appendf(nil, `{"spec": {"holderIdentity": %q, "leaseDurationSeconds": 3600}}`, holder)
		testenv.Must(t, cluster.Client.Patch(t.Context(), leaseOf(usher), client.RawPatch(types.MergePatchType, patch)))
	}
	calling, stopCalling := context.WithCancel(t.Context())
	var caller sync.WaitGroup
	defer caller.Wait()
	defer stopCalling()
	caller.Go(func() {
		for calling.Err() == nil {
			if err := callAdmission(t.Context(), usher, replica); err != nil {
				t.Error(err)
				return
			}
			if !replica.Ready(t.Context()) {
				t.Error("the replica turned unready")
				return
			}
		}
	})

	giveLease("another")
	replica.AwaitMetric(t, 0, leader)
	replica.AwaitMetric(t, 0, running)
	giveLease("")
	replica.AwaitMetric(t, 1, running, "name=placement")
}

func TestShutdownFreesTheLeaseThenTurnsUnreadyAndServesOn(t *testing.T) {
	t.Parallel()
	usher, replica := electing(t, "--shutdown-delay=1h")
	var stopping sync.WaitGroup
	defer stopping.Wait()
	defer replica.Kill()
	stopping.Go(func() {
		if replica.Stop() == nil {
			t.Error("the replica did not wait for its delay")
		}
	})
	testenv.Eventually(t, func() error {
		if replica.Ready(t.Context()) {
			return errors.New("still ready")
		}
		return nil
	})

	lease := leaseOf(usher)
	testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(lease), lease))
	if holder := lease.Spec.HolderIdentity; holder != nil && *holder != "" {
		t.Errorf("an unready replica still holds the lease as %s", *holder)
	}
	replica.AwaitMetric(t, 0, running)
	testenv.Must(t, callAdmission(t.Context(), usher, replica))
}
