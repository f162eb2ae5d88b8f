// Package review serves AdmissionReviews: it decodes them within limits, asks a Func, and encodes the result.
package review

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"gomodules.xyz/jsonpatch/v2"
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
)

// maxMessages limits the errors and the warnings in one response, because the API server logs and audits all of them.
const maxMessages = fielderrors.Max

var reviewType = metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "AdmissionReview"}

func respond(request *admissionv1.AdmissionRequest, result Result) *admissionv1.AdmissionResponse {
	response := &admissionv1.AdmissionResponse{UID: request.UID, Warnings: headerSafe(result.Warnings)}
	if len(result.Denial) > 0 {
		kind := schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}
		shown := result.Denial[:min(len(result.Denial), maxMessages)]
		response.Result = &apierrors.NewInvalid(kind, request.Name, shown).ErrStatus
		if hidden := len(result.Denial) - len(shown); hidden > 0 {
			response.Result.Message += fmt.Sprintf(", and %d more errors", hidden)
		}
		return response
	}
	if len(result.Patch) > 0 {
		patch, err := json.Marshal(result.Patch)
		if err != nil {
			return fail(request, apierrors.NewInternalError(err))
		}
		response.Patch, response.PatchType = patch, new(admissionv1.PatchTypeJSONPatch)
	}
	response.Allowed = true
	return response
}

func fail(request *admissionv1.AdmissionRequest, err *apierrors.StatusError) *admissionv1.AdmissionResponse {
	return &admissionv1.AdmissionResponse{UID: request.UID, Result: &err.ErrStatus}
}

// headerSafe replaces control characters, because the API server drops a warning that has one.
func headerSafe(warnings []string) []string {
	var safe []string
	for i, warning := range warnings {
		if i == maxMessages {
			return append(safe, fmt.Sprintf("and %d more warnings", len(warnings)-i))
		}
		safe = append(safe, strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, warning))
	}
	return safe
}

// Result is the decision on one request. The zero value admits it unchanged.
type Result struct {
	Patch    []jsonpatch.Operation
	Denial   field.ErrorList
	Warnings []string
}

// Func decides one request. An error means that it could not decide, and refuses the request.
type Func func(context.Context, *admissionv1.AdmissionRequest) (Result, error)

// Audited returns a result that changes and denies nothing, and warns of what r would do.
func (r Result) Audited() Result {
	var warnings []string
	for _, err := range r.Denial {
		warnings = append(warnings, "audit: would deny: "+err.Error())
	}
	for _, operation := range r.Patch {
		// The value is meant for a JSON patch, so it can be encoded.
		value, _ := json.Marshal(operation.Value)
		warnings = append(warnings, fmt.Sprintf("audit: would %s %s: %s", operation.Operation, operation.Path, value))
	}
	return Result{Warnings: append(warnings, r.Warnings...)}
}
