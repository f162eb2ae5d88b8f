// Package controllers holds what all of Usher's control loops have in common.
package controllers

import (
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// passTimeout keeps a request that hangs from holding a worker.
const passTimeout = time.Minute

// Options are those of a controller whose retries of one object double from minRetry to maxRetry.
func Options(workers int, minRetry, maxRetry time.Duration) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		ReconciliationTimeout:   passTimeout,
		NewQueue:                newFairQueue,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](minRetry, maxRetry),
	}
}

// Retry tries again with back-off, and logs no error. It is for a conflict, which usually means that
// the cache is behind, but which a webhook may also answer with for ever.
func Retry() (reconcile.Result, error) {
	// Requeue is deprecated, but no other result is both quiet and rate limited.
	return reconcile.Result{Requeue: true}, nil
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
