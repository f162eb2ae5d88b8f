package admit

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/spark/sparkaddons"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
	"github.com/usher/usher/pkg/mutate"
	"github.com/usher/usher/pkg/validate"
)

// sparkControls stop, resume or expire an object without changing what it runs.
var sparkControls = []string{"suspend", "timeToLiveSeconds"}

// Spark admits applications, their schedules and their executor pods.
type Spark struct {
	Mode   modes.Workload
	Addons sparkaddons.Options
	// Client reads the application of an executor. It needs no cache, because that is rare.
	Client client.Reader
	// Namespace and ServiceAccount are Usher's own, or "" where there is no cluster. The latter is a user name.
	Namespace, ServiceAccount string
}

// Kinds returns how applications and their schedules are admitted.
func (s Spark) Kinds() []Kind {
	return []Kind{
		{
			GroupVersionKind: spark.GroupVersion.WithKind(spark.SparkApplicationKind),
			Type:             reflect.TypeFor[spark.SparkApplication](),
			Mode:             s.Mode,
			Mutate:           defaulting[spark.SparkApplication](mutate.SparkApplication, sparkControls...),
			Validate:         validating(spark.SetSparkApplicationDefaults, s.validateApplication),
		},
		{
			GroupVersionKind: spark.GroupVersion.WithKind(spark.ScheduledSparkApplicationKind),
			Type:             reflect.TypeFor[spark.ScheduledSparkApplication](),
			Mode:             s.Mode,
			Mutate:           defaulting[spark.ScheduledSparkApplication](mutate.ScheduledSparkApplication, sparkControls...),
			Validate:         validating(spark.SetScheduledSparkApplicationDefaults, s.validateSchedule),
		},
	}
}

// Webhooks returns all the routes of the Spark component.
func (s Spark) Webhooks() []review.Webhook {
	webhooks := webhooksOf(s.Kinds())
	if route := routes.SparkPods; route.IsCalledIn(string(s.Mode)) {
		webhooks = append(webhooks, review.Webhook{Route: route.Path, Kind: route.Kind, Decide: s.mutateExecutor})
	}
	return webhooks
}

func (s Spark) validateApplication(_ context.Context, request *admissionv1.AdmissionRequest, app, _ *spark.SparkApplication) (review.Result, error) {
	// Its schedule was admitted, perhaps before a rule was added. If the run cannot start, the reconciler reports why.
	if owner := metav1.GetControllerOfNoCopy(app); owner != nil && owner.Kind == spark.ScheduledSparkApplicationKind &&
		s.Mode == modes.Full && s.ServiceAccount != "" && request.UserInfo.Username == s.ServiceAccount {
		return review.Result{}, nil
	}
	errs, warnings := validate.SparkApplication(app, validate.SparkOptions{Full: s.Mode == modes.Full})
	return s.applyInstallationRules(request, &app.Spec, field.NewPath("spec"), errs, warnings), nil
}

func (s Spark) validateSchedule(_ context.Context, request *admissionv1.AdmissionRequest, schedule, _ *spark.ScheduledSparkApplication) (review.Result, error) {
	errs, warnings := validate.ScheduledSparkApplication(schedule, validate.SparkOptions{Full: s.Mode == modes.Full})
	return s.applyInstallationRules(request, &schedule.Spec.Template, field.NewPath("spec", "template"), errs, warnings), nil
}

// applyInstallationRules adds the rules of this installation to the validation result for the application's spec at path.
func (s Spark) applyInstallationRules(request *admissionv1.AdmissionRequest, spec *spark.SparkApplicationSpec, path *field.Path, errs field.ErrorList, warnings []string) review.Result {
	if !changesSpec(request, sparkControls...) {
		// An object that is older than one of our rules can still be stopped.
		return review.Result{Denial: slices.DeleteFunc(errs, func(err *field.Error) bool {
			return !slices.Contains(sparkControls, strings.TrimPrefix(err.Field, "spec."))
		})}
	}
	if s.Mode != modes.Full {
		return review.Result{Denial: errs, Warnings: warnings}
	}
	if s.Namespace != "" && request.Namespace == s.Namespace {
		errs = append(errs, ownNamespaceError(s.Namespace))
	}
	denied, ignored := s.Addons.CheckExposure(spec, path)
	return review.Result{Denial: append(errs, denied...), Warnings: append(warnings, ignored...)}
}

// errNoSuchSubmission is the answer for both a missing application and a wrong ID, so that a caller cannot tell them apart.
var errNoSuchSubmission = errors.New("its labels name no current submission of a SparkApplication in this namespace")

// mutateExecutor gives an executor pod what its template could not.
func (s Spark) mutateExecutor(ctx context.Context, request *admissionv1.AdmissionRequest) (review.Result, error) {
	if request.Operation != admissionv1.Create {
		return review.Result{}, nil
	}
	// Anyone who can reach the port can send a review. The patch holds the application's env and
	// sidecars, so the caller must know the submission's ID, which is as hard to guess as a UID.
	submission := gjson.GetBytes(request.Object.Raw, "metadata.labels."+gjson.Escape(spark.LabelSubmissionID)).Str
	patch, err := mutate.SparkExecutor(request.Object.Raw, func(name string) (*spark.SparkApplication, error) {
		app := &spark.SparkApplication{}
		switch err := s.Client.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: name}, app); {
		case client.IgnoreNotFound(err) != nil:
			return nil, err
		case submission == "" || submission != app.Status.SubmissionID:
			return nil, errNoSuchSubmission
		case stored.Problem(app) != "":
			return nil, fmt.Errorf("its SparkApplication cannot be read: %s", stored.Problem(app))
		}
		return app, nil
	})
	if err != nil {
		return review.Result{}, fmt.Errorf("completing the executor: %w", err)
	}
	return review.Result{Patch: patch}, nil
}
