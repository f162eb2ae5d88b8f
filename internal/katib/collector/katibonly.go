package collector

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Usher validates these collectors, but does not run them.
type (
	tfEvent    struct{}
	prometheus struct{}
	custom     struct{}
	push       struct{}
)

func (tfEvent) Validate(spec *v1beta1.MetricsCollectorSpec, at *field.Path) fielderrors.List {
	location, at := spec.Source.FileSystemPath, at.Child("source", "fileSystemPath")
	found := validateLocation(location, at, v1beta1.DirectoryKind)
	if location != nil && location.Format != "" {
		found.Deny(field.Forbidden(at.Child("format"), "TensorFlow's event files have their own format: remove it"))
	}
	return found
}

func (prometheus) Validate(spec *v1beta1.MetricsCollectorSpec, at *field.Path) (found fielderrors.List) {
	found.Warn(at.Child("collector", "kind"), "Katib has no program for PrometheusMetric: it runs only if katib-config names an image of your own")
	endpoint, at := spec.Source.HTTPGet, at.Child("source", "httpGet")
	if endpoint == nil {
		found.Deny(field.Required(at, "give the port and path to scrape"))
		return found
	}
	if port, err := strconv.Atoi(endpoint.Port.String()); err != nil || len(validation.IsValidPortNum(port)) > 0 {
		found.Deny(field.Invalid(at.Child("port"), endpoint.Port.String(), "must be a number from 1 to 65535"))
	}
	if !strings.HasPrefix(endpoint.Path, "/") {
		found.Deny(field.Invalid(at.Child("path"), endpoint.Path, "must start with a slash, as in /"+endpoint.Path))
	}
	return found
}

func (custom) Validate(spec *v1beta1.MetricsCollectorSpec, at *field.Path) (found fielderrors.List) {
	if spec.Collector.CustomCollector == nil {
		found.Deny(field.Required(at.Child("collector", "customCollector"), "give the container that collects the metrics"))
	}
	if location := spec.Source.FileSystemPath; location != nil {
		found.Add(validateLocation(location, at.Child("source", "fileSystemPath"), v1beta1.FileKind, v1beta1.DirectoryKind))
	}
	return found
}

func (push) Validate(*v1beta1.MetricsCollectorSpec, *field.Path) (found fielderrors.List) {
	return found
}
