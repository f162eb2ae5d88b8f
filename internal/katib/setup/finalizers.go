package setup

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// removeFinalizer takes a kind's objects over from Katib, whose finalizer would otherwise block deletion for ever.
func removeFinalizer(mgr manager.Manager, name string, kind client.Object, finalizer string) error {
	remove := func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		object := kind.DeepCopyObject().(client.Object)
		err := mgr.GetClient().Get(ctx, request.NamespacedName, object)
		patch := client.MergeFromWithOptions(object.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
		if err == nil && controllerutil.RemoveFinalizer(object, finalizer) {
			err = mgr.GetClient().Patch(ctx, object, patch)
		}
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	hasFinalizer := predicate.NewPredicateFuncs(func(object client.Object) bool { return controllerutil.ContainsFinalizer(object, finalizer) })
	return builder.ControllerManagedBy(mgr).Named(name).For(kind, builder.WithPredicates(hasFinalizer)).Complete(reconcile.Func(remove))
}
