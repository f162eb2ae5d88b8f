// Package trialspec turns an Experiment's trial template and a point of its search space into a job.
//
// A template is parsed once, and filled by walking the parsed tree, so a value is only ever a value:
// it cannot add a field, and it is not itself searched for placeholders.
package trialspec

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// The errors of Load that a retry will not fix.
var (
	ErrTemplateMissing  = errors.New("the trial template is missing")
	ErrTemplateChanged  = errors.New("the trial template has changed since it was admitted")
	ErrTemplateUnpinned = errors.New("the trial template was not admitted by Usher")
	ErrTemplateInvalid  = errors.New("the trial template is invalid")
)

// ConfigMapGetter reads one ConfigMap.
type ConfigMapGetter func(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error)

// Load returns the template of an admitted Experiment. One in a ConfigMap must still be the one that was admitted,
// and its plain digest is returned too.
func Load(ctx context.Context, get ConfigMapGetter, exp *v1beta1.Experiment) (_ *Template, digest string, _ error) {
	spec := exp.Spec.TrialTemplate
	if spec == nil || (spec.TrialSpec == nil && spec.ConfigMap == nil) {
		return nil, "", fmt.Errorf("%w: spec.trialTemplate has neither trialSpec nor configMap", ErrTemplateInvalid)
	}
	var text string
	if spec.TrialSpec == nil {
		found, err := ReadConfigMap(ctx, get, spec.ConfigMap)
		if err != nil {
			return nil, "", err
		}
		if err := found.CheckDigest(spec.ConfigMap); err != nil {
			// The key may be any that the Experiment's author chose, and the hash of a short value reveals that value.
			if found.IsManifest(exp) {
				err = fmt.Errorf("%w, which is %s", err, Digest(found.Text))
			}
			return nil, "", err
		}
		text, digest = found.Text, Digest(found.Text)
	}
	template, errs := Parse(exp, text)
	if len(errs) > 0 {
		return nil, "", fmt.Errorf("%w: %w", ErrTemplateInvalid, fielderrors.Join(Redact(spec, errs)))
	}
	return template, digest, nil
}

// CheckSource checks that source names a key of a ConfigMap.
func CheckSource(source *v1beta1.ConfigMapSource) (errs field.ErrorList) {
	check := func(name, value, meaning string, problems func(string) []string) {
		if path := templatePath.Child("configMap", name); value == "" {
			errs = append(errs, field.Required(path, "give "+meaning))
		} else if len(problems(value)) > 0 {
			errs = append(errs, field.Invalid(path, value, "must be "+meaning+": "+problems(value)[0]))
		}
	}
	check("configMapName", source.ConfigMapName, "the name of a ConfigMap", validation.IsDNS1123Subdomain)
	check("configMapNamespace", source.ConfigMapNamespace, "the ConfigMap's namespace", validation.IsDNS1123Label)
	check("templatePath", source.TemplatePath, "the key that holds the manifest", validation.IsConfigMapKey)
	return errs
}

// Stored is a template's text as it was found in a ConfigMap.
type Stored struct {
	Text string
	// Pin admits this text, like its Digest. It is keyed with the ConfigMap's UID, so that a
	// caller who cannot read the ConfigMap cannot test guesses at the text against it.
	Pin string
}

// ReadConfigMap returns the text that source points to. If there is none, the error is an ErrTemplateMissing.
func ReadConfigMap(ctx context.Context, get ConfigMapGetter, source *v1beta1.ConfigMapSource) (Stored, error) {
	name := source.ConfigMapNamespace + "/" + source.ConfigMapName
	configMap, err := get(ctx, source.ConfigMapNamespace, source.ConfigMapName)
	if apierrors.IsNotFound(err) {
		return Stored{}, fmt.Errorf("%w: create the ConfigMap %s", ErrTemplateMissing, name)
	}
	if err != nil {
		return Stored{}, fmt.Errorf("reading the ConfigMap %s: %w", name, err)
	}
	text, ok := configMap.Data[source.TemplatePath]
	if !ok {
		return Stored{}, fmt.Errorf("%w: add the key %q to the ConfigMap %s", ErrTemplateMissing, source.TemplatePath, name)
	}
	keyed := hmac.New(sha256.New, []byte(string(configMap.UID)+"/"+source.TemplatePath))
	keyed.Write([]byte(text))
	return Stored{Text: text, Pin: fmt.Sprintf("hmac-sha256:%x", keyed.Sum(nil))}, nil
}

// IsManifest reports whether the text is a manifest with a kind, and so is meant to be a template.
func (s Stored) IsManifest(exp *v1beta1.Experiment) bool {
	template, _ := Parse(exp, s.Text)
	return template != nil
}

// Digest returns the value of ConfigMapSource.Digest that admits text, in whichever ConfigMap it is.
func Digest(text string) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text)))
}

// CheckDigest returns an ErrTemplateChanged or ErrTemplateUnpinned unless the text is what source was admitted with.
func (s Stored) CheckDigest(source *v1beta1.ConfigMapSource) error {
	const admit = "set spec.trialTemplate.configMap.digest to sha256: and the text's SHA-256"
	switch source.Digest {
	case s.Pin, Digest(s.Text):
		return nil
	case "":
		return fmt.Errorf("%w: to admit it, %s", ErrTemplateUnpinned, admit)
	}
	return fmt.Errorf("%w: restore the key %q of the ConfigMap %s/%s or, to admit the new text, %s",
		ErrTemplateChanged, source.TemplatePath, source.ConfigMapNamespace, source.ConfigMapName, admit)
}
