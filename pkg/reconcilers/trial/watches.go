package trial

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// jobWatches watches each kind of job from its first trial on. So a kind that is allowed
// need not be installed, and one that is installed later needs no restart.
type jobWatches struct {
	cache      cache.Cache
	live       client.Reader
	controller controller.Controller
	handler    handler.EventHandler

	mu        sync.Mutex
	informers map[schema.GroupVersionKind]cache.Informer
}

// newJobWatches calls seen with each state of each job, and then requeues the trial of that name.
func newJobWatches(jobs cache.Cache, live client.Reader, c controller.Controller, seen func(*unstructured.Unstructured)) *jobWatches {
	return &jobWatches{
		cache: jobs, live: live, controller: c, informers: map[schema.GroupVersionKind]cache.Informer{},
		handler: handler.EnqueueRequestsFromMapFunc(func(_ context.Context, job client.Object) []reconcile.Request {
			seen(job.(*unstructured.Unstructured))
			return []reconcile.Request{{NamespacedName: client.ObjectKeyFromObject(job)}}
		}),
	}
}

// readerFor returns the cache once it holds the kind, and until then the API server.
// Waiting for the cache would hold a worker for ever on a kind that Usher has no right to list.
func (w *jobWatches) readerFor(ctx context.Context, trial *v1beta1.Trial) (client.Reader, error) {
	kind := trial.Spec.RunSpec.GroupVersionKind()
	informer, err := w.watch(ctx, kind)
	if err != nil {
		return nil, fmt.Errorf("watch the kind %s: %w", kind.GroupKind(), err)
	}
	// The cache may hold little more of a job than its status.
	if informer.HasSynced() && readsOnlyStatus(trial.Spec.SuccessCondition) && readsOnlyStatus(trial.Spec.FailureCondition) {
		return w.cache, nil
	}
	return w.live, nil
}

func readsOnlyStatus(condition string) bool {
	return condition == "" || strings.HasPrefix(condition, "status.")
}

func (w *jobWatches) watch(ctx context.Context, kind schema.GroupVersionKind) (cache.Informer, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if informer := w.informers[kind]; informer != nil {
		return informer, nil
	}
	informer, err := w.cache.GetInformer(ctx, emptyJob(kind), cache.BlockUntilSynced(false))
	if err != nil {
		return nil, err
	}
	if err := w.controller.Watch(&source.Informer{Informer: informer, Handler: w.handler}); err != nil {
		return nil, err
	}
	w.informers[kind] = informer
	return informer, nil
}

func emptyJob(kind schema.GroupVersionKind) *unstructured.Unstructured {
	job := &unstructured.Unstructured{}
	job.SetGroupVersionKind(kind)
	return job
}
