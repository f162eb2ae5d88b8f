package doctor

import (
	"context"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// leaseWatch is longer than a Lease renewal, and than a change of leader after a graceful stop.
const leaseWatch = 5 * time.Second

func (c *checker) checkLeader(ctx context.Context) []Finding {
	switch {
	case c.deployment == nil:
		return nil
	case !c.elects && ptr.Deref(c.deployment.Spec.Replicas, 1) > 1:
		return []Finding{failed("leader election is off, so every replica runs the controllers").fix("remove --leader-elect=false from extraArgs")}
	case !c.elects:
		return []Finding{passed("leader election is off, and there is one replica")}
	}
	lease, live, err := c.awaitLease(ctx)
	holder, _, _ := strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
	fix := "start a replica; if one is ready, " + c.logs() + " says why it cannot write the Lease"
	switch {
	case err != nil:
		return []Finding{unknown("read the Lease", err)}
	case live:
		return []Finding{passed("%s holds the Lease", holder)}
	case holder == "" || lease.Spec.RenewTime == nil:
		return []Finding{failed("no replica holds the Lease %s/%s, so nothing is reconciled", c.Namespace, objectName).fix("%s", fix)}
	}
	return []Finding{failed("%s last renewed the Lease %s ago, so nothing is reconciled",
		holder, duration.HumanDuration(time.Since(lease.Spec.RenewTime.Time))).fix("%s", fix)}
}

// awaitLease reports whether the Lease has a live holder. One that looks stale is watched for a renewal,
// since this machine's clock may differ from the leader's.
func (c *checker) awaitLease(ctx context.Context) (lease *coordinationv1.Lease, live bool, err error) {
	giveUp, firstVersion := time.Now().Add(leaseWatch), ""
	lease = &coordinationv1.Lease{}
	err = wait.PollUntilContextCancel(ctx, leaseWatch/20, true, func(ctx context.Context) (bool, error) {
		lease = &coordinationv1.Lease{}
		if err := c.client.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: objectName}, lease); err != nil && !apierrors.IsNotFound(err) {
			return false, err
		}
		if firstVersion == "" {
			firstVersion = lease.ResourceVersion
		}
		if spec := lease.Spec; ptr.Deref(spec.HolderIdentity, "") != "" && spec.RenewTime != nil {
			term := time.Duration(ptr.Deref(spec.LeaseDurationSeconds, 0)) * time.Second
			live = time.Since(spec.RenewTime.Time).Abs() < term || lease.ResourceVersion != firstVersion
		}
		return live || time.Now().After(giveUp), nil
	})
	return lease, live, err
}
