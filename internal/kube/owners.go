package kube

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxOwnerDepth is one more than the longest chain known: pod, Job, JobSet, TrainJob, Trial.
const maxOwnerDepth = 5

// FindOwner returns the nearest controller above object that is wanted, or nil. It reads only the owners below that one.
// Labels can be copied, so only an owner's UID ties a pod to its job.
// Anyone can write an owner reference, so one that cannot be followed, even for lack of a right, leads nowhere.
func FindOwner(ctx context.Context, reader client.Reader, namespace string, object metav1.Object, wanted func(*metav1.OwnerReference) bool) (*metav1.OwnerReference, error) {
	for range maxOwnerDepth {
		ref := metav1.GetControllerOfNoCopy(object)
		if ref == nil || wanted(ref) {
			return ref, nil
		}
		if version, err := schema.ParseGroupVersion(ref.APIVersion); err != nil || version.Version == "" || ref.Kind == "" ||
			ref.Name == "" || len(rest.IsValidPathSegmentName(ref.Name)) > 0 {
			return nil, nil //nolint:nilerr // A malformed reference names no owner.
		}
		owner := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind}}
		err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, owner)
		switch {
		case apierrors.IsNotFound(err), apierrors.IsForbidden(err), apierrors.IsMethodNotSupported(err), meta.IsNoMatchError(err):
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("read the owner %s %s: %w", ref.Kind, ref.Name, err)
		case owner.UID != ref.UID:
			return nil, nil
		}
		object = owner
	}
	return nil, nil
}
