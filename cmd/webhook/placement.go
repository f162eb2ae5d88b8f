package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/usher/usher/internal/admission/admit"
	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/placement/placer"
	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/pkg/mutate"
	"github.com/usher/usher/pkg/reconcilers/placement"
)

type placementFlags struct {
	images *imageFlags

	mode         modes.Placement
	namespaces   []string
	policy       archfilter.Policy
	budget       time.Duration
	gateDeadline time.Duration
	watch        placer.WatchOptions
}

func (f *placementFlags) bind(flags *pflag.FlagSet) {
	f.mode.Bind(flags)
	f.policy.Bind(flags)
	flags.StringSliceVar(&f.namespaces, "placement-namespaces", nil, "Limit placement to these namespaces; the default is all")
	flags.DurationVar(&f.budget, "lookup-budget", 500*time.Millisecond, "How long admission waits for a registry before it gates the pod")
	flags.DurationVar(&f.gateDeadline, "gate-deadline", time.Minute, "How long a pod may stay gated before any replica removes its gate")
	flags.BoolVar(&f.watch.OptOuts, "watch-opt-outs", true, "Watch for namespaces labelled usher.dev/placement=off; not needed if the webhook's namespaceSelector leaves them out")
	flags.BoolVar(&f.watch.Weights, "watch-namespace-weights", true, "Watch for namespaces whose annotation usher.dev/weight replaces --weight")
}

func (f *placementFlags) component(env server.Env) (server.Component, error) {
	if f.budget < 0 {
		return server.Component{}, fmt.Errorf("--lookup-budget is %s: use 0 or more", f.budget)
	}
	if f.gateDeadline < time.Second {
		return server.Component{}, fmt.Errorf("--gate-deadline is %s: use 1s or more, because a pod's age is known only to the second", f.gateDeadline)
	}
	resolver, err := f.images.resolver(env)
	if err != nil {
		return server.Component{}, err
	}
	podPlacer := &placer.Placer{Policy: f.policy, Resolver: resolver, OnlyIn: f.namespaces}
	if f.mode != modes.PlacementOff {
		if err := podPlacer.Watch(env.Config, f.watch); err != nil {
			return server.Component{}, err
		}
	}
	options := placement.Options{Config: env.Config, Client: env.Client, Namespaces: f.namespaces, Deadline: f.gateDeadline, Metrics: env.Metrics}
	if f.mode == modes.PlacementOn {
		options.Placer = podPlacer
	}
	gates, err := placement.New(options)
	if err != nil {
		return server.Component{}, err
	}
	component := server.Component{Name: "placement", Ready: podPlacer.Ready, Everywhere: func(ctx context.Context) error {
		go podPlacer.Start(ctx) //nolint:errcheck // It returns an error only to be a manager.Runnable.
		return gates.EnforceDeadline(ctx)
	}}
	if f.mode == modes.PlacementOn {
		component.Leader = &server.Reconcilers{Cache: gates.CacheOptions(), Setup: gates.Setup}
	}

	// When placement is off, the routes stay and do nothing, because the webhook configuration may be updated after the replicas.
	serves := func(namespace string) bool { return f.mode != modes.PlacementOff && podPlacer.Serves(namespace) }
	audit := f.mode == modes.PlacementAudit
	component.Routes = env.Reviews.Routes(admit.PodTemplates{Placer: podPlacer, Budget: f.budget, Audit: audit, Serves: serves}.Webhook())
	component.Routes[routes.Pods.Path] = mutate.Pods(mutate.PodOptions{
		Placer: podPlacer, Budget: f.budget, Audit: audit, Serves: serves, Metrics: env.Metrics,
	})
	return component, nil
}
