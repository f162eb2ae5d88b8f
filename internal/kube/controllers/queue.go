package controllers

import (
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Queue is a controller's work queue.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// newFairQueue returns a work queue in which namespaces take turns, so that
// one with many objects, or with slow ones, keeps another waiting for only one reconcile.
func newFairQueue(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) Queue {
	order := &roundRobin{waiting: map[string][]reconcile.Request{}}
	queue := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[reconcile.Request]{Name: name, Queue: order})
	return workqueue.NewTypedRateLimitingQueueWithConfig(limiter, workqueue.TypedRateLimitingQueueConfig[reconcile.Request]{
		DelayingQueue: workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[reconcile.Request]{Name: name, Queue: queue}),
	})
}

// roundRobin is a workqueue.Queue. The work queue locks around it, and never pushes a request that is waiting.
type roundRobin struct {
	// namespaces are those with requests waiting, the next to be served first.
	namespaces []string
	waiting    map[string][]reconcile.Request
	length     int
}

func (r *roundRobin) Touch(reconcile.Request) {}

func (r *roundRobin) Len() int { return r.length }

func (r *roundRobin) Push(request reconcile.Request) {
	if len(r.waiting[request.Namespace]) == 0 {
		r.namespaces = append(r.namespaces, request.Namespace)
	}
	r.waiting[request.Namespace] = append(r.waiting[request.Namespace], request)
	r.length++
}

func (r *roundRobin) Pop() reconcile.Request {
	namespace := r.namespaces[0]
	requests := r.waiting[namespace]
	r.namespaces = r.namespaces[1:]
	if len(requests) == 1 {
		delete(r.waiting, namespace)
	} else {
		r.waiting[namespace], r.namespaces = requests[1:], append(r.namespaces, namespace)
	}
	r.length--
	return requests[0]
}
