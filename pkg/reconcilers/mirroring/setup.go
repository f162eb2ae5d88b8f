// Package mirroring keeps EndpointSlices equal to the Endpoints of Services that have no selector, however many
// addresses those hold. It runs beside Kubernetes' own mirroring controller or in its place.
package mirroring

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/mirroring/slicemirror"
	"github.com/usher/usher/pkg/reconcilers/mirroring/metrics"
)

// MaxSliceSize is the most endpoints that the API server accepts in one slice.
const MaxSliceSize = 1000

const (
	workers      = 5
	serviceIndex = "service"
)

// Options configure the reconciler.
type Options struct {
	// All mirrors every eligible Endpoints object and deletes the built-in controller's slices, so that
	// controller must be off. Otherwise only Endpoints labelled usher.dev/mirror=true are mirrored.
	All bool
	// Namespaces confines the reconciler. Empty means all namespaces.
	Namespaces []string
	// SliceSize is the most endpoints in one slice, from 1 to MaxSliceSize.
	SliceSize int32
	// Metrics must have been registered with the same slice size.
	Metrics *metrics.Metrics
}

// Cache returns the options of the cache that Setup expects of its manager.
func (o Options) Cache() cache.Options {
	options := o.cacheOfNamespaces()
	if o.All {
		options.ByObject = map[client.Object]cache.ByObject{
			&corev1.Service{}:            {Transform: trimService},
			&discoveryv1.EndpointSlice{}: {Label: selector(discoveryv1.LabelManagedBy, selection.In, slicemirror.ManagedBy, slicemirror.BuiltInManagedBy)},
		}
		return options
	}
	options.ByObject = map[client.Object]cache.ByObject{
		&corev1.Endpoints{}:          {Label: selector(slicemirror.OptInLabel, selection.Equals, "true")},
		&discoveryv1.EndpointSlice{}: {Label: selector(discoveryv1.LabelManagedBy, selection.Equals, slicemirror.ManagedBy)},
	}
	return options
}

func (o Options) cacheOfNamespaces() cache.Options {
	options := cache.Options{DefaultTransform: cache.TransformStripManagedFields(), DefaultUnsafeDisableDeepCopy: new(true)}
	if len(o.Namespaces) > 0 {
		options.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range o.Namespaces {
			options.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	return options
}

// Setup adds the reconciler to a manager whose cache was made from Cache.
func (o Options) Setup(mgr manager.Manager) error {
	if o.SliceSize < 1 || o.SliceSize > MaxSliceSize {
		return fmt.Errorf("slice size %d: use 1 to %d", o.SliceSize, MaxSliceSize)
	}
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &discoveryv1.EndpointSlice{}, serviceIndex, serviceOfSlice); err != nil {
		return fmt.Errorf("index EndpointSlices by Service: %w", err)
	}
	r := &reconciler{
		all:      o.All,
		size:     int(o.SliceSize),
		client:   mgr.GetClient(),
		live:     mgr.GetAPIReader(),
		recorder: mgr.GetEventRecorder(slicemirror.ManagedBy),
		metrics:  o.Metrics,
		clock:    clock.RealClock{},
	}
	b := builder.ControllerManagedBy(mgr).
		Named("mirroring").
		For(&corev1.Endpoints{}).
		Watches(&discoveryv1.EndpointSlice{}, handler.EnqueueRequestsFromMapFunc(requestsForSlice)).
		// Traffic goes to the wrong addresses for as long as a retry waits.
		WithOptions(controllers.Options(workers, 50*time.Millisecond, 30*time.Second))

	if o.All {
		r.services = serviceReader{mgr.GetCache()}
		b.Watches(&corev1.Service{}, &handler.EnqueueRequestForObject{})
	} else if err := o.watchOptedIn(mgr, b, r); err != nil {
		return err
	}
	if err := b.Complete(r); err != nil {
		return err
	}
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		<-ctx.Done()
		r.stop()
		return nil
	}))
}

// watchOptedIn adds the sources that let opt-in mode get by without a cache of the whole cluster.
func (o Options) watchOptedIn(mgr manager.Manager, b *builder.Builder, r *reconciler) error {
	metadataClient, err := metadata.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return fmt.Errorf("make a metadata client: %w", err)
	}
	services := newServiceTracker(mgr.GetAPIReader(), metadataClient, o.Namespaces)
	r.services = services
	b.WatchesRawSource(services)

	// An object that lost its label while Usher was down, and has no addresses, is known only by its marks.
	options := o.cacheOfNamespaces()
	options.HTTPClient, options.Scheme, options.Mapper = mgr.GetHTTPClient(), mgr.GetScheme(), mgr.GetRESTMapper()
	options.DefaultLabelSelector = selector(slicemirror.StateLabel, selection.Exists)
	marked, err := cache.New(mgr.GetConfig(), options)
	if err != nil {
		return fmt.Errorf("make the cache of marked Endpoints: %w", err)
	}
	kind := &metav1.PartialObjectMetadata{}
	kind.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Endpoints"))
	b.WatchesRawSource(source.Kind[client.Object](marked, kind, &handler.EnqueueRequestForObject{}))
	return mgr.Add(marked)
}

func selector(key string, operator selection.Operator, values ...string) labels.Selector {
	requirement, err := labels.NewRequirement(key, operator, values)
	if err != nil {
		panic(err) // Every caller passes constants.
	}
	return labels.NewSelector().Add(*requirement)
}

func serviceOfSlice(slice client.Object) []string {
	if name := slice.GetLabels()[discoveryv1.LabelServiceName]; name != "" {
		return []string{name}
	}
	return nil
}

func requestsForSlice(_ context.Context, slice client.Object) []reconcile.Request {
	var requests []reconcile.Request
	for _, name := range serviceOfSlice(slice) {
		requests = append(requests, reconcile.Request{NamespacedName: types.NamespacedName{Namespace: slice.GetNamespace(), Name: name}})
	}
	return requests
}
