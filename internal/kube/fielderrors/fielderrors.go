// Package fielderrors collects the errors and warnings about the fields of an object.
package fielderrors

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Max is the most errors that one response shows, so a check may stop when it has found that many.
const Max = 100

// List holds the results of validating one object. The zero value is an empty list.
type List struct {
	// Errors are the reasons why the object cannot run.
	Errors field.ErrorList
	// Warnings are about what runs but is probably a mistake. Each has the form "path: message".
	Warnings []string
}

// Deny adds errors.
func (l *List) Deny(errs ...*field.Error) { l.Errors = append(l.Errors, errs...) }

// DenyInvalid adds one error if there are problems, which are the result of one of apimachinery's checks of value.
func (l *List) DenyInvalid(path *field.Path, value any, problems []string) {
	if len(problems) > 0 {
		l.Deny(field.Invalid(path, value, strings.Join(problems, "; ")))
	}
}

// Warn adds a warning about the field at path.
func (l *List) Warn(path *field.Path, format string, args ...any) {
	l.Warnings = append(l.Warnings, path.String()+": "+fmt.Sprintf(format, args...))
}

// Add adds the errors and warnings of another list.
func (l *List) Add(other List) {
	l.Deny(other.Errors...)
	l.Warnings = append(l.Warnings, other.Warnings...)
}

// First returns the first Max errors.
func First(errs field.ErrorList) field.ErrorList { return errs[:min(len(errs), Max)] }

// Join is ErrorList.ToAggregate for the first Max errors. An aggregate's message takes quadratic time to build.
func Join(errs field.ErrorList) error {
	if len(errs) <= Max {
		return errs.ToAggregate()
	}
	return fmt.Errorf("%w, and %d more errors", First(errs).ToAggregate(), len(errs)-Max)
}
