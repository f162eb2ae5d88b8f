package sparksubmit

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
)

// Findings are the problems of an application, each under the field that the user wrote.
type Findings struct {
	// The Errors of the list would fail under spark-submit too.
	fielderrors.List

	// Unsupported is what only a real spark-submit can do.
	Unsupported field.ErrorList
}

func (f *Findings) unsupported(err *field.Error) { f.Unsupported = append(f.Unsupported, err) }

// removeDuplicates is needed because a property may be read once for the driver and again for the executors.
func (f *Findings) removeDuplicates() {
	seen := sets.New[string]()
	isDuplicate := func(text string) bool {
		found := seen.Has(text)
		seen.Insert(text)
		return found
	}
	f.Errors = slices.DeleteFunc(f.Errors, func(err *field.Error) bool { return isDuplicate(err.Error()) })
	f.Warnings = slices.DeleteFunc(f.Warnings, isDuplicate)
}
