package controllers

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube/stored"
)

// OwnerIndex is the name of the index that IndexByOwner adds.
const OwnerIndex = "controllerUID"

// IndexByOwner lets the cache list objects of a kind by the UID of their controller.
func IndexByOwner(mgr manager.Manager, kind client.Object) error {
	return mgr.GetFieldIndexer().IndexField(context.Background(), kind, OwnerIndex, func(object client.Object) []string {
		if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
			return []string{string(owner.UID)}
		}
		return nil
	})
}

// IndexByLabel lets the cache list objects of a kind by the value of a label. The index has the label's name.
func IndexByLabel(mgr manager.Manager, kind client.Object, label string) error {
	return mgr.GetFieldIndexer().IndexField(context.Background(), kind, label, func(object client.Object) []string {
		return []string{object.GetLabels()[label]}
	})
}

// NamedByLabel maps an object to a request for the one in its namespace whose name is in the label, if it has that.
func NamedByLabel(label string) handler.MapFunc {
	return func(_ context.Context, object client.Object) []reconcile.Request {
		if name := object.GetLabels()[label]; name != "" {
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: name}}}
		}
		return nil
	}
}

// InNamespaces is the value of cache.Options.DefaultNamespaces for a list in which none means all.
func InNamespaces(namespaces []string) map[string]cache.Config {
	if len(namespaces) == 0 {
		return nil
	}
	configs := make(map[string]cache.Config, len(namespaces))
	for _, namespace := range namespaces {
		configs[namespace] = cache.Config{}
	}
	return configs
}

// Selector parses a label selector that is made of constants.
func Selector(format string, args ...any) labels.Selector {
	selector, err := labels.Parse(fmt.Sprintf(format, args...))
	utilruntime.Must(err)
	return selector
}

// Trim returns a cache's transform that keeps of each T what trim returns. A cache may apply it to an object twice.
func Trim[T client.Object](trim func(T) T) toolscache.TransformFunc {
	return func(object any) (any, error) {
		if typed, ok := object.(T); ok && !stored.IsTrimmed(typed) {
			typed.SetManagedFields(nil)
			return trim(typed), nil
		}
		return object, nil
	}
}

// LeaderCache lets metrics be read from a manager's cache. It is empty unless this replica leads, so each series has one source.
type LeaderCache struct{ reader atomic.Pointer[client.Reader] }

// Follow uses the manager's cache until the manager stops.
func (c *LeaderCache) Follow(mgr manager.Manager) error {
	var reader client.Reader = mgr.GetCache()
	c.reader.Store(&reader)
	return OnStop(mgr, func() { c.reader.CompareAndSwap(&reader, nil) })
}

// List fills a list with the cache's own objects, which must not be changed. A cache that is still filling leaves it empty.
func (c *LeaderCache) List(list client.ObjectList) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if reader := c.reader.Load(); reader != nil {
		_ = (*reader).List(ctx, list, client.UnsafeDisableDeepCopy)
	}
}
