package review

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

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
