package admit

import (
	"context"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/validate"
)

func (s Spark) validateConnect(ctx context.Context, request *admissionv1.AdmissionRequest, connect, old *v1alpha1.SparkConnect) (review.Result, error) {
	path, server := field.NewPath("spec"), sparksubmit.ServerApplication(connect)
	result, err := s.validateSpec(ctx, request, server, path, func(options validate.SparkOptions) (field.ErrorList, []string) {
		errs, warnings := validate.SparkConnect(connect, options)
		if options.Full {
			errs = append(errs, s.Addons.CheckServerService(connect.Spec.Server.Service, path.Child("server", "service"))...)
		}
		return errs, warnings
	})
	if old != nil && len(result.Denial) == 0 && s.Mode == modes.Full && old.Status.State == v1alpha1.SparkConnectStateReady &&
		!equality.Semantic.DeepEqual(server.Spec, sparksubmit.ServerApplication(old).Spec) {
		result.Warnings = append([]string{"spec: this edit replaces the server, which ends its clients' sessions"}, result.Warnings...)
	}
	return result, err
}
