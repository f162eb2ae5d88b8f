package stored

import (
	"context"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// remindAfter renews the Event before the API server drops it, which by default is after an hour.
const remindAfter = 25 * time.Minute

// Report makes the manager warn of each object of a kind that cannot be decoded, and count them.
func Report(mgr manager.Manager, kind schema.GroupVersionKind, count prometheus.Gauge) error {
	typed, err := mgr.GetScheme().New(kind)
	if err != nil {
		return err
	}
	// The controller has one worker, so the set needs no lock.
	unreadable, events := sets.New[reconcile.Request](), mgr.GetEventRecorder("usher")
	report := func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		defer func() { count.Set(float64(unreadable.Len())) }()
		object := typed.DeepCopyObject().(client.Object)
		if err := mgr.GetClient().Get(ctx, request.NamespacedName, object); err != nil || Problem(object) == "" {
			unreadable.Delete(request)
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		unreadable.Insert(request)
		log.FromContext(ctx).Info("Cannot read an object, and will leave it alone", "problem", Problem(object))
		events.Eventf(object, nil, corev1.EventTypeWarning, "Unreadable", "Decode",
			"Usher cannot read this object, and leaves it alone until it is corrected or deleted: %s", Problem(object))
		return reconcile.Result{RequeueAfter: remindAfter}, nil
	}
	changed := predicate.NewPredicateFuncs(func(object client.Object) bool { return Problem(object) != "" })
	changed.UpdateFunc = func(e event.UpdateEvent) bool { return Problem(e.ObjectOld) != Problem(e.ObjectNew) }
	return builder.ControllerManagedBy(mgr).
		Named("unreadable-"+strings.ToLower(kind.Kind)).
		For(typed.(client.Object), builder.WithPredicates(changed)).
		Complete(reconcile.Func(report))
}

// Changed accepts an update of the spec, and one that makes an object readable or unreadable.
func Changed() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || Problem(e.ObjectOld) != Problem(e.ObjectNew)
	}}
}
