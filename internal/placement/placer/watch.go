package placer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/placement/archfilter"
)

// syncTimeout is how long readiness waits for the first lists. Placing pods without them is better than placing none.
const syncTimeout = 3 * time.Second

// WatchOptions say what to read from Namespaces.
type WatchOptions struct {
	// OptOuts is the label that turns placement off. Weights is the annotation that replaces the policy's weights.
	OptOuts, Weights bool
}

// Watch prepares the watches that Start runs. They read only metadata. Each needs a permission, so only those in use are added.
func (p *Placer) Watch(config *rest.Config, options WatchOptions) error {
	client, err := metadata.NewForConfig(config)
	if err != nil {
		return err
	}
	p.watchSince = time.Now()
	if p.Policy.Architectures.IsDefault() {
		// This selects only Nodes whose architecture is outside the default set, so the watch is usually idle.
		p.nodes = &nodeArchitectures{}
		selector := fmt.Sprintf("%[1]s,%[1]s notin (%s)", corev1.LabelArchStable, strings.Join(p.Policy.Architectures.Members(), ","))
		p.addInformer(client, "nodes", metav1.ListOptions{LabelSelector: selector}, p.nodes.add, func(string) {})
	}
	if !options.OptOuts && !options.Weights {
		return nil
	}
	namespaces := &Namespaces{}
	if options.OptOuts {
		p.optOuts = namespaces
	}
	if options.Weights {
		p.Namespaces = namespaces
	}
	if len(p.OnlyIn) == 0 {
		p.addInformer(client, "namespaces", metav1.ListOptions{}, namespaces.Set, namespaces.forget)
	}
	// A watch of one name needs a permission for that name only.
	for _, name := range p.OnlyIn {
		selector := fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()
		p.addInformer(client, "namespaces", metav1.ListOptions{FieldSelector: selector}, namespaces.Set, namespaces.forget)
	}
	return nil
}

func (p *Placer) addInformer(client metadata.Interface, resource string, selectors metav1.ListOptions, set func(metav1.Object), forget func(name string)) {
	objects := client.Resource(corev1.SchemeGroupVersion.WithResource(resource))
	selected := func(options metav1.ListOptions) metav1.ListOptions {
		options.LabelSelector, options.FieldSelector = selectors.LabelSelector, selectors.FieldSelector
		return options
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				return objects.List(ctx, selected(options))
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return objects.Watch(ctx, selected(options))
			},
		},
		ObjectType: &metav1.PartialObjectMetadata{},
		Transform:  controllers.Trim(trimMetadata),
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { set(object.(metav1.Object)) },
			UpdateFunc: func(_, object any) { set(object.(metav1.Object)) },
			DeleteFunc: func(object any) {
				if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
					forget(name.Name)
				}
			},
		},
	})
	p.informers = append(p.informers, informer)
}

func trimMetadata(object *metav1.PartialObjectMetadata) *metav1.PartialObjectMetadata {
	object.ManagedFields = nil
	maps.DeleteFunc(object.Annotations, func(key, _ string) bool { return key != archfilter.WeightAnnotation })
	maps.DeleteFunc(object.Labels, func(key, _ string) bool { return key != archfilter.OptOutLabel && key != corev1.LabelArchStable })
	return object
}

// Start runs the watches until ctx ends. A watch that is refused is logged and tried again.
func (p *Placer) Start(ctx context.Context) error {
	var running sync.WaitGroup
	for _, informer := range p.informers {
		running.Go(func() { informer.RunWithContext(ctx) })
	}
	running.Wait()
	return nil
}

// NeedLeaderElection tells a controller-runtime manager to call Start on every replica.
func (*Placer) NeedLeaderElection() bool { return false }

// Ready fails until the watches have synced, but for no longer than syncTimeout.
func (p *Placer) Ready() error {
	if time.Since(p.watchSince) < syncTimeout && slices.ContainsFunc(p.informers, func(informer cache.Controller) bool { return !informer.HasSynced() }) {
		return errors.New("listing Nodes and Namespaces")
	}
	return nil
}

// nodeArchitectures is the default set, with every architecture that was seen on a Node.
// It never shrinks, as a pool that has scaled to zero can come back.
type nodeArchitectures struct {
	set atomic.Pointer[archfilter.ArchitectureSet]
}

func (n *nodeArchitectures) get() archfilter.ArchitectureSet {
	return ptr.Deref(n.set.Load(), archfilter.ArchitectureSet{})
}

// add records the architecture of a Node. Only one goroutine may call it.
func (n *nodeArchitectures) add(node metav1.Object) {
	set, label := n.get(), node.GetLabels()[corev1.LabelArchStable]
	if arch, ok := archfilter.Normalize(label); !ok || arch != label || set.Has(arch) || len(set.Listed) == archfilter.MaxArchitectures {
		return
	}
	n.set.Store(new(set.With(label)))
	slog.Info("Found another architecture on a Node; list it in --architectures to keep it across restarts", "architecture", label)
}
