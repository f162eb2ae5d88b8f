package experiment

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// ensureClaim creates the volume claim of the experiment's algorithm, unless the user or Katib has made one of its name.
func (r *Reconciler) ensureClaim(ctx context.Context, exp *v1beta1.Experiment, access corev1.PersistentVolumeAccessMode, size string) error {
	key, claim := serviceKey(exp), &corev1.PersistentVolumeClaim{}
	err := r.clients.Live.Get(ctx, key, claim)
	if apierrors.IsNotFound(err) {
		claim = &corev1.PersistentVolumeClaim{ObjectMeta: ownedBy(exp, key.Name), Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{access},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}},
		}}
		if r.options.StorageClass != "" {
			claim.Spec.StorageClassName = new(r.options.StorageClass)
		}
		err = r.clients.Client.Create(ctx, claim)
	}
	if err != nil {
		return fmt.Errorf("provide the PersistentVolumeClaim %s: %w", key.Name, err)
	}
	if owner := metav1.GetControllerOfNoCopy(claim); claim.DeletionTimestamp != nil || (owner != nil && owner.Kind == experimentKind.Kind && owner.UID != exp.UID) {
		return stall.New(stall.NameTaken, "PersistentVolumeClaim %s is being deleted, or is another experiment's: wait for it to go, or delete it", key.Name)
	}
	return nil
}
