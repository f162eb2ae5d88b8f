package admit

import (
	"context"
	"fmt"
	"slices"

	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"

	admissionv1 "k8s.io/api/admission/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/modes"
)

// checkTrialKind checks that the cluster serves the template's kind, and that the submitter may create it.
func (e Experiments) checkTrialKind(ctx context.Context, request *admissionv1.AdmissionRequest, template *trialspec.Template, result *review.Result) error {
	kind, path := template.GroupVersionKind(), template.Path.Child("kind")
	// A CRD may be installed after its Experiment, as when both are in one release.
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	switch mapping, err := e.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); {
	case meta.IsNoMatchError(err):
		result.Warnings = append(result.Warnings,
			path.String()+": the cluster does not serve this apiVersion and kind, so no trial can start until its operator is installed")
	case err != nil:
		return fmt.Errorf("looking up the kind of the trials: %w", err)
	case mapping.Scope.Name() != meta.RESTScopeNameNamespace:
		result.Denial = append(result.Denial, field.Invalid(path, kind.Kind, "must be a namespaced kind, because jobs are created in the Experiment's namespace"))
		return nil
	default:
		resource = mapping.Resource
	}
	return e.requireRight(ctx, request, authorizationv1.ResourceAttributes{
		Verb: "create", Namespace: request.Namespace, Group: resource.Group, Version: resource.Version, Resource: resource.Resource,
	}, path, "each trial", result)
}

// checkSearchRights checks that the submitter may read the trials of a warm start, and claim the volume of an algorithm.
func (e Experiments) checkSearchRights(ctx context.Context, request *admissionv1.AdmissionRequest, spec *katib.ExperimentSpec, result *review.Result) error {
	if len(spec.WarmStartFrom) > 0 {
		trials := authorizationv1.ResourceAttributes{Verb: "list", Namespace: request.Namespace, Group: katib.GroupVersion.Group, Resource: "trials"}
		if err := e.requireRight(ctx, request, trials, field.NewPath("spec", "warmStartFrom"), "a warm start", result); err != nil {
			return err
		}
	}
	if spec.Algorithm == nil || (spec.Algorithm.AlgorithmName != "pbt" && (e.Algorithms.For(spec) == "" || spec.ResumePolicy != katib.FromVolume)) {
		return nil
	}
	claims := authorizationv1.ResourceAttributes{Verb: "create", Namespace: request.Namespace, Resource: "persistentvolumeclaims"}
	return e.requireRight(ctx, request, claims, field.NewPath("spec", "algorithm"), "the algorithm", result)
}

// requireRight denies a submitter who lacks a permission that Usher would use. While Katib runs the experiment, it only warns.
func (e Experiments) requireRight(ctx context.Context, request *admissionv1.AdmissionRequest, action authorizationv1.ResourceAttributes,
	path *field.Path, actor string, result *review.Result,
) error {
	allowed, err := e.submitterMay(ctx, request, action)
	if err != nil || allowed {
		return err
	}
	lack := fmt.Sprintf("%s may not %s %s in the namespace %s, which %s would do: ask for that right",
		request.UserInfo.Username, action.Verb, schema.GroupResource{Group: action.Group, Resource: action.Resource}, action.Namespace, actor)
	if e.Mode == modes.Full {
		result.Denial = append(result.Denial, field.Forbidden(path, lack))
	} else {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%s: %s, as Usher denies this in full mode", path, lack))
	}
	return nil
}

// submitterMay asks the API server whether the request's user has a permission, unless that user needs none.
func (e Experiments) submitterMay(ctx context.Context, request *admissionv1.AdmissionRequest, action authorizationv1.ResourceAttributes) (bool, error) {
	if !e.AuthorizeSubmitter || slices.Contains(e.TrustedSubmitters, request.UserInfo.Username) {
		return true, nil
	}
	user := request.UserInfo
	access := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		ResourceAttributes: &action,
		User:               user.Username, UID: user.UID, Groups: user.Groups,
		Extra: make(map[string]authorizationv1.ExtraValue, len(user.Extra)),
	}}
	for key, values := range user.Extra {
		access.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := e.Client.Create(ctx, access); err != nil {
		return false, fmt.Errorf("asking whether %s may %s %s: %w", user.Username, action.Verb, action.Resource, err)
	}
	return access.Status.Allowed, nil
}
