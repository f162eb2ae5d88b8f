package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

// OrAllNamespaces returns the namespaces to list in, for a setting in which none means all.
func OrAllNamespaces(namespaces []string) []string {
	if len(namespaces) == 0 {
		return []string{metav1.NamespaceAll}
	}
	return namespaces
}

// Each visits a list page by page, since a cluster's objects may not fit in one response, or in memory.
func Each[Item, List runtime.Object](ctx context.Context, list func(context.Context, metav1.ListOptions) (List, error), options metav1.ListOptions, visit func(Item)) error {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return list(ctx, options)
	})
	pages.PageBufferSize = 1
	return pages.EachListItem(ctx, options, func(item runtime.Object) error {
		visit(item.(Item))
		return nil
	})
}

// Signal returns an informer's handler that puts a token in changed at each event, unless one is there already.
func Signal(changed chan<- struct{}) cache.ResourceEventHandler {
	signal := func(any) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	return cache.ResourceEventHandlerFuncs{AddFunc: signal, DeleteFunc: signal, UpdateFunc: func(_, updated any) { signal(updated) }}
}
