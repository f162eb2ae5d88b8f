package mutate

import (
	"fmt"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/placement/placer"
)

// A Placer looks up the images of pods and decides where the pods may run. Give the same one to [Pods] and to the
// placement reconciler, so that they share its cache.
//
// Add it to a controller-runtime manager, or call Start(ctx) on every replica, to run its watches. Ready() returns
// an error until they have synced. Its other methods and its fields are internal to Usher, and may change.
type Placer = placer.Placer

// PlacerOptions configure [NewPlacer]. Every field is optional.
type PlacerOptions struct {
	// Config lets the Placer get the pull Secrets that pods name, and watch Namespaces and Nodes.
	// Without it, the Placer sees only public images, and ignores the labels and annotations of namespaces.
	Config *rest.Config
	// Namespaces are the namespaces whose pods are placed. Empty means all.
	Namespaces []string
	// Architectures is like --architectures. Empty means amd64, arm64 and any other that a Node has.
	Architectures []string
	// Weights is like --weight: the architectures to prefer, each with a weight from 1 to 100.
	Weights map[string]int32
	// InsecureRegistries is like --insecure-registry: the HOST:PORT of registries that may be on loopback or use plain HTTP.
	InsecureRegistries []string
	// Metrics receives the metrics of image lookups.
	Metrics prometheus.Registerer
}

// NewPlacer returns a Placer. It does not contact the API server or any registry.
func NewPlacer(options PlacerOptions) (_ *Placer, err error) {
	p := &Placer{OnlyIn: options.Namespaces}
	if err := p.Policy.Architectures.Set(strings.Join(options.Architectures, ",")); err != nil {
		return nil, fmt.Errorf("invalid Architectures: %w", err)
	}
	for arch, weight := range options.Weights {
		if err := p.Policy.Weight.Set(fmt.Sprintf("%s=%d", arch, weight)); err != nil {
			return nil, fmt.Errorf("invalid Weights: %w", err)
		}
	}
	lookups := imagearch.Options{Metrics: options.Metrics, Log: log.Log}
	if options.Config != nil {
		core, err := typedcorev1.NewForConfig(options.Config)
		if err != nil {
			return nil, err
		}
		lookups.Secrets = imagearch.SecretsFrom(core)
		if err := p.Watch(options.Config, placer.WatchOptions{OptOuts: true, Weights: true}); err != nil {
			return nil, err
		}
	}
	if p.Resolver, err = imagearch.New(imagearch.Flags{Insecure: options.InsecureRegistries}, lookups); err != nil {
		return nil, fmt.Errorf("invalid InsecureRegistries: %w", err)
	}
	return p, nil
}
