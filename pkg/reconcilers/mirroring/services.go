package mirroring

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/controllers"
)

// services answers the one question that mirroring has about a Service.
type services interface {
	// selectorless reports whether the Service exists and has no selector.
	selectorless(context.Context, types.NamespacedName) (bool, error)
	// forget says that the answer is no longer needed.
	forget(types.NamespacedName)
}

// serviceReader asks a cache, or the API server, each time.
type serviceReader struct{ reader client.Reader }

func (s serviceReader) selectorless(ctx context.Context, key types.NamespacedName) (bool, error) {
	var service corev1.Service
	err := s.reader.Get(ctx, key, &service)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("get the Service: %w", err)
	}
	return len(service.Spec.Selector) == 0, nil
}

func (serviceReader) forget(types.NamespacedName) {}

// trimService keeps of a Service only what serviceReader reads.
func trimService(service *corev1.Service) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: service.Namespace, Name: service.Name, ResourceVersion: service.ResourceVersion},
		Spec:       corev1.ServiceSpec{Selector: service.Spec.Selector},
	}
}

// serviceTracker remembers the answer for the Services that it was asked about, and no others. No selector can
// pick those out, so it watches all Services without listing or storing them, and drops an answer on any change.
type serviceTracker struct {
	live       serviceReader
	metadata   metadata.Interface
	namespaces []string

	mu      sync.Mutex
	answers map[types.NamespacedName]*answer
}

// answer is in the map before its Service is read, so that a change during the read discards it.
// Only the one worker that holds its key touches the fields.
type answer struct{ known, selectorless bool }

func newServiceTracker(live client.Reader, metadataClient metadata.Interface, namespaces []string) *serviceTracker {
	return &serviceTracker{
		live:       serviceReader{live},
		metadata:   metadataClient,
		namespaces: kube.OrAllNamespaces(namespaces),
		answers:    map[types.NamespacedName]*answer{},
	}
}

func (t *serviceTracker) selectorless(ctx context.Context, key types.NamespacedName) (bool, error) {
	t.mu.Lock()
	a := t.answers[key]
	if a == nil {
		a = &answer{}
		t.answers[key] = a
	}
	t.mu.Unlock()

	if !a.known {
		selectorless, err := t.live.selectorless(ctx, key)
		if err != nil {
			return false, err
		}
		*a = answer{known: true, selectorless: selectorless}
	}
	return a.selectorless, nil
}

func (t *serviceTracker) forget(key types.NamespacedName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.answers, key)
}

// Start makes the tracker a source of requests: one for each answer that it drops.
func (t *serviceTracker) Start(ctx context.Context, queue controllers.Queue) error {
	for _, namespace := range t.namespaces {
		resource := t.metadata.Resource(corev1.SchemeGroupVersion.WithResource("services")).Namespace(namespace)
		reflector := toolscache.NewReflector(watchFromNow(resource), &metav1.PartialObjectMetadata{}, serviceChanges{t, namespace, queue}, 0)
		go reflector.RunWithContext(ctx)
	}
	return nil
}

// String names the source in the controller's log.
func (*serviceTracker) String() string { return "Services of opted-in Endpoints" }

// watchFromNow lists only to learn the current resource version, and returns no items.
func watchFromNow(resource metadata.ResourceInterface) toolscache.ListerWatcher {
	return unstreamed{&toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			list, err := resource.List(ctx, metav1.ListOptions{Limit: 1})
			if err != nil {
				return nil, err
			}
			return &metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{ResourceVersion: list.ResourceVersion}}, nil
		},
		WatchFuncWithContext: resource.Watch,
	}}
}

// unstreamed keeps a reflector from fetching every object through the watch in place of the list.
type unstreamed struct{ *toolscache.ListWatch }

func (unstreamed) IsWatchListSemanticsUnSupported() bool { return true }

// serviceChanges is a reflector's store that stores nothing.
type serviceChanges struct {
	tracker   *serviceTracker
	namespace string
	queue     workqueue.TypedInterface[reconcile.Request]
}

func (n serviceChanges) Add(service any) error    { return n.Update(service) }
func (n serviceChanges) Delete(service any) error { return n.Update(service) }
func (serviceChanges) Resync() error              { return nil }

func (n serviceChanges) Update(service any) error {
	name, err := toolscache.ObjectToName(service)
	if err != nil {
		return err
	}
	n.tracker.mu.Lock()
	defer n.tracker.mu.Unlock()
	if key := name.AsNamespacedName(); n.tracker.answers[key] != nil {
		n.drop(key)
	}
	return nil
}

// Replace is called when a watch starts again, so any Service may have changed unseen.
func (n serviceChanges) Replace([]any, string) error {
	n.tracker.mu.Lock()
	defer n.tracker.mu.Unlock()
	for key := range n.tracker.answers {
		if n.namespace == metav1.NamespaceAll || n.namespace == key.Namespace {
			n.drop(key)
		}
	}
	return nil
}

func (n serviceChanges) drop(key types.NamespacedName) {
	delete(n.tracker.answers, key)
	n.queue.Add(reconcile.Request{NamespacedName: key})
}
