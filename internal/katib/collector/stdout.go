package collector

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// stdOut reads the log of the primary container.
type stdOut struct{}

func (stdOut) Validate(spec *v1beta1.MetricsCollectorSpec, at *field.Path) (found fielderrors.List) {
	if spec.Source.FileSystemPath != nil {
		found.Warn(at.Child("source", "fileSystemPath"), "is not read by the StdOut collector: set %s to File, or remove it", at.Child("collector", "kind"))
	}
	return found
}

func (stdOut) Sidecar(*v1beta1.SourceSpec) *Sidecar { return nil }

func (stdOut) Format(source *v1beta1.SourceSpec) Format { return Format{Filters: filtersOf(source)} }
