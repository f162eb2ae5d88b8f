package sparkapp

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

var (
	podKind    = corev1.SchemeGroupVersion.WithKind("Pod")
	budgetKind = policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget")
	// besideDriver are the kinds that a submission creates with its driver, but for PodGroups, which may not be served.
	besideDriver = []schema.GroupVersionKind{
		corev1.SchemeGroupVersion.WithKind("ConfigMap"),
		corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"),
		corev1.SchemeGroupVersion.WithKind("Service"),
		networkingv1.SchemeGroupVersion.WithKind("Ingress"),
		budgetKind,
	}
)

// sweep deletes what the application owns, except the objects of the submission keep, and returns the
// names of the drivers that are still stopping. Executors go with their driver, which owns them.
func (r *reconciler) sweep(ctx context.Context, app *v1beta2.SparkApplication, keep string) (stopping []string, err error) {
	// A deletion cannot be made conditional on the application, as a write of its status is.
	current := metadataOf(v1beta2.GroupVersion.WithKind(v1beta2.SparkApplicationKind))
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(app), current); err != nil {
		return nil, staleIfChanged(fmt.Errorf("reading the application: %w", err))
	}
	if current.ResourceVersion != app.ResourceVersion {
		return nil, errStale
	}
	drivers, err := r.list(ctx, app, podKind, client.MatchingLabels{v1beta2.LabelAppName: app.Name, v1beta2.LabelSparkRole: v1beta2.RoleDriver})
	if err != nil {
		return nil, err
	}
	for i := range drivers {
		driver := &drivers[i]
		if ownerlessDriver(driver, app) {
			return nil, waitFor("you to delete the pod %s: the application does not own it, so Usher will not", driver.Name)
		}
		if doomed(driver, app, keep) {
			stopping = append(stopping, driver.Name)
		}
	}
	if err := r.deleteOwned(ctx, app, keep, podKind, drivers); err != nil {
		return nil, err
	}
	for _, kind := range besideDriver {
		if err := r.sweepKind(ctx, app, keep, kind); err != nil {
			return nil, err
		}
	}
	return stopping, r.sweepPodGroups(ctx, app, keep)
}

func (r *reconciler) sweepAndWait(ctx context.Context, app *v1beta2.SparkApplication, keep string) error {
	stopping, err := r.sweep(ctx, app, keep)
	if err == nil && len(stopping) > 0 {
		return waitFor("the pod %s to stop", stopping[0])
	}
	return err
}

// release leaves the driver, for its log, and makes no request for an application that has neither budget nor gang.
func (r *reconciler) release(ctx context.Context, app *v1beta2.SparkApplication) error {
	if ptr.Deref(app.Spec.DriverPodDisruptionBudget, false) {
		if err := r.sweepKind(ctx, app, "", budgetKind); err != nil {
			return err
		}
	}
	if r.Addons.Gangs(app) {
		return r.sweepPodGroups(ctx, app, "")
	}
	return nil
}

func (r *reconciler) sweepKind(ctx context.Context, app *v1beta2.SparkApplication, keep string, kind schema.GroupVersionKind) error {
	objects, err := r.list(ctx, app, kind, client.MatchingLabels{v1beta2.LabelAppName: app.Name})
	if err != nil {
		return err
	}
	return r.deleteOwned(ctx, app, keep, kind, objects)
}

func (r *reconciler) sweepPodGroups(ctx context.Context, app *v1beta2.SparkApplication, keep string) error {
	for _, named := range sparkaddons.PodGroups(app) {
		kind := named.GroupVersionKind()
		group := metadataOf(kind)
		err := r.live.Get(ctx, client.ObjectKeyFromObject(named), group)
		if err == nil {
			err = r.deleteOwned(ctx, app, keep, kind, []metav1.PartialObjectMetadata{*group})
		}
		if err != nil && !missing(err) {
			return fmt.Errorf("removing the PodGroup %s: %w", named.GetName(), err)
		}
	}
	return nil
}

func (r *reconciler) list(ctx context.Context, app *v1beta2.SparkApplication, kind schema.GroupVersionKind, labels client.MatchingLabels) ([]metav1.PartialObjectMetadata, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := r.live.List(ctx, &list, client.InNamespace(app.Namespace), labels); err != nil {
		return nil, fmt.Errorf("listing each %s: %w", kind.Kind, err)
	}
	return list.Items, nil
}

func (r *reconciler) deleteOwned(ctx context.Context, app *v1beta2.SparkApplication, keep string, kind schema.GroupVersionKind, objects []metav1.PartialObjectMetadata) error {
	for i := range objects {
		if object := &objects[i]; doomed(object, app, keep) && object.DeletionTimestamp.IsZero() {
			if err := r.delete(ctx, kind, object); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reconciler) delete(ctx context.Context, kind schema.GroupVersionKind, object *metav1.PartialObjectMetadata) error {
	object.SetGroupVersionKind(kind)
	err := r.client.Delete(ctx, object, client.Preconditions{UID: &object.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting the %s %s: %w", kind.Kind, object.Name, err)
	}
	return nil
}

func doomed(object metav1.Object, app *v1beta2.SparkApplication, keep string) bool {
	return metav1.IsControlledBy(object, app) && (keep == "" || submissionOf(object) != keep)
}

func metadataOf(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(kind)
	return object
}

// missing reports whether there is no such object, or no such kind.
func missing(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }
