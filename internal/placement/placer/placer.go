// Package placer joins image lookups to the placement policy. Admission, the reconciler and
// `usher check` all decide through it.
package placer

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/placement/imagearch"
)

// A Placer places pods. It is safe for concurrent use.
type Placer struct {
	Policy   archfilter.Policy
	Resolver *imagearch.Resolver
	// OnlyIn lists the namespaces whose pods are placed. Empty means all.
	OnlyIn []string
	// Namespaces, if not nil, can replace the policy's weights.
	Namespaces *Namespaces

	// Watch sets the rest. nodes, if not nil, replaces the policy's architectures.
	nodes      *nodeArchitectures
	optOuts    *Namespaces
	informers  []cache.Controller
	watchSince time.Time
}

// Serves reports whether the pods of a namespace are placed.
func (p *Placer) Serves(namespace string) bool {
	return (len(p.OnlyIn) == 0 || slices.Contains(p.OnlyIn, namespace)) && !p.optOuts.OptedOut(namespace)
}

// It does not quote the annotation, which the caller may have no right to read.
const badWeightWarning = "the namespace's annotation " + archfilter.WeightAnnotation +
	" is ignored: write weights from 1 to 100, as in arm64=100,amd64=10"

// Decide places a pod, given the final results for its images.
func (p *Placer) Decide(pod *corev1.Pod, images []archfilter.ImageArch) archfilter.Decision {
	policy, namespace := p.Policy, p.Namespaces.of(pod.Namespace)
	if p.nodes != nil {
		policy.Architectures = p.nodes.get()
	}
	if namespace.weight != nil {
		policy.Weight = namespace.weight
	}
	decision := policy.Decide(pod, images)
	if namespace.badWeight && decision.Outcome == archfilter.Placed {
		decision.Warnings = append(decision.Warnings, badWeightWarning)
	}
	return decision
}

// DecideOrGate is Decide for a pod in admission, which is gated if a lookup is still going on.
func (p *Placer) DecideOrGate(pod *corev1.Pod, images []archfilter.ImageArch) archfilter.Decision {
	if awaited := archfilter.Awaited(pod, images); len(awaited) > 0 {
		return archfilter.Decision{Record: archfilter.Record{Outcome: archfilter.Gated, Awaited: awaited}}
	}
	return p.Decide(pod, images)
}

// Images looks up the images that decide a pod's placement. It returns when all lookups are done or ctx ends. For an exempt pod
// it returns none.
func (p *Placer) Images(ctx context.Context, pod *corev1.Pod) []archfilter.ImageArch {
	if archfilter.Exempt(pod) {
		return nil
	}
	return p.Resolver.GetPodArchitectures(ctx, pod, p.Policy.Overrides)
}

// Flags are the placement flags that the command line shares with the server.
type Flags struct {
	Policy     archfilter.Policy
	Registries imagearch.Flags
}

// Bind registers the flags.
func (f *Flags) Bind(flags *pflag.FlagSet) {
	f.Policy.Bind(flags)
	f.Registries.Bind(flags)
}

// ForCommandLine returns a Placer that logs in with the Docker config and looks each image up once. If offline is true, it makes
// no connection. secrets may be nil.
func (f *Flags) ForCommandLine(offline bool, secrets imagearch.SecretGetter) (*Placer, error) {
	resolver, err := imagearch.New(f.Registries, imagearch.Options{Offline: offline, AskOnce: true, DockerConfig: true, Secrets: secrets})
	if err != nil {
		return nil, err
	}
	return &Placer{Policy: f.Policy, Resolver: resolver}, nil
}
