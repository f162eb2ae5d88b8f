// Package admit joins mutation and validation into the decisions of our routes.
// The server and `usher check` both call it, so they cannot disagree.
package admit

import (
	"context"
	"reflect"

	"github.com/tidwall/gjson"
	"gomodules.xyz/jsonpatch/v2"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/modes"
)

// Kind is how one of our kinds is admitted.
type Kind struct {
	schema.GroupVersionKind
	// Type is the struct that holds it.
	Type     reflect.Type
	Mode     modes.Workload
	Mutate   review.Func
	Validate review.Func
}

// webhooksOf returns the routes of the kinds that are not off.
func webhooksOf(kinds []Kind) (webhooks []review.Webhook) {
	for _, kind := range kinds {
		for _, route := range routes.All {
			if route.Kind != kind.GroupVersionKind || kind.Mode == modes.Off {
				continue
			}
			decide := kind.Validate
			if route.Mutates() {
				decide = kind.Mutate
			}
			webhooks = append(webhooks, review.Webhook{Route: route.Path, Kind: route.Kind, Decide: decide, Audit: kind.Mode == modes.Audit})
		}
	}
	return webhooks
}

// defaulting patches a new or changed spec. An update of only the controls, such as "suspend", gets no patch: a default that is
// newer than the object would look like an edit, and the object would run again.
func defaulting[T any](patchFor func([]byte) ([]jsonpatch.Operation, error), controls ...string) review.Func {
	return func(_ context.Context, request *admissionv1.AdmissionRequest) (review.Result, error) {
		if !changesSpec(request, controls...) {
			return review.Result{}, nil
		}
		patch, err := patchFor(request.Object.Raw)
		if err != nil {
			// Errors that name the fields are more helpful than err.
			if errs := decode.JSON(request.Object.Raw, new(T), nil); len(errs) > 0 {
				return review.Result{Denial: errs}, nil
			}
		}
		return review.Result{Patch: patch}, err
	}
}

// validator decides on an object. old is nil on create.
type validator[T any] func(ctx context.Context, request *admissionv1.AdmissionRequest, object, old *T) (review.Result, error)

// validating validates a new or changed spec. Both objects get their defaults first: the old one may have been created before
// Usher was installed, and in audit mode the new one has not been patched.
func validating[T any](setDefaults func(*T), decide validator[T]) review.Func {
	return func(ctx context.Context, request *admissionv1.AdmissionRequest) (review.Result, error) {
		if !changesSpec(request) {
			return review.Result{}, nil
		}
		object := new(T)
		if errs := decode.JSON(request.Object.Raw, object, nil); len(errs) > 0 {
			return review.Result{Denial: errs}, nil
		}
		setDefaults(object)
		var old *T
		// It must be possible to fix an old object that does not decode, so its update is validated like a create.
		if stored := new(T); request.Operation == admissionv1.Update && len(decode.JSON(request.OldObject.Raw, stored, nil)) == 0 {
			setDefaults(stored)
			old = stored
		}
		return decide(ctx, request, object, old)
	}
}

func ownNamespaceError(namespace string) *field.Error {
	return field.Invalid(field.NewPath("metadata", "namespace"), namespace,
		"Usher runs no workload in its own namespace, where a pod could take its rights: use another")
}

// changesSpec reports whether the request creates a spec, or changes one in more than the ignored fields.
func changesSpec(request *admissionv1.AdmissionRequest, ignored ...string) bool {
	if request.Operation != admissionv1.Update {
		return request.Operation == admissionv1.Create
	}
	if gjson.GetBytes(request.OldObject.Raw, "spec").Raw == gjson.GetBytes(request.Object.Raw, "spec").Raw {
		return false
	}
	var old, updated struct {
		Spec map[string]any `json:"spec"`
	}
	if len(decode.JSON(request.OldObject.Raw, &old, nil)) > 0 || len(decode.JSON(request.Object.Raw, &updated, nil)) > 0 {
		return true
	}
	for _, name := range ignored {
		delete(old.Spec, name)
		delete(updated.Spec, name)
	}
	return !reflect.DeepEqual(old.Spec, updated.Spec)
}
