package admit

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"gomodules.xyz/jsonpatch/v2"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/spark/defaults"
	"github.com/usher/usher/internal/spark/kueue"
	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
	"github.com/usher/usher/pkg/mutate"
	"github.com/usher/usher/pkg/validate"
)

// sparkControls stop, resume, limit or expire an object without changing what it runs.
var sparkControls = []string{"suspend", "timeToLiveSeconds", "activeDeadlineSeconds"}

// Spark admits applications, their schedules, Connect servers and their executor pods.
type Spark struct {
	Mode   modes.Workload
	Addons sparkaddons.Options
	// Defaults apply to what Usher itself submits.
	Defaults defaults.Provider
	// Client reads quotas, accounts and the application of an executor. It has no cache, and is nil if there is no cluster.
	Client client.Reader
	// Namespace and ServiceAccount are Usher's own, or "" where there is no cluster. The latter is a user name.
	Namespace, ServiceAccount string
}

// Kinds returns how applications, their schedules and Connect servers are admitted.
func (s Spark) Kinds() []Kind {
	return []Kind{
		{
			GroupVersionKind: spark.GroupVersion.WithKind(spark.SparkApplicationKind),
			Type:             reflect.TypeFor[spark.SparkApplication](),
			Mode:             s.Mode,
			Mutate:           s.mutateApplication,
			Validate:         validating(func(*spark.SparkApplication) {}, s.validateApplication),
		},
		{
			GroupVersionKind: spark.GroupVersion.WithKind(spark.ScheduledSparkApplicationKind),
			Type:             reflect.TypeFor[spark.ScheduledSparkApplication](),
			Mode:             s.Mode,
			Mutate:           defaulting[spark.ScheduledSparkApplication](mutate.ScheduledSparkApplication, sparkControls...),
			Validate:         validating(spark.SetScheduledSparkApplicationDefaults, s.validateSchedule),
		},
		{
			GroupVersionKind: v1alpha1.GroupVersion.WithKind(v1alpha1.SparkConnectKind),
			Type:             reflect.TypeFor[v1alpha1.SparkConnect](),
			Mode:             s.Mode,
			Mutate:           defaulting[v1alpha1.SparkConnect](mutate.SparkConnect),
			Validate:         validating(v1alpha1.SetSparkConnectDefaults, s.validateConnect),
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

func (s Spark) mutateApplication(ctx context.Context, request *admissionv1.AdmissionRequest) (review.Result, error) {
	result, err := defaulting[spark.SparkApplication](func(object []byte) ([]jsonpatch.Operation, error) {
		return mutate.SparkApplicationOver(object, request.OldObject.Raw, func(spec *spark.SparkApplicationSpec) (*spark.SparkApplicationSpec, error) {
			return s.defaultsOf(request, spec).For(ctx, request.Namespace)
		})
	}, sparkControls...)(ctx, request)
	if errors.As(err, new(defaults.InvalidError)) {
		return review.Result{}, nil // Validation says why.
	}
	return result, err
}

// submits reports whether Usher is the controller that will run the spec.
func (s Spark) submits(spec *spark.SparkApplicationSpec) bool {
	return s.Mode == modes.Full && sparksubmit.RunsHere(spec)
}

// defaultsOf has none for a spec that another controller runs, since that would not apply them.
func (s Spark) defaultsOf(request *admissionv1.AdmissionRequest, spec *spark.SparkApplicationSpec) defaults.Provider {
	if !s.submits(spec) {
		return defaults.Provider{}
	}
	if s.Namespace != "" && request.Namespace == s.Namespace {
		// Nothing runs there, and Usher may have no right to read there.
		return defaults.Provider{Cluster: s.Defaults.Cluster}
	}
	return s.Defaults
}

func (s Spark) validateApplication(ctx context.Context, request *admissionv1.AdmissionRequest, app, old *spark.SparkApplication) (review.Result, error) {
	// Its schedule was admitted, perhaps before a rule was added. If the run cannot start, the reconciler reports why.
	if owner := metav1.GetControllerOfNoCopy(app); owner != nil && owner.Kind == spark.ScheduledSparkApplicationKind &&
		s.Mode == modes.Full && s.ServiceAccount != "" && request.UserInfo.Username == s.ServiceAccount {
		return review.Result{}, nil
	}
	if old != nil && kueue.AdmitsOrEvicts(app, old) {
		return review.Result{}, nil
	}
	result, err := s.validateSpec(ctx, request, app, field.NewPath("spec"), func(options validate.SparkOptions) (field.ErrorList, []string) {
		return validate.SparkApplication(app, options)
	})
	if old != nil && len(result.Denial) == 0 && s.submits(&app.Spec) {
		result.Warnings = append(rerunWarning(app, old), result.Warnings...)
	}
	return result, err
}

// rerunWarning says what an edit does to the run, because kubectl would print only "configured".
func rerunWarning(app, old *spark.SparkApplication) []string {
	const why = "spec: this edit %s: only a change of suspend, timeToLiveSeconds or activeDeadlineSeconds runs nothing again"
	switch {
	case equality.Semantic.DeepEqual(sparksubmit.WithoutControls(app.Spec), sparksubmit.WithoutControls(old.Spec)):
	case sparksubmit.HasDriver(old.Status):
		return []string{fmt.Sprintf(why, "stops the driver, and the application starts again")}
	case sparksubmit.Finished(old.Status) && sparksubmit.Queued(app):
		return []string{"spec: this edit runs nothing, because " + sparksubmit.QuotaReleased}
	case sparksubmit.Finished(old.Status):
		return []string{fmt.Sprintf(why, "runs the application again, although it has ended")}
	}
	return nil
}

func (s Spark) validateSchedule(ctx context.Context, request *admissionv1.AdmissionRequest, schedule, _ *spark.ScheduledSparkApplication) (review.Result, error) {
	run := sparksubmit.ScheduledRun(schedule)
	return s.validateSpec(ctx, request, run, field.NewPath("spec", "template"), func(options validate.SparkOptions) (field.ErrorList, []string) {
		return validate.ScheduledSparkApplication(schedule, options)
	})
}

// validateSpec runs check with the defaults, and adds the rules of this installation for app, whose spec is at path.
func (s Spark) validateSpec(ctx context.Context, request *admissionv1.AdmissionRequest, app *spark.SparkApplication, path *field.Path,
	check func(validate.SparkOptions) (field.ErrorList, []string),
) (review.Result, error) {
	full := s.Mode == modes.Full
	if !changesSpec(request, sparkControls...) {
		// An object that is older than one of our rules, or whose defaults are broken, can still be stopped.
		errs, warnings := check(validate.SparkOptions{Full: full})
		return review.Result{
			Denial:   slices.DeleteFunc(errs, func(err *field.Error) bool { return !isAboutControl(err.Field) }),
			Warnings: slices.DeleteFunc(warnings, func(warning string) bool { return !isAboutControl(warning) }),
		}, nil
	}
	base, found, err := checkWithDefaults(ctx, s.defaultsOf(request, &app.Spec), request.Namespace, path, func(base *spark.SparkApplicationSpec) (field.ErrorList, []string) {
		errs, warnings := check(validate.SparkOptions{Full: full, Defaults: base})
		if !full || sparksubmit.IsServer(app) {
			return errs, warnings
		}
		denied, ignored := s.Addons.CheckExposure(&sparksubmit.Merge(app, base, nil).Spec, path)
		return append(errs, denied...), append(warnings, ignored...)
	})
	if err != nil {
		return review.Result{}, err
	}
	if full && s.Namespace != "" && request.Namespace == s.Namespace {
		found.Deny(ownNamespaceError(s.Namespace))
	}
	if scheduler := ptr.Deref(app.Spec.BatchScheduler, ""); scheduler == s.Addons.BatchScheduler || slices.Contains(s.Addons.PodGroupSchedulers, scheduler) {
		// The administrator has named it, so it is no misspelling.
		found.Warnings = slices.DeleteFunc(found.Warnings, func(warning string) bool {
			return strings.HasPrefix(warning, path.Child("batchScheduler").String()+":")
		})
	}
	if len(found.Errors) == 0 && s.submits(&app.Spec) {
		found.Add(s.checkNamespace(ctx, request, app, base, path))
	}
	if len(found.Errors) == 0 {
		found.Warnings = append(found.Warnings, kueue.Warnings(app, base, path)...)
	}
	return review.Result{Denial: found.Errors, Warnings: found.Warnings}, nil
}

// isAboutControl takes a field's path, or a warning, which starts with one.
func isAboutControl(text string) bool {
	path, _, _ := strings.Cut(text, ":")
	return slices.Contains(sparkControls, strings.TrimPrefix(path, "spec."))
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
