package sparksubmit

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Findings are what is wrong with an application, each under the field that the user wrote.
type Findings struct {
	// Errors would fail under spark-submit too.
	Errors field.ErrorList
	// Unsupported is what only a real spark-submit can do.
	Unsupported field.ErrorList
	Warnings    []string
}

// report tells of each finding once, though a property may be read for the driver and again for the executors.
type report struct {
	Findings

	told sets.Set[string]
}

func (r *report) isNew(text string) bool {
	if r.told.Has(text) {
		return false
	}
	if r.told == nil {
		r.told = sets.New[string]()
	}
	r.told.Insert(text)
	return true
}

func (r *report) fail(errs ...*field.Error) {
	for _, err := range errs {
		if r.isNew(err.Error()) {
			r.Errors = append(r.Errors, err)
		}
	}
}

// invalid takes the result of one of apimachinery's checks, and reports whether there was a fault.
func (r *report) invalid(path *field.Path, value string, faults []string) bool {
	if len(faults) > 0 {
		r.fail(field.Invalid(path, value, strings.Join(faults, "; ")))
	}
	return len(faults) > 0
}

func (r *report) unsupported(err *field.Error) {
	r.Unsupported = append(r.Unsupported, err)
}

func (r *report) warn(path *field.Path, format string, args ...any) {
	if text := path.String() + ": " + fmt.Sprintf(format, args...); r.isNew(text) {
		r.Warnings = append(r.Warnings, text)
	}
}
