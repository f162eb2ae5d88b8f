// Package validate validates Usher's kinds. It takes an object and returns every error and warning. It needs no cluster.
//
// An error means that the object cannot run, and names the field, the value and the fix. A warning is for what runs but is
// probably a mistake. The rules use the parsers of the code that runs the object, so what is admitted can be run.
package validate

import (
	"fmt"
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
)

// validator collects the errors and warnings of one object. Its methods each check one part.
type validator struct{ fielderrors.List }

// ownName checks the name that an object has or will get. It returns a valid one, so that a bad name is reported only once.
func (v *validator) ownName(meta metav1.ObjectMeta, maxLength int, reason string) string {
	const generated = "xxxxx"
	name, given, path := meta.Name, meta.Name, field.NewPath("metadata", "name")
	if name == "" && meta.GenerateName != "" {
		// The API server shortens the prefix to leave room for its five characters.
		given, path = meta.GenerateName, field.NewPath("metadata", "generateName")
		name = given[:min(len(given), validation.DNS1035LabelMaxLength-len(generated))] + generated
	}
	switch {
	case name == "":
		v.Deny(field.Required(path, "set name or generateName"))
	case len(name) > maxLength:
		v.Deny(field.Invalid(path, given, "makes a name that is too long, because "+reason+": "+validation.MaxLenError(maxLength)))
	case len(validation.IsDNS1035Label(name)) > 0:
		v.Deny(field.Invalid(path, given, "must start with a letter, end with a letter or digit, and contain only a-z, 0-9 and -"))
	default:
		return name
	}
	return "application"
}

func (v *validator) objectName(name string, path *field.Path) {
	if name == "" {
		v.Deny(field.Required(path, "name the object"))
		return
	}
	v.DenyInvalid(path, name, validation.IsDNS1123Subdomain(name))
}

func (v *validator) optionalName(name *string, path *field.Path) {
	if name != nil && *name != "" {
		v.objectName(*name, path)
	}
}

func (v *validator) labels(labels map[string]string, path *field.Path) {
	v.Deny(metavalidation.ValidateLabels(labels, path)...)
}

func (v *validator) annotations(annotations map[string]string, path *field.Path) {
	v.Deny(apivalidation.ValidateAnnotations(annotations, path)...)
}

func (v *validator) portNumber(port *int32, path *field.Path) {
	if port != nil {
		v.DenyInvalid(path, *port, validation.IsValidPortNum(int(*port)))
	}
}

// oneOf denies a value that is not allowed. An empty value counts as unset.
func oneOf[T ~string](v *validator, value T, path *field.Path, allowed ...T) {
	if value != "" && !slices.Contains(allowed, value) {
		v.Deny(field.NotSupported(path, value, allowed))
	}
}

func atLeast[T int32 | int64](v *validator, value *T, minimum T, path *field.Path) {
	if value != nil && *value < minimum {
		v.Deny(field.Invalid(path, *value, fmt.Sprintf("must be %d or more", minimum)))
	}
}
