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
func removeFinalizer[T client.Object](mgr manager.Manager, name string, kind T, finalizer string) error {
	remove := func(ctx context.Context, object T) (reconcile.Result, error) {
		patch := client.MergeFromWithOptions(object.DeepCopyObject().(T), client.MergeFromWithOptimisticLock{})
		if !controllerutil.RemoveFinalizer(object, finalizer) {
			return reconcile.Result{}, nil
		}
		return reconcile.Result{}, client.IgnoreNotFound(mgr.GetClient().Patch(ctx, object, patch))
	}
	return builder.ControllerManagedBy(mgr).
		Named(name).
		For(kind, builder.WithPredicates(predicate.NewPredicateFuncs(func(object client.Object) bool {
			return controllerutil.ContainsFinalizer(object, finalizer)
		}))).
		Complete(reconcile.AsReconciler(mgr.GetClient(), objectReconciler[T](remove)))
}

type objectReconciler[T client.Object] func(context.Context, T) (reconcile.Result, error)

func (f objectReconciler[T]) Reconcile(ctx context.Context, object T) (reconcile.Result, error) {
	return f(ctx, object)
}
