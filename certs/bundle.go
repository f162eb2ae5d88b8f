package certs

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/cert-manager/cert-manager/pkg/util/pki"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	admissioninformers "k8s.io/client-go/informers/admissionregistration/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
)

// bundleState says what the caBundles held before they were updated.
type bundleState struct {
	missing bool // one lacked the root
	others  bool // one held another certificate
}

// bundlePatch is a strategic merge patch of a webhook configuration of either
// kind. It sets caBundles alone, so fields that this client does not know survive.
type bundlePatch struct {
	Metadata struct {
		// ResourceVersion keeps the patch from undoing another replica's.
		ResourceVersion string `json:"resourceVersion"`
	} `json:"metadata"`
	Webhooks []webhookPatch `json:"webhooks"`
}

type webhookPatch struct {
	Name         string                                      `json:"name"`
	ClientConfig admissionregistrationv1.WebhookClientConfig `json:"clientConfig"`
}

// configurations is a client of either kind of webhook configuration.
type configurations[T any] interface {
	Get(context.Context, string, metav1.GetOptions) (T, error)
	Patch(context.Context, string, types.PatchType, []byte, metav1.PatchOptions, ...string) (T, error)
}

// publish adds root to every caBundle. With prune, it also removes every other certificate.
func (a *authority) publish(ctx context.Context, root *x509.Certificate, prune bool) (bundleState, error) {
	p := publication{name: a.WebhookConfiguration, root: root, prune: prune}
	api := a.client.AdmissionregistrationV1()
	err := errors.Join(publishIn(ctx, &p, api.MutatingWebhookConfigurations()), publishIn(ctx, &p, api.ValidatingWebhookConfigurations()))
	if err != nil {
		return p.bundleState, fmt.Errorf("publish the root in webhook configuration %s: %w", p.name, err)
	}
	return p.bundleState, nil
}

// publication is one update of all the caBundles.
type publication struct {
	name  string
	root  *x509.Certificate
	prune bool
	bundleState
}

func publishIn[T any](ctx context.Context, p *publication, api configurations[T]) error {
	configuration, err := api.Get(ctx, p.name, metav1.GetOptions{})
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	// The two kinds have different Go types, but the same JSON for the fields that the patch has.
	var current bundlePatch
	if encoded, err := json.Marshal(configuration); err != nil {
		return err
	} else if err := json.Unmarshal(encoded, &current); err != nil {
		return err
	}
	patch := bundlePatch{Metadata: current.Metadata}
	for _, hook := range current.Webhooks {
		roots, changed := p.update(hook.ClientConfig.CABundle)
		if !changed {
			continue
		}
		bundle, err := cert.EncodeCertificates(roots...)
		if err != nil {
			return err
		}
		patch.Webhooks = append(patch.Webhooks, webhookPatch{hook.Name, admissionregistrationv1.WebhookClientConfig{CABundle: bundle}})
	}
	if len(patch.Webhooks) == 0 {
		return nil
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	_, err = api.Patch(ctx, p.name, types.StrategicMergePatchType, body, metav1.PatchOptions{FieldManager: "usher-certs"})
	return err
}

// update returns the roots that a caBundle should hold, and whether that is a change.
func (p *publication) update(bundle []byte) (roots []*x509.Certificate, changed bool) {
	roots, _ = pki.DecodeX509CertificateSetBytes(bundle) // An empty or broken bundle trusts nothing.
	missing := !slices.ContainsFunc(roots, p.root.Equal)
	if missing {
		roots = append(roots, p.root)
	}
	p.missing = p.missing || missing
	p.others = p.others || len(roots) > 1
	if p.prune && len(roots) > 1 {
		return []*x509.Certificate{p.root}, true
	}
	return roots, missing
}

// watch signals when the Secret or a configuration changes. Each watch selects
// one name, which RBAC can grant with resourceNames.
func (a *authority) watch(ctx context.Context) (<-chan struct{}, error) {
	named := func(name string) func(*metav1.ListOptions) {
		return func(options *metav1.ListOptions) {
			options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()
		}
	}
	changed := make(chan struct{}, 1)
	for _, informer := range []cache.SharedIndexInformer{
		coreinformers.NewFilteredSecretInformer(a.client, a.Namespace, 0, nil, named(a.Secret)),
		admissioninformers.NewFilteredMutatingWebhookConfigurationInformer(a.client, 0, nil, named(a.WebhookConfiguration)),
		admissioninformers.NewFilteredValidatingWebhookConfigurationInformer(a.client, 0, nil, named(a.WebhookConfiguration)),
	} {
		if _, err := informer.AddEventHandler(kube.Signal(changed)); err != nil {
			return nil, err
		}
		go informer.RunWithContext(ctx)
	}
	return changed, nil
}
