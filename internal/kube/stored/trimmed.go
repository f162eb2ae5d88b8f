package stored

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// trimmedKey is not a valid annotation key, so no stored object has it.
const trimmedKey = "usher.dev/is trimmed"

// trimmedMark is shared, as a cache's objects are never changed.
var trimmedMark = map[string]string{trimmedKey: "true"}

// TrimmedMeta returns the metadata of an object of which a cache keeps only a part. It has no labels, and none of the object's annotations.
func TrimmedMeta(whole metav1.Object) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{
		Name: whole.GetName(), Namespace: whole.GetNamespace(), UID: whole.GetUID(), ResourceVersion: whole.GetResourceVersion(),
		Generation: whole.GetGeneration(), CreationTimestamp: whole.GetCreationTimestamp(), DeletionTimestamp: whole.GetDeletionTimestamp(),
		OwnerReferences: whole.GetOwnerReferences(), Finalizers: whole.GetFinalizers(), Annotations: trimmedMark,
	}
	if problem := Problem(whole); problem != "" {
		meta.Annotations = map[string]string{trimmedKey: "true", problemKey: problem}
	}
	return meta
}

// IsTrimmed reports whether an object has the metadata of TrimmedMeta. Read it from the API server before you change it.
func IsTrimmed(object metav1.Object) bool { return object.GetAnnotations()[trimmedKey] != "" }

// ErrNotWhole is the result of an update that would lose the parts of an object that were not read.
var ErrNotWhole = errors.New("only a part of the object was read, so it is not written back: this is a bug in Usher")

// WholeOnly returns a client that refuses to update a trimmed object.
// The API server would accept the status of one, as it ignores the annotations in that request.
func WholeOnly(c client.Client) client.Client { return wholeOnly{c} }

type wholeOnly struct{ client.Client }

func (c wholeOnly) Update(ctx context.Context, object client.Object, options ...client.UpdateOption) error {
	if IsTrimmed(object) {
		return ErrNotWhole
	}
	return c.Client.Update(ctx, object, options...)
}

func (c wholeOnly) Status() client.SubResourceWriter { return wholeStatusOnly{c.Client.Status()} }

type wholeStatusOnly struct{ client.SubResourceWriter }

func (w wholeStatusOnly) Update(ctx context.Context, object client.Object, options ...client.SubResourceUpdateOption) error {
	if IsTrimmed(object) {
		return ErrNotWhole
	}
	return w.SubResourceWriter.Update(ctx, object, options...)
}
