package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/client-go/metadata"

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
	watchOptOuts bool
	watchWeights bool
}

func (f *placementFlags) bind(flags *pflag.FlagSet) {
	f.mode.Bind(flags)
	f.policy.Bind(flags)
	flags.StringSliceVar(&f.namespaces, "placement-namespaces", nil, "Confine placement to these namespaces; without it, all")
	flags.DurationVar(&f.budget, "lookup-budget", 500*time.Millisecond, "How long admission waits for a registry before it gates the pod")
	flags.DurationVar(&f.gateDeadline, "gate-deadline", time.Minute, "How long a pod may stay gated before any replica lifts its gate")
	flags.BoolVar(&f.watchOptOuts, "watch-opt-outs", true, "Watch for namespaces labelled usher.dev/placement=off; needless if the webhook's namespaceSelector leaves them out")
	flags.BoolVar(&f.watchWeights, "watch-namespace-weights", true, "Watch for namespaces whose annotation usher.dev/weight replaces --weight")
}

func (f *placementFlags) component(_ context.Context, env server.Env) (server.Component, error) {
	if f.budget < 0 {
		return server.Component{}, fmt.Errorf("--lookup-budget is %s: use 0 or more", f.budget)
	}
	if f.gateDeadline < time.Second {
		return server.Component{}, fmt.Errorf("--gate-deadline is %s: use 1s or more, as a pod's age is known only to the second", f.gateDeadline)
	}
	resolver, err := f.images.resolver(env)
	if err != nil {
		return server.Component{}, err
	}
	metadataClient, err := metadata.NewForConfig(env.Config)
	if err != nil {
		return server.Component{}, err
	}
	podPlacer, watches := &placer.Placer{Policy: f.policy, Resolver: resolver}, placer.NewWatches(metadataClient)
	optOuts := f.watch(watches, podPlacer)
	options := placement.Options{Config: env.Config, Client: env.Client, Namespaces: f.namespaces, Deadline: f.gateDeadline, Metrics: env.Metrics}
	if f.mode == modes.PlacementOn {
		options.Placer = podPlacer
	}
	gates, err := placement.New(options)
	if err != nil {
		return server.Component{}, err
	}
	component := server.Component{Name: "placement", Ready: watches.Ready, Everywhere: func(ctx context.Context) error {
		go watches.Run(ctx)
		return gates.EnforceDeadline(ctx)
	}}
	if f.mode == modes.PlacementOn {
		component.Leader = &server.Reconcilers{Cache: gates.CacheOptions(), Setup: gates.Setup}
	}

	// When off, the routes stay and do nothing: their configuration may outlive the replicas that used it.
	serves := func(namespace string) bool {
		return f.mode != modes.PlacementOff && listedOrAll(f.namespaces, namespace) && !optOuts.OptedOut(namespace)
	}
	audit := f.mode == modes.PlacementAudit
	component.Routes = env.Reviews.Routes(admit.PodTemplates{Placer: podPlacer, Budget: f.budget, Audit: audit, Serves: serves}.Webhook())
	component.Routes[routes.Pods.Path] = mutate.Pods(mutate.PodOptions{
		Placer: podPlacer, Budget: f.budget, Audit: audit, Serves: serves, Metrics: env.Metrics,
	})
	return component, nil
}

// watch adds only the watches that the flags call for, as each needs a right.
func (f *placementFlags) watch(watches *placer.Watches, podPlacer *placer.Placer) (optOuts *placer.Namespaces) {
	if f.mode == modes.PlacementOff {
		return nil
	}
	if f.policy.Architectures.IsDefault() {
		podPlacer.Nodes = watches.Nodes()
	}
	if !f.watchOptOuts && !f.watchWeights {
		return nil
	}
	namespaces := watches.Namespaces(f.namespaces)
	if f.watchWeights {
		podPlacer.Namespaces = namespaces
	}
	if f.watchOptOuts {
		return namespaces
	}
	return nil
}
