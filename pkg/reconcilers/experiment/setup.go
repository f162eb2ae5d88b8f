// Package experiment turns Katib Experiments into Trials and sums up how they went.
//
// An experiment's Trials are its state. Each has an index, its name follows from that index, and they are
// created in order. So a reconciler that was killed, or whose cache lags, can at worst try to create a Trial
// that exists, and the API server's refusal stops it before it has spent anything.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// ControllerName names the controller in logs, events and metrics.
const ControllerName = "experiment-controller"

const (
	workers = 8
	// gatherEvents lets changes to several Trials share one pass and one write of the status.
	gatherEvents = 50 * time.Millisecond
	// recheckStall is how often to look at what cannot be watched, such as a template's ConfigMap.
	recheckStall = 5 * time.Second
	ownerIndex   = "experimentUID"
)

// errStale says that the cache is behind the API server, so that nothing decided from it may be written.
var errStale = errors.New("the cache is behind")

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Options configure the reconciler.
type Options struct {
	// OwnNamespace is Usher's own, where no experiment may run.
	OwnNamespace string
	// Kinds are those that a trial's job may be.
	Kinds []schema.GroupKind
	// SearchSeconds is told how long each search took. It must be set.
	SearchSeconds prometheus.Observer
}

// Reconciler runs Experiments. Add makes one.
type Reconciler struct {
	client   client.Client
	live     client.Reader
	events   events.EventRecorder
	clock    clock.PassiveClock
	searches *searches
	options  Options
	started  time.Time
}

// Add makes the manager run a Reconciler.
func Add(mgr manager.Manager, options Options) error {
	r := &Reconciler{
		client:   mgr.GetClient(),
		live:     mgr.GetAPIReader(),
		events:   mgr.GetEventRecorder(ControllerName),
		clock:    clock.RealClock{},
		searches: newSearches(options.SearchSeconds),
		options:  options,
		started:  time.Now(),
	}
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &v1beta1.Trial{}, ownerIndex, ownerUID); err != nil {
		return fmt.Errorf("index Trials by owner: %w", err)
	}
	return builder.ControllerManagedBy(mgr).
		Named(ControllerName).
		For(&v1beta1.Experiment{}, builder.WithPredicates(stored.Changed())).
		Watches(&v1beta1.Trial{}, trialEvents).
		Watches(&v1beta1.Suggestion{}, suggestionEvents).
		WatchesRawSource(source.Func(func(ctx context.Context, q queue) error {
			r.searches.start(ctx, func(key client.ObjectKey) { q.Add(reconcile.Request{NamespacedName: key}) })
			return nil
		})).
		WithOptions(controllers.Options(workers, gatherEvents, recheckStall)).
		Complete(reconcile.Func(r.reconcile))
}

func (r *Reconciler) reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	exp := &v1beta1.Experiment{}
	if err := r.client.Get(ctx, req.NamespacedName, exp); err != nil || stored.Problem(exp) != "" {
		r.searches.forget(req.NamespacedName)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	err := r.ReconcileExperiment(ctx, exp)
	if exp.IsCompleted() || exp.DeletionTimestamp != nil {
		r.searches.forget(req.NamespacedName)
	}
	switch {
	case errors.Is(err, errStale), apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err):
		return controllers.Retry()
	case err != nil, exp.IsCompleted(), exp.DeletionTimestamp != nil:
		return reconcile.Result{}, err
	case exp.Status.Conditions.IsTrue(v1beta1.Stalled):
		return reconcile.Result{RequeueAfter: recheckStall}, nil
	}
	return reconcile.Result{RequeueAfter: slowSearch}, nil
}

func ownerUID(trial client.Object) []string {
	if owner := metav1.GetControllerOfNoCopy(trial); owner != nil {
		return []string{string(owner.UID)}
	}
	return nil
}

var trialEvents = handler.Funcs{
	CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { enqueueOwner(e.Object, q) },
	DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { enqueueOwner(e.Object, q) },
	UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
		// Checkpoints of a running trial's log mean nothing to its experiment.
		before, after := e.ObjectOld.(*v1beta1.Trial), e.ObjectNew.(*v1beta1.Trial)
		if !equality.Semantic.DeepEqual(before.Status.Conditions, after.Status.Conditions) {
			enqueueOwner(after, q)
		}
	},
}

var suggestionEvents = handler.Funcs{
	DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) {
		q.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(e.Object)})
	},
}

func enqueueOwner(trial client.Object, q queue) {
	if owner := metav1.GetControllerOfNoCopy(trial); owner != nil {
		q.AddAfter(reconcile.Request{NamespacedName: client.ObjectKey{Namespace: trial.GetNamespace(), Name: owner.Name}}, gatherEvents)
	}
}
