package placer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"

	"github.com/usher/usher/internal/placement/archfilter"
)

// syncTimeout is how long readiness waits for the first lists. Placing pods without them is a
// smaller harm than serving none.
const syncTimeout = 3 * time.Second

// Watches keep what placement knows of Nodes and Namespaces up to date. They read only metadata.
type Watches struct {
	client    metadata.Interface
	informers []cache.Controller
	since     time.Time
}

// NewWatches contacts nothing until Run.
func NewWatches(client metadata.Interface) *Watches {
	return &Watches{client: client, since: time.Now()}
}

// Nodes adds a watch of the Nodes whose architecture is outside the default set, so it is usually idle.
func (w *Watches) Nodes() *NodeArchitectures {
	seen := &NodeArchitectures{}
	selector := fmt.Sprintf("%[1]s,%[1]s notin (%s)", corev1.LabelArchStable, strings.Join(seen.Set().Members(), ","))
	w.add("nodes", metav1.ListOptions{LabelSelector: selector},
		func(node metav1.Object) { seen.add(node.GetLabels()[corev1.LabelArchStable]) }, func(string) {})
	return seen
}

// Namespaces adds a watch of all namespaces, or one for each name, which needs a right to that name alone.
func (w *Watches) Namespaces(names []string) *Namespaces {
	namespaces := &Namespaces{}
	if len(names) == 0 {
		w.add("namespaces", metav1.ListOptions{}, namespaces.Set, namespaces.forget)
	}
	for _, name := range names {
		selector := fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()
		w.add("namespaces", metav1.ListOptions{FieldSelector: selector}, namespaces.Set, namespaces.forget)
	}
	return namespaces
}

func (w *Watches) add(resource string, selectors metav1.ListOptions, set func(metav1.Object), forget func(name string)) {
	client := w.client.Resource(corev1.SchemeGroupVersion.WithResource(resource))
	selected := func(options metav1.ListOptions) metav1.ListOptions {
		options.LabelSelector, options.FieldSelector = selectors.LabelSelector, selectors.FieldSelector
		return options
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				return client.List(ctx, selected(options))
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return client.Watch(ctx, selected(options))
			},
		},
		ObjectType: &metav1.PartialObjectMetadata{},
		Transform:  trimMetadata,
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
	w.informers = append(w.informers, informer)
}

func trimMetadata(object any) (any, error) {
	if partial, ok := object.(*metav1.PartialObjectMetadata); ok {
		partial.ManagedFields = nil
		maps.DeleteFunc(partial.Annotations, func(key, _ string) bool { return key != archfilter.WeightAnnotation })
		maps.DeleteFunc(partial.Labels, func(key, _ string) bool { return key != archfilter.OptOutLabel && key != corev1.LabelArchStable })
	}
	return object, nil
}

// Run watches until ctx ends. A watch that is refused is logged and tried again.
func (w *Watches) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, informer := range w.informers {
		running.Go(func() { informer.RunWithContext(ctx) })
	}
	running.Wait()
}

// Ready fails while the first lists are awaited.
func (w *Watches) Ready() error {
	if time.Since(w.since) < syncTimeout && slices.ContainsFunc(w.informers, func(informer cache.Controller) bool { return !informer.HasSynced() }) {
		return errors.New("listing Nodes and Namespaces")
	}
	return nil
}
