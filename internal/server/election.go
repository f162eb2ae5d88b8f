package server

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/util/retry"
)

const (
	// LeaseName is the Lease, in Usher's namespace, whose holder runs the reconcilers.
	LeaseName = "usher"
	// DefaultLeaseDuration keeps the wait for a new leader under 20 s. A candidate may see the last renewal 2.2 s late and the
	// expiry 2.2 s late, and must then fill its caches.
	DefaultLeaseDuration = 12 * time.Second
)

// leadership runs the reconcilers whenever this replica holds the lease. controller-runtime's own
// election ends the process when the lease is lost, which would interrupt admission.
type leadership struct {
	options    Options
	env        Env
	components []Component
	leader     prometheus.Gauge
	running    *prometheus.GaugeVec
	unreadable *prometheus.GaugeVec
}

func newLeadership(options Options, env Env, components []Component) *leadership {
	factory := promauto.With(env.Metrics)
	l := &leadership{
		options:    options,
		env:        env,
		components: slices.DeleteFunc(slices.Clone(components), func(component Component) bool { return component.Leader == nil }),
		leader: factory.NewGauge(prometheus.GaugeOpts{
			Name: "usher_leader",
			Help: "1 on the replica that runs the reconcilers, else 0.",
		}),
		running: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "usher_reconcilers_running",
			Help: "1 while this replica runs the named component's reconcilers. 0 on the leader means that a CRD or a right is missing.",
		}, []string{"name"}),
		unreadable: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "usher_unreadable_objects",
			Help: "Stored objects that the leader cannot decode, and so leaves alone. Each has a Warning Event with the reason Unreadable.",
		}, []string{"kind"}),
	}
	for _, component := range l.components {
		l.running.WithLabelValues(component.Name)
	}
	return l
}

// run returns when ctx has ended, the reconcilers have stopped and the lease is free.
func (l *leadership) run(ctx context.Context) error {
	if !l.options.LeaderElect {
		l.lead(ctx, l.env.Config)
		return nil
	}
	lock, err := l.newLock()
	if err != nil {
		return fmt.Errorf("preparing the election: %w", err)
	}
	for ctx.Err() == nil {
		if err := l.runTerm(ctx, lock); err != nil {
			return fmt.Errorf("running the leader election: %w", err)
		}
	}
	if err := release(context.WithoutCancel(ctx), lock); err != nil {
		slog.Warn("Could not release the lease; it will expire", "err", err)
	}
	return nil
}

func (l *leadership) renewDeadline() time.Duration { return l.options.LeaseDuration * 2 / 3 }

func (l *leadership) newLock() (resourcelock.Interface, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	// The lock has its own client, so that renewals never wait behind a reconciler. The timeout leaves time for a second call.
	config := rest.CopyConfig(l.env.Config)
	config.Timeout = l.renewDeadline() / 2
	clientset, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: l.env.Namespace, Name: LeaseName},
		Client:     clientset.CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
	}, nil
}

// runTerm waits for the lease and leads for one term.
func (l *leadership) runTerm(ctx context.Context, lock resourcelock.Interface) error {
	// Renewals continue after ctx ends, until the reconcilers have stopped.
	renewing, stopRenewing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopRenewing()
	retryPeriod := l.options.LeaseDuration / 12
	fenced := &fence{Interface: lock, limit: retryPeriod + l.renewDeadline(), endTerm: stopRenewing}
	terms := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Name:          LeaseName,
		Lock:          fenced,
		LeaseDuration: l.options.LeaseDuration,
		RenewDeadline: l.renewDeadline(),
		RetryPeriod:   retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { terms <- term },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	var electing sync.WaitGroup
	defer electing.Wait()
	defer stopRenewing()
	electing.Go(func() { elector.Run(renewing) })

	select {
	case <-ctx.Done():
	case term := <-terms:
		term, resign := context.WithCancel(term)
		defer resign()
		defer context.AfterFunc(ctx, resign)()
		config := rest.CopyConfig(l.env.Config)
		config.Wrap(fenced.guard)
		l.lead(term, config)
	}
	return nil
}

// release frees the lease if we hold it. The elector's ReleaseOnCancel is not used: after losing the lease, it would first try to
// release it, and the reconcilers would keep running in the meantime.
func release(ctx context.Context, lock resourcelock.Interface) error {
	// A renewal that was cancelled in flight can still land.
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		record, _, err := lock.Get(ctx)
		if err != nil || record.HolderIdentity != lock.Identity() {
			return err
		}
		record.HolderIdentity = ""
		return lock.Update(ctx, *record)
	})
}
