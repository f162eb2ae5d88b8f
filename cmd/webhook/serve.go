package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/usher/usher/internal/admission/probe"
	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/internal/version"
)

// minLeaseDuration leaves time for a renewal, because a Lease records whole seconds.
const minLeaseDuration = 2 * time.Second

// componentFlags are the flags of one component. They build the component once they are parsed.
type componentFlags interface {
	bind(*pflag.FlagSet)
	component(server.Env) (server.Component, error)
}

type serveFlags struct {
	cluster    clusterFlags
	certs      certFlags
	images     imageFlags
	options    server.Options
	components []componentFlags
}

func (f *serveFlags) bind(flags *pflag.FlagSet) {
	f.cluster.bind(flags)
	f.certs.bind(flags)
	f.images.bind(flags)
	flags.StringVar(&f.options.Host, "bind-address", "", "The address on which to serve admission; the default is all")
	flags.IntVar(&f.options.Port, "port", webhook.DefaultPort, "The port on which to serve admission")
	flags.StringVar(&f.options.ClientCAFile, "client-ca-file", "", "Serve admission only to clients whose certificate one of these roots signed")
	flags.StringVar(&f.options.MetricsAddress, "metrics-bind-address", ":8080", "Where to serve /metrics; 0 turns it off")
	flags.StringVar(&f.options.ProbeAddress, "health-probe-bind-address", ":8081", "Where to serve /healthz and /readyz; 0 turns it off")
	flags.BoolVar(&f.options.LeaderElect, "leader-elect", true, "Run the reconcilers only while holding the lease; false is safe only with a single replica")
	flags.DurationVar(&f.options.LeaseDuration, "leader-elect-lease-duration", server.DefaultLeaseDuration, "How long the lease lasts without a renewal")
	flags.DurationVar(&f.options.ShutdownDelay, "shutdown-delay", 5*time.Second, "How long to keep serving after becoming unready")
	// Spark comes before experiments, whose trials get the defaults that it loads.
	spark := &sparkFlags{}
	f.components = []componentFlags{&placementFlags{images: &f.images}, spark, &experimentsFlags{images: &f.images, spark: spark}, &mirroringFlags{}}
	for _, component := range f.components {
		component.bind(flags)
	}
}

func (f *serveFlags) run(ctx context.Context) error {
	if f.options.LeaseDuration < minLeaseDuration {
		return fmt.Errorf("--leader-elect-lease-duration is %s: use %s or more", f.options.LeaseDuration, minLeaseDuration)
	}
	paceCollector()
	env, err := f.cluster.env()
	if err != nil {
		return err
	}
	if env.ServiceAccount == "" {
		if env.ServiceAccount, err = ownUserName(ctx, env); err != nil {
			return err
		}
	}
	components, err := f.newComponents(env)
	if err != nil {
		return err
	}
	slog.Info("Starting Usher", "version", version.String(), "namespace", env.Namespace)
	return server.Run(ctx, f.options, env, components...)
}

func (f *serveFlags) newComponents(env server.Env) ([]server.Component, error) {
	source, err := f.certs.open(env)
	if err != nil {
		return nil, err
	}
	f.options.GetCertificate = source.GetCertificate
	// The probes show that the API server trusts the certificate.
	components := []server.Component{{Name: "certificate", Everywhere: source.Run, Ready: source.Ready, Routes: env.Reviews.Routes(probe.Webhooks()...)}}
	for _, flags := range f.components {
		component, err := flags.component(env)
		if err != nil {
			return nil, err
		}
		components = append(components, component)
	}
	return components, env.Metrics.Register(source)
}
