package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// Options configure the process.
type Options struct {
	// Host and Port are where admission is served.
	Host string
	Port int
	// GetCertificate returns the current serving certificate.
	GetCertificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)
	// ClientCAFile, if set, holds the CAs of the only clients that may call admission.
	ClientCAFile string
	// MetricsAddress and ProbeAddress are "0" to serve none.
	MetricsAddress string
	ProbeAddress   string
	// LeaderElect off means that this replica always leads.
	LeaderElect   bool
	LeaseDuration time.Duration
	// ShutdownDelay is how long a replica keeps serving after it becomes unready, so that callers have time to move.
	ShutdownDelay time.Duration
}

// Run serves until ctx ends. It then stops the reconcilers, releases the lease, becomes unready, keeps serving for ShutdownDelay,
// and drains.
func Run(ctx context.Context, options Options, env Env, components ...Component) error {
	var stopping atomic.Bool
	admission, err := newAdmissionServer(options, components, &stopping)
	if err != nil {
		return err
	}
	metrics, err := metricsserver.NewServer(metricsserver.Options{BindAddress: options.MetricsAddress}, nil, nil) // nil for addressOff
	if err != nil {
		return fmt.Errorf("making the metrics server: %w", err)
	}
	leadership := newLeadership(options, env, components)

	// The listeners outlive ctx: a signal only starts the shutdown.
	group, failed := errgroup.WithContext(context.WithoutCancel(ctx))
	supporting, stopSupport := context.WithCancel(failed)
	defer stopSupport()
	serving, drain := context.WithCancel(failed)
	defer drain()
	leading, resign := context.WithCancel(failed)
	defer resign()
	defer context.AfterFunc(ctx, resign)()

	start := func(name string, run func(context.Context) error) {
		group.Go(func() error { return wrap(name, run(supporting)) })
	}
	if metrics != nil {
		start("serving metrics", metrics.Start)
	}
	if options.ProbeAddress != addressOff {
		start("serving probes", newProbeServer(options.ProbeAddress, admission, components, &stopping).Start)
	}
	for _, component := range components {
		if component.Everywhere != nil {
			start(component.Name, component.Everywhere)
		}
	}
	group.Go(func() error {
		defer stopSupport()
		return wrap("serving admission", admission.Start(serving))
	})
	group.Go(func() error {
		defer drain()
		if err := leadership.run(leading); err != nil {
			return err
		}
		stopping.Store(true)
		slog.Info("Unready; still serving until callers have moved", "delay", options.ShutdownDelay.String())
		pause(failed, options.ShutdownDelay)
		return nil
	})
	return group.Wait()
}

func wrap(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", doing, err)
}

func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
