package sparkconnect

import (
	"context"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
)

func (r *reconciler) act(ctx context.Context, p *plan) error {
	switch p.action {
	case start:
		return r.start(ctx, p)
	case replace:
		if _, err := r.build(ctx, p); err != nil {
			return fmt.Errorf("the edit is not applied: %w", err)
		}
		if err := r.delete(ctx, p.pod.DeepCopy()); err != nil {
			return err
		}
		p.replaced()
		return nil
	case remove:
		return r.delete(ctx, p.pod.DeepCopy())
	case adopt:
		return r.adopt(ctx, p)
	case expose:
		server, err := r.build(ctx, p)
		if err != nil {
			return fmt.Errorf("the Service is not up to date: %w", err)
		}
		return r.expose(ctx, p, server.Service)
	default:
		return nil
	}
}

// adopt marks the pod last, as the sign that all is adopted.
func (r *reconciler) adopt(ctx context.Context, p *plan) error {
	mark := func(object client.Object, hash string) error {
		if object.GetAnnotations()[sparkpod.SpecAnnotation] != "" {
			return nil
		}
		patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:%q}}}`, object.GetUID(), sparkpod.SpecAnnotation, hash)
		return expectations.StaleIfChanged(r.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch)))
	}
	for _, service := range p.services {
		if err := mark(service.DeepCopy(), p.serviceHash); err != nil {
			return err
		}
	}
	if err := mark(p.pod.DeepCopy(), p.podHash); err != nil {
		return err
	}
	p.events = append(p.events, eventnote.Normal(serverAdopted, "Adopted the pod %s", p.pod.Name))
	return nil
}

func (r *reconciler) create(ctx context.Context, object client.Object) error {
	name := reflect.TypeOf(object).Elem().Name() + " " + object.GetName()
	switch err := r.Client.Create(ctx, object); {
	case err == nil:
		return nil
	case apierrors.IsAlreadyExists(err):
		return fmt.Errorf("the %s exists and is not this server's: delete it, or choose another name", name)
	case sparkpod.OverQuota(err):
		return roomError{fmt.Errorf("waiting for room: %w", err)}
	default:
		return fmt.Errorf("creating the %s: %w", name, err)
	}
}

// deleteOwned deletes the objects of a core kind that the SparkConnect controls, except those to keep.
func (r *reconciler) deleteOwned(ctx context.Context, connect *v1alpha1.SparkConnect, kind string, keep func(metav1.Object) bool) error {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind + "List"))
	if err := r.Live.List(ctx, &list, client.InNamespace(connect.Namespace), client.MatchingLabels{v1alpha1.LabelConnectName: connect.Name}); err != nil {
		return fmt.Errorf("listing each %s: %w", kind, err)
	}
	for _, object := range list.Items {
		if object.DeletionTimestamp.IsZero() && metav1.IsControlledBy(&object, connect) && !keep(&object) {
			object.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind))
			if err := r.delete(ctx, &object); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reconciler) delete(ctx context.Context, object client.Object) error {
	if err := r.DeleteSame(ctx, object); err != nil {
		return fmt.Errorf("deleting %s: %w", object.GetName(), err)
	}
	return nil
}
