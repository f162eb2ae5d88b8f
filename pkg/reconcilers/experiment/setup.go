package experiment

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/usher/usher/internal/katib"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// ControllerName names the controller in logs, events and metrics.
const ControllerName = "experiment-controller"

const (
	workers = 8
	// batchDelay lets changes to several Trials share one reconcile and one write of the status.
	batchDelay = 50 * time.Millisecond
	// progressDelay is longer, as a trial that has not ended frees no place. A short one then costs no write of its own.
	progressDelay = time.Second
	// recheckStall is how often to look at what cannot be watched, such as a template's ConfigMap.
	recheckStall = 5 * time.Second
)

// Options configure the reconciler.
type Options struct {
	// OwnNamespace is Usher's own, where no experiment may run.
	OwnNamespace string
	// Kinds are those that a trial's job may be.
	Kinds []schema.GroupKind
	// DBManager is set if Katib's DB manager service is served, which the Push and Custom collectors report to.
	DBManager bool
	// Algorithms maps the algorithms that run as suggestion services to their images. Each such pod gets AlgorithmMemory.
	Algorithms      search.Images
	AlgorithmMemory resource.Quantity
	// StorageClass is that of the volumes that algorithms need. Empty means the cluster's default.
	StorageClass string
	// SearchSeconds is told how long each search took. It must be set.
	SearchSeconds prometheus.Observer
}

// Add makes the manager run a Reconciler.
func Add(mgr manager.Manager, options Options) error {
	r := &Reconciler{
		clients: katib.ClientsOf(mgr, ControllerName), searches: newSearches(options.SearchSeconds),
		refreshed: utilcache.NewExpiring(), options: options, started: time.Now(),
	}
	if err := controllers.IndexByOwner(mgr, &v1beta1.Trial{}); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).
		Named(ControllerName).
		For(&v1beta1.Experiment{}, builder.WithPredicates(predicate.Or(stored.Changed(), predicate.AnnotationChangedPredicate{}))).
		Watches(&v1beta1.Trial{}, trialEvents).
		Watches(&v1beta1.Suggestion{}, suggestionEvents).
		WatchesRawSource(source.Func(func(ctx context.Context, q controllers.Queue) error {
			r.searches.start(ctx, func(key client.ObjectKey) { q.Add(reconcile.Request{NamespacedName: key}) })
			return nil
		})).
		WithOptions(controllers.Options(workers, batchDelay, recheckStall)).
		Complete(reconcile.Func(r.reconcile))
}

var trialEvents = handler.Funcs{
	CreateFunc: func(_ context.Context, e event.CreateEvent, q controllers.Queue) {
		enqueueOwner(e.Object, q, batchDelay)
	},
	DeleteFunc: func(_ context.Context, e event.DeleteEvent, q controllers.Queue) {
		enqueueOwner(e.Object, q, batchDelay)
	},
	UpdateFunc: func(_ context.Context, e event.UpdateEvent, q controllers.Queue) {
		switch before, after := e.ObjectOld.(*v1beta1.Trial), e.ObjectNew.(*v1beta1.Trial); {
		case equality.Semantic.DeepEqual(before.Status.Conditions, after.Status.Conditions):
			// Checkpoints of a running trial's log do not affect its experiment.
		case after.IsCompleted():
			enqueueOwner(after, q, batchDelay)
		default:
			enqueueOwner(after, q, progressDelay)
		}
	},
}

var suggestionEvents = handler.Funcs{
	DeleteFunc: func(_ context.Context, e event.DeleteEvent, q controllers.Queue) {
		q.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(e.Object)})
	},
}

func enqueueOwner(trial client.Object, q controllers.Queue, delay time.Duration) {
	if owner := metav1.GetControllerOfNoCopy(trial); owner != nil {
		q.AddAfter(reconcile.Request{NamespacedName: client.ObjectKey{Namespace: trial.GetNamespace(), Name: owner.Name}}, delay)
	}
}
