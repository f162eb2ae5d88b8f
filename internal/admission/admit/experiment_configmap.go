package admit

import (
	"context"
	"errors"
	"fmt"

	"gomodules.xyz/jsonpatch/v2"
	admissionv1 "k8s.io/api/admission/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/modes"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/mutate"
	"github.com/usher/usher/pkg/validate"
)

var (
	configMapPath = field.NewPath("spec", "trialTemplate", "configMap")

	errMayNotRead = errors.New("ask for that right, or give the manifest in trialSpec")
)

// mutateExperiment adds the defaults. In full mode it also adds the digest of a template that is kept in a ConfigMap. Validation
// then checks and authorises the text that has this digest.
func (e Experiments) mutateExperiment(ctx context.Context, request *admissionv1.AdmissionRequest) (review.Result, error) {
	exp, old := experimentIn(request.Object.Raw), experimentIn(request.OldObject.Raw)
	if exp != nil && old != nil && sameSpec(exp, old) {
		return review.Result{}, nil
	}
	result, err := defaulting[katib.Experiment](mutate.Experiment)(ctx, request)
	if exp != nil && old == nil && e.Mode != modes.Admission {
		// Validation could not tell the default distribution from one that was chosen.
		result.Warnings = append(result.Warnings, space.WideRanges(exp.Spec.Parameters, field.NewPath("spec", "parameters"))...)
	}
	source := sourceOf(exp)
	if err != nil || e.Mode != modes.Full || e.Client == nil || source == nil || source.Digest != "" {
		return result, err
	}
	// A client that replaces the object drops the digest. That does not mean that it accepts a different text.
	var digest string
	if stored := sourceOf(old); stored != nil {
		digest = stored.Digest
	}
	if digest == "" {
		found, err := e.readTemplate(ctx, request, source)
		if isUnreadable(err) {
			return result, nil // Validation says why, along with every other mistake.
		}
		if err != nil {
			return review.Result{}, err
		}
		digest = found.Pin
	}
	result.Patch = append(result.Patch, jsonpatch.NewOperation("add", "/spec/trialTemplate/configMap/digest", digest))
	return result, nil
}

// configMapTemplate returns the text of a template that is kept in a ConfigMap, or the reason why it has none to check.
func (e Experiments) configMapTemplate(ctx context.Context, request *admissionv1.AdmissionRequest, exp, old *katib.Experiment) (*trialspec.Stored, review.Result, error) {
	source := sourceOf(exp)
	if source == nil {
		return nil, review.Result{}, nil
	}
	if e.Client == nil {
		return nil, review.Result{Warnings: []string{configMapPath.String() + ": the template was not checked, because reading it needs a cluster"}}, nil
	}
	found, err := e.readTemplate(ctx, request, source)
	if err == nil && !found.IsManifest(exp) {
		// The error is the same for any digest, so that a caller cannot confirm a guess at a value that is not a template.
		err = fmt.Errorf("%w: the key %q does not hold one manifest with an apiVersion and a kind, within the limits of a template. "+
			"To see why, put its text in trialSpec", trialspec.ErrTemplateInvalid, source.TemplatePath)
	}
	if err == nil && e.Mode == modes.Full {
		err = found.CheckDigest(source)
	}
	// An experiment whose template is lost stalls, but its trial counts can still be edited.
	stored := sourceOf(old)
	lost := errors.Is(err, trialspec.ErrTemplateMissing) || errors.Is(err, trialspec.ErrTemplateChanged) || errors.Is(err, trialspec.ErrTemplateInvalid)
	switch {
	case err == nil:
		return &found, review.Result{}, nil
	case e.Mode != modes.Full && errors.Is(err, errMayNotRead):
		return nil, review.Result{Warnings: []string{configMapPath.String() + ": the template was not checked, and Usher denies this in full mode: " + err.Error()}}, nil
	case lost && stored != nil && *stored == *source:
		return nil, review.Result{Warnings: []string{configMapPath.String() + ": " + err.Error()}}, nil
	case lost || isUnreadable(err) || errors.Is(err, trialspec.ErrTemplateUnpinned):
		return nil, review.Result{Denial: field.ErrorList{field.Forbidden(configMapPath, err.Error())}}, nil
	}
	return nil, review.Result{}, err
}

// validateStored validates an experiment whose template is in a ConfigMap. Anyone who can reach the port can claim to be any
// user, so errors in the text are shown only to a caller whose digest proves that it already has the text.
func validateStored(exp, old *katib.Experiment, found *trialspec.Stored, own validate.ExperimentOptions) (field.ErrorList, []string) {
	options, source := own, sourceOf(exp)
	options.ConfigMapTemplate = &found.Text
	errs, warnings := validate.Experiment(exp, old, options)
	if source.Digest == trialspec.Digest(found.Text) {
		return errs, warnings
	}
	ownErrs, ownWarnings := validate.Experiment(exp, old, own)
	const hidden = "the template has %s, which admission shows only to a caller who has its text. To see them, put the text in trialSpec, " +
		`or set digest to sha256: and the output of: kubectl -n %s get configmap %s -o go-template='{{index .data %q}}' | sha256sum`
	explain := func(what string) string {
		return fmt.Sprintf(hidden, what, source.ConfigMapNamespace, source.ConfigMapName, source.TemplatePath)
	}
	if len(errs) > len(ownErrs) {
		ownErrs = append(ownErrs, field.Forbidden(configMapPath, explain("errors")))
	} else if len(warnings) > len(ownWarnings) {
		ownWarnings = append(ownWarnings, configMapPath.String()+": "+explain("warnings"))
	}
	return ownErrs, ownWarnings
}

// readTemplate checks the submitter's permission first, so that a denial does not reveal whether the ConfigMap exists.
func (e Experiments) readTemplate(ctx context.Context, request *admissionv1.AdmissionRequest, source *katib.ConfigMapSource) (trialspec.Stored, error) {
	allowed, err := e.submitterMay(ctx, request, authorizationv1.ResourceAttributes{
		Verb: "get", Version: "v1", Resource: "configmaps", Namespace: source.ConfigMapNamespace, Name: source.ConfigMapName,
	})
	if err != nil {
		return trialspec.Stored{}, err
	}
	if !allowed {
		return trialspec.Stored{}, fmt.Errorf("%s may not get the ConfigMap %s/%s: %w",
			request.UserInfo.Username, source.ConfigMapNamespace, source.ConfigMapName, errMayNotRead)
	}
	return trialspec.ReadConfigMap(ctx, func(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error) {
		configMap := &corev1.ConfigMap{}
		return configMap, e.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, configMap)
	}, source)
}

// isUnreadable reports whether readTemplate failed for a reason that a retry will not fix.
func isUnreadable(err error) bool {
	return errors.Is(err, errMayNotRead) || errors.Is(err, trialspec.ErrTemplateMissing) || apierrors.IsForbidden(err)
}

// sourceOf returns where an experiment keeps its template, if that is a ConfigMap and is validly named.
func sourceOf(exp *katib.Experiment) *katib.ConfigMapSource {
	if exp == nil || exp.Spec.TrialTemplate == nil {
		return nil
	}
	if from := exp.Spec.TrialTemplate.TrialSource; from.TrialSpec == nil && from.ConfigMap != nil && len(trialspec.CheckSource(from.ConfigMap)) == 0 {
		return from.ConfigMap
	}
	return nil
}

// experimentIn returns nil if there is no object, or if it does not decode.
func experimentIn(object []byte) *katib.Experiment {
	exp := &katib.Experiment{}
	if len(decode.JSON(object, exp, nil)) > 0 {
		return nil
	}
	return exp
}
