// Package review serves AdmissionReviews: it decodes them within limits, asks a Func, and encodes the result.
package review

import (
	"context"
	"encoding/json"
	"fmt"

	"gomodules.xyz/jsonpatch/v2"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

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
