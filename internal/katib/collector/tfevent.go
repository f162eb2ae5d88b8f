package collector

import (
	"path"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// tfEvent reads TensorBoard's event files. A sidecar writes each value that it finds to its own log, as an EventLine.
type tfEvent struct{}

// EventLine is one line of that log, in JSON. It holds either a report or a Gap.
type EventLine struct {
	Metric string `json:"metric,omitempty"`
	// Value is text, because JSON has no NaN.
	Value string    `json:"value,omitempty"`
	Time  time.Time `json:"time,omitzero"`
	// Series is the folder and the tag that the value is from.
	Series string `json:"series,omitempty"`
	// Replaces is set on the first value of a series that matches the metric better than the earlier ones did.
	Replaces bool `json:"replaces,omitempty"`
	// Gap says what could not be read.
	Gap string `json:"gap,omitempty"`
}

func (tfEvent) Validate(spec *v1beta1.MetricsCollectorSpec, at *field.Path) fielderrors.List {
	location, at := spec.Source.FileSystemPath, at.Child("source", "fileSystemPath")
	found := validateLocation(location, at, v1beta1.DirectoryKind)
	if location != nil && location.Format != "" {
		found.Deny(field.Forbidden(at.Child("format"), "TensorFlow's event files have their own format: remove it"))
	}
	if location != nil && path.Clean(location.Path) == "/" {
		found.Deny(field.Invalid(at.Child("path"), location.Path, "must be a directory that a volume can be mounted over, such as /var/log/katib/tfevent"))
	}
	return found
}

func (tfEvent) Sidecar(source *v1beta1.SourceSpec) *Sidecar {
	if source.FileSystemPath == nil {
		return nil
	}
	dir := path.Clean(source.FileSystemPath.Path)
	return &Sidecar{
		SharedDir: dir, IfShared: []string{"--skip-existing"}, NeedsMetrics: true,
		Args: []string{"collect-events", MountPath, "--known-as=" + Literal(dir)},
	}
}

func (tfEvent) Format(*v1beta1.SourceSpec) Format { return Format{Events: true} }

// Literal returns what the kubelet turns back into text, in a container's arguments.
func Literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }
