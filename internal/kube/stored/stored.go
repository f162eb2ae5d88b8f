// Package stored keeps one stored object that cannot be decoded from stopping the cache of its whole kind.
//
// The API server stores anything that a CRD's schema allows, which is more than our types can hold. client-go decodes a list as
// one document, and stops a watch at the first bad event. So this package checks responses before client-go sees them, and
// replaces such an object with a placeholder that says what is wrong.
package stored

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/decode"
)

const (
	// problemKey is not a valid annotation key, so no stored object has it.
	problemKey = "usher.dev/cannot be read"
	maxProblem = 500
)

// Problem returns why the object could not be decoded, or "" if it could. A placeholder has only the metadata, and the spec or
// the status if that part is valid. Do not act on it.
func Problem(object metav1.Object) string { return object.GetAnnotations()[problemKey] }

// readable returns the object if it can be decoded, and otherwise its placeholder.
func readable(scheme *runtime.Scheme, object string) (string, error) {
	errs := check(scheme, object)
	if len(errs) == 0 {
		return object, nil
	}
	parts := gjson.GetMany(object, "apiVersion", "kind", "metadata")
	placeholder := struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta `json:"metadata"`
		Spec            json.RawMessage   `json:"spec,omitempty"`
		Status          json.RawMessage   `json:"status,omitempty"`
	}{TypeMeta: metav1.TypeMeta{APIVersion: parts[0].Str, Kind: parts[1].Str}}
	// The API server has validated these fields. managedFields, which mirror the object's nesting, are left out.
	const kept = "{name,namespace,uid,resourceVersion,generation,creationTimestamp,deletionTimestamp,labels,ownerReferences,finalizers}"
	if err := json.Unmarshal([]byte(parts[2].Get(kept).Raw), &placeholder.Metadata); err != nil {
		return "", fmt.Errorf("reading the metadata of a %s: %w", placeholder.Kind, err)
	}
	placeholder.Metadata.Annotations = map[string]string{problemKey: describe(errs[0])}
	for name, part := range map[string]*json.RawMessage{"spec": &placeholder.Spec, "status": &placeholder.Status} {
		text := gjson.Get(object, name).Raw
		if len(check(scheme, fmt.Sprintf(`{"apiVersion":%q,"kind":%q,%q:%s}`, placeholder.APIVersion, placeholder.Kind, name, text))) == 0 {
			*part = json.RawMessage(text)
		}
	}
	encoded, err := json.Marshal(placeholder)
	return string(encoded), err
}

// check decodes an object whose type we have. Any other is read without a type, so only its size matters.
func check(scheme *runtime.Scheme, object string) field.ErrorList {
	typed, err := scheme.New(schema.FromAPIVersionAndKind(gjson.Get(object, "apiVersion").Str, gjson.Get(object, "kind").Str))
	if err != nil {
		return decode.CheckLimits([]byte(object), nil)
	}
	return decode.JSON([]byte(object), typed, nil)
}

func describe(err *field.Error) string {
	if text, isText := err.BadValue.(string); isText && len(text) > maxProblem/5 {
		err.BadValue = field.OmitValueType{}
	}
	return fmt.Sprintf("%.*s", maxProblem, err.Error())
}
