package collector

import (
	"path"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// DBManagerOff says why an experiment whose metrics are pushed cannot run, and how to let it.
const DBManagerOff = "reports to Katib's DB manager service, which is off: ask for Usher's chart value experiments.dbManager.enabled, or use StdOut, File or TensorFlowEvent"

// push is the training code's own reports to the DB manager.
type push struct{}

func (push) Validate(*v1beta1.MetricsCollectorSpec, *field.Path) (found fielderrors.List) {
	return found
}

func (push) Sidecar(*v1beta1.SourceSpec) *Sidecar { return nil }
func (push) Format(*v1beta1.SourceSpec) Format    { return Format{Pushed: true} }

// custom is a container of the user's, which reports to the DB manager.
type custom struct{ push }

func (custom) Validate(spec *v1beta1.MetricsCollectorSpec, at *field.Path) (found fielderrors.List) {
	if spec.Collector.CustomCollector == nil {
		found.Deny(field.Required(at.Child("collector", "customCollector"), "give the container that collects the metrics"))
	}
	if location := spec.Source.FileSystemPath; location != nil {
		found.Add(validateLocation(location, at.Child("source", "fileSystemPath"), v1beta1.FileKind, v1beta1.DirectoryKind))
		if _, dir := CustomOf(spec); dir == "/" {
			found.Deny(field.Invalid(at.Child("source", "fileSystemPath", "path"), location.Path, "must be in a directory that a volume can be mounted over, such as /katib"))
		}
	}
	return found
}

// IsPushed reports whether a collector's metrics are sent to the DB manager, and so are not read from a log.
func IsPushed(spec *v1beta1.MetricsCollectorSpec) bool {
	format, _ := FormatOf(spec)
	return format.Pushed
}

// CustomOf returns the container of a Custom collector, or nil, and the directory that it shares with the primary container, or "".
func CustomOf(spec *v1beta1.MetricsCollectorSpec) (container *corev1.Container, sharedDir string) {
	e, source := lookUp(spec)
	switch location := source.FileSystemPath; {
	case e.kind != v1beta1.CustomCollector:
		return nil, ""
	case location == nil:
	case location.Kind == v1beta1.FileKind:
		sharedDir = path.Dir(path.Clean(location.Path))
	default:
		sharedDir = path.Clean(location.Path)
	}
	return spec.Collector.CustomCollector, sharedDir
}
