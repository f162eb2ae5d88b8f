// Package mirroring keeps EndpointSlices equal to the Endpoints of Services that have no selector, however many
// addresses those hold. It runs beside Kubernetes' own mirroring controller or in its place.
package mirroring

import (
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/mirroring/slicemirror"
	"github.com/usher/usher/pkg/reconcilers/mirroring/metrics"
)

// MaxSliceSize is the most endpoints that the API server accepts in one slice.
const MaxSliceSize = 1000

const workers = 5

var requestsForSlice = controllers.NamedByLabel(discoveryv1.LabelServiceName)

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
			&corev1.Service{}:            {Transform: controllers.Trim(trimService)},
			&discoveryv1.EndpointSlice{}: {Label: controllers.Selector("%s in (%s, %s)", discoveryv1.LabelManagedBy, slicemirror.ManagedBy, slicemirror.BuiltInManagedBy)},
		}
		return options
	}
	options.ByObject = map[client.Object]cache.ByObject{
		&corev1.Endpoints{}:          {Label: controllers.Selector("%s=true", slicemirror.OptInLabel)},
		&discoveryv1.EndpointSlice{}: {Label: controllers.Selector("%s=%s", discoveryv1.LabelManagedBy, slicemirror.ManagedBy)},
	}
	return options
}

func (o Options) cacheOfNamespaces() cache.Options {
	return cache.Options{
		DefaultNamespaces: controllers.InNamespaces(o.Namespaces), DefaultTransform: cache.TransformStripManagedFields(), DefaultUnsafeDisableDeepCopy: new(true),
	}
}

// Setup adds the reconciler to a manager whose cache was made from Cache.
func (o Options) Setup(mgr manager.Manager) error {
	if o.SliceSize < 1 || o.SliceSize > MaxSliceSize {
		return fmt.Errorf("slice size %d: use 1 to %d", o.SliceSize, MaxSliceSize)
	}
	if err := controllers.IndexByLabel(mgr, &discoveryv1.EndpointSlice{}, discoveryv1.LabelServiceName); err != nil {
		return err
	}
	r := &reconciler{Clients: controllers.ClientsOf(mgr, slicemirror.ManagedBy), all: o.All, size: int(o.SliceSize), metrics: o.Metrics}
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
	return errors.Join(b.Complete(r), controllers.OnStop(mgr, r.stop))
}

// watchOptedIn adds the sources that let opt-in mode work without a cache of the whole cluster.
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
	options.DefaultLabelSelector = controllers.Selector(slicemirror.StateLabel)
	marked, err := cache.New(mgr.GetConfig(), options)
	if err != nil {
		return fmt.Errorf("make the cache of marked Endpoints: %w", err)
	}
	kind := kube.MetadataOf(corev1.SchemeGroupVersion.WithKind("Endpoints"))
	b.WatchesRawSource(source.Kind[client.Object](marked, kind, &handler.EnqueueRequestForObject{}))
	return mgr.Add(marked)
}
