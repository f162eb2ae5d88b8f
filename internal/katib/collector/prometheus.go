package collector

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// prometheus is only validated. Katib has the name and the checks, and has never had a program for it.
type prometheus struct{}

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
