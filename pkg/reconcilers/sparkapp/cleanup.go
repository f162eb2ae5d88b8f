package sparkapp

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

var (
	podKind    = corev1.SchemeGroupVersion.WithKind("Pod")
	budgetKind = policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget")
	// alwaysBesideDriver are the kinds that Usher has the right to list in any install.
	alwaysBesideDriver = []schema.GroupVersionKind{
		corev1.SchemeGroupVersion.WithKind("ConfigMap"),
		corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"),
		corev1.SchemeGroupVersion.WithKind("Service"),
		networkingv1.SchemeGroupVersion.WithKind("Ingress"),
		budgetKind,
	}
)

// besideDriver returns the kinds that a submission creates with its driver, except PodGroups, which are found by name.
func (r *reconciler) besideDriver() []schema.GroupVersionKind {
	kinds := slices.Clone(alwaysBesideDriver)
	if r.Addons.Gateway != nil {
		kinds = append(kinds, schema.GroupVersion(gatewayv1.GroupVersion).WithKind("HTTPRoute"))
	}
	if r.Addons.NetworkPolicy {
		kinds = append(kinds, networkingv1.SchemeGroupVersion.WithKind("NetworkPolicy"))
	}
	return kinds
}

// cleanUp deletes what the application owns, except the objects of the submission keep, and returns the
// names of the drivers that are still stopping. Executors are deleted with their driver, which owns them.
func (r *reconciler) cleanUp(ctx context.Context, app *v1beta2.SparkApplication, keep string) (stopping []string, err error) {
	if err := expectations.Confirm(ctx, r.Live, app); err != nil {
		return nil, err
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
		if obsolete(driver, app, keep) {
			stopping = append(stopping, driver.Name)
		}
	}
	if err := r.deleteOwned(ctx, app, keep, podKind, drivers); err != nil {
		return nil, err
	}
	for _, kind := range r.besideDriver() {
		if err := r.cleanUpKind(ctx, app, keep, kind); err != nil {
			return nil, err
		}
	}
	return stopping, r.cleanUpPodGroups(ctx, app, keep)
}

func (r *reconciler) cleanUpAndWait(ctx context.Context, app *v1beta2.SparkApplication, keep string) error {
	stopping, err := r.cleanUp(ctx, app, keep)
	if err == nil && len(stopping) > 0 {
		return waitFor("the pod %s to stop", stopping[0])
	}
	return err
}

// release leaves the driver, for its log, and makes no request for an application that has neither a PodDisruptionBudget nor a PodGroup.
func (r *reconciler) release(ctx context.Context, app *v1beta2.SparkApplication) error {
	if ptr.Deref(app.Spec.DriverPodDisruptionBudget, false) {
		if err := r.cleanUpKind(ctx, app, "", budgetKind); err != nil {
			return err
		}
	}
	if r.Addons.Gangs(app) {
		return r.cleanUpPodGroups(ctx, app, "")
	}
	return nil
}

func (r *reconciler) cleanUpKind(ctx context.Context, app *v1beta2.SparkApplication, keep string, kind schema.GroupVersionKind) error {
	objects, err := r.list(ctx, app, kind, client.MatchingLabels{v1beta2.LabelAppName: app.Name})
	if err != nil {
		return err
	}
	return r.deleteOwned(ctx, app, keep, kind, objects)
}

func (r *reconciler) cleanUpPodGroups(ctx context.Context, app *v1beta2.SparkApplication, keep string) error {
	for _, named := range sparkaddons.PodGroups(app) {
		kind := named.GroupVersionKind()
		group := kube.MetadataOf(kind)
		err := r.Live.Get(ctx, client.ObjectKeyFromObject(named), group)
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
	if err := r.Live.List(ctx, &list, client.InNamespace(app.Namespace), labels); err != nil && !missing(err) {
		return nil, fmt.Errorf("listing each %s: %w", kind.Kind, err)
	}
	return list.Items, nil
}

func (r *reconciler) deleteOwned(ctx context.Context, app *v1beta2.SparkApplication, keep string, kind schema.GroupVersionKind, objects []metav1.PartialObjectMetadata) error {
	for i := range objects {
		if object := &objects[i]; obsolete(object, app, keep) && object.DeletionTimestamp.IsZero() {
			if err := r.delete(ctx, kind, object); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reconciler) delete(ctx context.Context, kind schema.GroupVersionKind, object *metav1.PartialObjectMetadata) error {
	object.SetGroupVersionKind(kind)
	if err := r.DeleteSame(ctx, object); err != nil {
		return fmt.Errorf("deleting the %s %s: %w", kind.Kind, object.Name, err)
	}
	return nil
}

func obsolete(object metav1.Object, app *v1beta2.SparkApplication, keep string) bool {
	return metav1.IsControlledBy(object, app) && (keep == "" || submissionOf(object) != keep)
}

// missing reports whether there is no such object, or no such kind.
func missing(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }
