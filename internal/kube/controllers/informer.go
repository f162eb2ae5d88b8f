package controllers

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/usher/usher/internal/kube"
)

// pageSize is small, because an object may have a megabyte, and its page is copied several times.
const pageSize = 20

var customKinds = kube.CustomScheme()

// NewInformer is the value of cache.Options.NewInformer. If the API server cannot stream the first list of one of our kinds, client-go
// holds all of its objects whole before it trims any. This informer trims them page by page.
func NewInformer(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
	_, isUnstructured := kind.(runtime.Unstructured)
	if _, _, err := customKinds.ObjectKinds(kind); err != nil || isUnstructured {
		// Other kinds are selected by label, for which pages would make the API server read all of them from etcd.
		return toolscache.NewSharedIndexInformer(source, kind, resync, indexers)
	}
	informer := &pagingInformer{source: toolscache.ToListerWatcherWithContext(source), trim: func(object any) (any, error) { return object, nil }}
	paged := &toolscache.ListWatch{ListWithContextFunc: informer.list, WatchFuncWithContext: informer.source.WatchWithContext}
	informer.SharedIndexInformer = toolscache.NewSharedIndexInformer(paged, kind, resync, indexers)
	return informer
}

type pagingInformer struct {
	toolscache.SharedIndexInformer
	source toolscache.ListerWatcherWithContext
	trim   toolscache.TransformFunc
}

// SetTransform is called before the informer starts. The function must leave a trimmed object as it is.
func (i *pagingInformer) SetTransform(trim toolscache.TransformFunc) error {
	if trim != nil {
		i.trim = trim
	}
	return i.SharedIndexInformer.SetTransform(trim)
}

// list asks for the newest objects, because the API server ignores the limit if any version will do.
func (i *pagingInformer) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	all := &metainternalversion.List{}
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		page, err := i.source.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		err = meta.EachListItemWithAlloc(page, func(object runtime.Object) error {
			trimmed, err := i.trim(object)
			if err == nil {
				all.Items = append(all.Items, trimmed.(runtime.Object))
			}
			return err
		})
		position := page.(metav1.ListInterface)
		if all.ResourceVersion, options.Continue = position.GetResourceVersion(), position.GetContinue(); err != nil || options.Continue == "" {
			return all, err
		}
	}
}
