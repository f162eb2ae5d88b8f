package collector

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// file reads a file that the primary container writes. A sidecar copies the file to its own log.
type file struct{}

func (file) Validate(spec *v1beta1.MetricsCollectorSpec, at *field.Path) fielderrors.List {
	location, locationPath := spec.Source.FileSystemPath, at.Child("source", "fileSystemPath")
	found := validateLocation(location, locationPath, v1beta1.FileKind)
	if location == nil {
		return found
	}
	if path.IsAbs(location.Path) && (path.Dir(path.Clean(location.Path)) == "/" || strings.HasSuffix(location.Path, "/")) {
		found.Deny(field.Invalid(locationPath.Child("path"), location.Path,
			"must name a file in a directory that a volume can be mounted over, such as /var/log/katib/metrics.log"))
	}
	if formats := []v1beta1.FileFormat{v1beta1.TextFormat, v1beta1.JSONFormat}; !slices.Contains(formats, location.Format) {
		found.Deny(field.NotSupported(locationPath.Child("format"), location.Format, formats))
	}
	if location.Format == v1beta1.JSONFormat && spec.Source.Filter != nil {
		found.Deny(field.Forbidden(at.Child("source", "filter"), "JSON is read by key: remove the filter, or use the format TEXT"))
	}
	return found
}

func (file) Sidecar(source *v1beta1.SourceSpec) *Sidecar {
	if source.FileSystemPath == nil {
		return nil
	}
	name := path.Clean(source.FileSystemPath.Path)
	return &Sidecar{
		SharedDir: path.Dir(name), IfShared: []string{"--skip-existing"},
		Args: []string{"collect", path.Join(MountPath, Literal(path.Base(name)))},
	}
}

func (file) Format(source *v1beta1.SourceSpec) Format {
	return Format{JSON: source.FileSystemPath != nil && source.FileSystemPath.Format == v1beta1.JSONFormat, Filters: filtersOf(source)}
}

// validateLocation checks a fileSystemPath, which must have one of the given kinds.
func validateLocation(location *v1beta1.FileSystemPath, at *field.Path, kinds ...v1beta1.FileSystemKind) (found fielderrors.List) {
	if location == nil {
		found.Deny(field.Required(at, "say where the trial writes its metrics"))
		return found
	}
	if !path.IsAbs(location.Path) {
		found.Deny(field.Invalid(at.Child("path"), location.Path, "must be an absolute path"))
	}
	if !slices.Contains(kinds, location.Kind) {
		found.Deny(field.NotSupported(at.Child("kind"), location.Kind, kinds))
	}
	return found
}
