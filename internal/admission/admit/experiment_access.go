package admit

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/katib/trialspec"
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
	allowed, err := e.submitterMay(ctx, request, authorizationv1.ResourceAttributes{
		Verb: "create", Namespace: request.Namespace, Group: resource.Group, Version: resource.Version, Resource: resource.Resource,
	})
	if err == nil && !allowed {
		result.Denial = append(result.Denial, field.Forbidden(path, fmt.Sprintf(
			"%s may not create %s in the namespace %s, which each trial would do: ask for that right",
			request.UserInfo.Username, resource.GroupResource(), request.Namespace)))
	}
	return err
}

// submitterMay asks the API server whether the request's user has a permission. Without AuthorizeSubmitter it returns true.
func (e Experiments) submitterMay(ctx context.Context, request *admissionv1.AdmissionRequest, action authorizationv1.ResourceAttributes) (bool, error) {
	if !e.AuthorizeSubmitter {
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
