package admit

import (
	"context"
	"fmt"
	"reflect"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/spark/defaults"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
	"github.com/usher/usher/pkg/validate"
)

// Experiments admits Katib's kinds and the pods of trials.
type Experiments struct {
	Mode       modes.Workload
	TrialKinds trialspec.Kinds
	// DBManager is set if Katib's DB manager is served. Algorithms are those that run as suggestion services.
	DBManager  bool
	Algorithms search.Images
	// SparkDefaults apply to trials that are Spark applications. There are none unless Usher submits those.
	SparkDefaults defaults.Provider
	// Client has no cache. It is nil if there is no cluster; a check that needs a cluster then gives a warning.
	Client client.Client
	// AuthorizeSubmitter admits an Experiment only if its submitter has the permissions that Usher will use for it.
	AuthorizeSubmitter bool
	// TrustedSubmitters are users that check their own users' permissions, such as the account of Katib's UI.
	TrustedSubmitters []string
	// Namespace and ServiceAccount are Usher's own. The latter is a user name.
	Namespace, ServiceAccount string
	// CollectorImage is Usher's own image, which the sidecars of collectors run.
	CollectorImage string
	// Entrypoint looks up the entrypoint of one of a pod's images. It may be nil.
	Entrypoint func(ctx context.Context, pod *corev1.Pod, image string) ([]string, error)
}

// Kinds returns how Experiments, Trials and Suggestions are admitted.
func (e Experiments) Kinds() []Kind {
	return []Kind{
		{
			GroupVersionKind: katib.GroupVersion.WithKind("Experiment"),
			Type:             reflect.TypeFor[katib.Experiment](),
			Mode:             e.Mode,
			Mutate:           e.mutateExperiment,
			Validate:         validating(katib.SetExperimentDefaults, e.validateExperiment),
		},
		ownedKind(e, "Trial", validate.Trial),
		ownedKind(e, "Suggestion", validate.Suggestion),
	}
}

// Webhooks returns all the routes of the experiments component.
func (e Experiments) Webhooks() []review.Webhook {
	webhooks := webhooksOf(e.Kinds())
	if route := routes.TrialPods; route.IsCalledIn(string(e.Mode)) {
		webhooks = append(webhooks, review.Webhook{Route: route.Path, Kind: route.Kind, Decide: e.mutateTrialPod})
	}
	return webhooks
}

func (e Experiments) options() validate.ExperimentOptions {
	return validate.ExperimentOptions{Full: e.Mode == modes.Full, TrialKinds: e.TrialKinds, DBManager: e.DBManager, Algorithms: e.Algorithms}
}

func (e Experiments) validateExperiment(ctx context.Context, request *admissionv1.AdmissionRequest, exp, old *katib.Experiment) (review.Result, error) {
	if old != nil && sameSpec(exp, old) {
		return review.Result{}, nil
	}
	options := e.options()
	found, result, err := e.configMapTemplate(ctx, request, exp, old)
	if err != nil {
		return review.Result{}, err
	}
	template := parsedTemplate(exp, found)
	checked, err := e.checkSpec(ctx, request, exp, old, found, template)
	if err != nil {
		return review.Result{}, err
	}
	result.Denial, result.Warnings = append(checked.Errors, result.Denial...), append(checked.Warnings, result.Warnings...)

	if options.Full && e.Namespace != "" && request.Namespace == e.Namespace {
		result.Denial = append(result.Denial, ownNamespaceError(e.Namespace))
	}
	if spec := exp.Spec.MetricsCollectorSpec; options.Full && e.Client != nil && e.CollectorImage == "" && collector.SidecarOf(spec) != nil {
		result.Warnings = append(result.Warnings,
			"spec.metricsCollectorSpec.collector.kind: "+string(spec.Collector.Kind)+" needs Usher's own image, so no trial will start until Usher is given --collector-image")
	}
	if e.Client != nil {
		if err := e.checkSearchRights(ctx, request, &exp.Spec, &result); err != nil {
			return review.Result{}, err
		}
	}
	// These errors name the kind, which is safe: a valid template has one of the few kinds that the administrator lists.
	if template != nil && e.Client != nil && (found == nil || len(checked.Errors) == 0) {
		err = e.checkTrialKind(ctx, request, template, &result)
		result.Denial = trialspec.Redact(exp.Spec.TrialTemplate, result.Denial)
	}
	return result, err
}

// checkSpec validates a Spark trial with the defaults that it will run with. No other kind depends on them.
func (e Experiments) checkSpec(ctx context.Context, request *admissionv1.AdmissionRequest, exp, old *katib.Experiment,
	found *trialspec.Stored, template *trialspec.Template,
) (fielderrors.List, error) {
	var provider defaults.Provider
	if template != nil && template.GroupVersionKind().GroupKind() == trialspec.SparkKind {
		provider = e.SparkDefaults
	}
	_, checked, err := checkWithDefaults(ctx, provider, request.Namespace, field.NewPath("spec", "trialTemplate"),
		func(base *spark.SparkApplicationSpec) (field.ErrorList, []string) {
			options := e.options()
			options.SparkDefaults = base
			if found != nil {
				return validateStored(exp, old, found, options)
			}
			return validate.Experiment(exp, old, options)
		})
	return checked, err
}

// sameSpec compares decoded specs. A typed client, such as Katib's controller, re-encodes the spec when it removes a finalizer.
func sameSpec[T any](a, b *T) bool {
	spec := func(object *T) any { return reflect.ValueOf(object).Elem().FieldByName("Spec").Interface() }
	return equality.Semantic.DeepEqual(spec(a), spec(b))
}

// parsedTemplate returns the experiment's template, or nil if its kind is unknown. Validation reports the reason.
func parsedTemplate(exp *katib.Experiment, found *trialspec.Stored) (template *trialspec.Template) {
	switch spec := exp.Spec.TrialTemplate; {
	case found != nil:
		template, _ = trialspec.Parse(exp, found.Text)
	case spec != nil && spec.TrialSpec != nil:
		template, _ = trialspec.Parse(exp, "")
	}
	return template
}

// ownedKind is a kind that a controller creates for an Experiment. Usher acts on its spec with Usher's own permissions, so in
// full mode only Usher may write the spec.
func ownedKind[T any](e Experiments, kind string, check func(*T, validate.ExperimentOptions) (field.ErrorList, []string)) Kind {
	decide := func(_ context.Context, request *admissionv1.AdmissionRequest, object, old *T) (review.Result, error) {
		if old != nil && sameSpec(object, old) {
			return review.Result{}, nil
		}
		if e.Mode == modes.Full && (e.ServiceAccount == "" || request.UserInfo.Username != e.ServiceAccount) {
			return review.Result{Denial: field.ErrorList{field.Forbidden(field.NewPath("spec"),
				fmt.Sprintf("only Usher creates a %s or changes its spec: create or edit an Experiment instead", kind))}}, nil
		}
		errs, warnings := check(object, e.options())
		return review.Result{Denial: errs, Warnings: warnings}, nil
	}
	return Kind{
		GroupVersionKind: katib.GroupVersion.WithKind(kind),
		Type:             reflect.TypeFor[T](),
		Mode:             e.Mode,
		Validate:         validating(func(*T) {}, decide),
	}
}
